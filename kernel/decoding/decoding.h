/* Loads and stores that the processor does not describe in a syndrome: those with write-back, and pairs. */
#ifndef DECODING_DECODING_H
#define DECODING_DECODING_H

#include "lib/access.h"
#include "object/vcpu.h"
#include <profile.h>

#if !PROFILE_HAS_DECODING
#include "decoding/absent.h"
#else

static inline bool decoding_is_present(void)
{
	return true;
}

/* It takes the partition's lock itself. */
enum outcome decoding_step(struct vcpu *vcpu);

#endif

struct decoded {
	struct access access; /* but for its address */
	unsigned base;        /* the register that has the address. 31 is SP. */
	int64_t offset;       /* from the base to the access */
	int64_t advance;      /* what the instruction adds to the base */
};

/* Returns false for any other instruction, and for one whose effect the architecture leaves open. */
bool decode_access(uint32_t instruction, struct decoded *decoded);
/*
 * On a device that the kernel emulates. The values are those of a write. Unless it returns DONE, nothing has
 * happened. Decoding leaves too little of the step for the GIC or for a second half, so those are then
 * pending work: the guest never sees the middle, and never repeats a part.
 */
enum outcome decoding_perform(struct vcpu *vcpu, const struct access *access, uint64_t first,
			      uint64_t second);

#endif
