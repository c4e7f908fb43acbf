/* A guest's load or store of one or two registers, at an address where it has no memory. */
#ifndef LIB_ACCESS_H
#define LIB_ACCESS_H

#include <base.h>

struct access {
	uint64_t address;     /* guest-physical, of the first */
	uint8_t size;         /* of each, in bytes */
	uint8_t count;        /* 1 or 2 */
	uint8_t registers[2]; /* 31 is XZR */
	bool is_write;
	bool sign_extends;
	bool is_wide; /* to 64 bits, and not 32 */
};

/* What a load leaves in a register. */
static inline uint64_t access_extend(const struct access *access, uint64_t value)
{
	unsigned unused_bits = 64U - (8U * access->size);

	value <<= unused_bits;
	if (!access->sign_extends) {
		return value >> unused_bits;
	}
	value = (uint64_t)((int64_t)value >> unused_bits);
	return access->is_wide ? value : (uint32_t)value;
}

#endif
