/* The firmware's random numbers: Arm's True Random Number Generator Firmware Interface 1.0, DEN 0098. */
#ifndef TRNG_H
#define TRNG_H

#include <base.h>

#define TRNG_VERSION 0x84000050U
#define TRNG_RND32 0x84000053U
#define TRNG_RND64 0xc4000053U

/* Between the first two lie TRNG_FEATURES and TRNG_GET_UUID. */
static inline bool trng_has_function(uint32_t function)
{
	return ((function >= TRNG_VERSION) && (function <= TRNG_RND32)) || (function == TRNG_RND64);
}

bool trng_is_offered(void);
/* Makes the call that x[0] and x[1] describe, and leaves its four results there. It is never retried. */
void trng_forward(uint64_t x[4]);

#endif
