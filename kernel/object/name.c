#include "object/name.h"
#include "object/continuation.h"
#include "object/guest_copy.h"
#include "object/vcpu.h"

/* A name that is too long keeps a character more than any in the blob, so it equals none. */
bool name_read(const struct vcpu *vcpu, struct name *name, struct guest_address address)
{
	*name = (struct name){0};
	return guest_read_text(vcpu, name->text, address, PART_NAME_MAX + 1) >= 0;
}

int name_compare(const struct name *name, const char *described)
{
	typedef uint64_t __attribute__((may_alias)) word;
	const word *ours = (const word *)name->text;
	const word *theirs = (const word *)described;

	for (unsigned index = 0; index < (PART_NAME_SIZE / sizeof(word)); index++) {
		if (ours[index] != theirs[index]) {
			return (__builtin_bswap64(ours[index]) < __builtin_bswap64(theirs[index])) ? -1 : 1;
		}
	}
	return 0;
}

int64_t name_find(const struct vcpu *vcpu, const struct name *name, const char *first, uint64_t stride,
		  uint64_t count)
{
	uint64_t low = 0;
	uint64_t high = count;

	while (low < high) {
		uint64_t middle = (low + high) / 2U;

		call_give_way(vcpu);

		int order = name_compare(name, first + (middle * stride));

		call_give_way(vcpu);
		if (order == 0) {
			return (int64_t)middle;
		}
		if (order < 0) {
			high = middle;
		} else {
			low = middle + 1U;
		}
	}
	return -1;
}
