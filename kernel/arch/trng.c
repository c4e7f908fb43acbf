/* Only a board whose Random is the firmware's links this. Its callTime bounds each call. */
#include "arch/arch.h"
#include <psci_functions.h>
#include <trng.h>

#define VERSION_1_0 0x10000

/* Older firmware need not survive a call that it does not know, so each question vouches for the next. */
bool trng_is_offered(void)
{
	return (firmware_call(PSCI_BASE + PSCI_VERSION, 0, 0, 0) >= VERSION_1_0) &&
	       (firmware_call(PSCI_BASE + PSCI_FEATURES, SMCCC_VERSION, 0, 0) >= 0) &&
	       (firmware_call(SMCCC_VERSION, 0, 0, 0) >= SMCCC_1_1) &&
	       (firmware_call(TRNG_VERSION, 0, 0, 0) >= VERSION_1_0);
}

/* The bits go straight to the caller's registers, so the kernel holds none that another could get. */
OUT_OF_LINE void trng_forward(uint64_t x[4])
{
	uint64_t width = ((uint32_t)x[0] == TRNG_RND64) ? UINT64_MAX : UINT32_MAX;
	register uint64_t x0 __asm__("x0") = (uint32_t)x[0];
	register uint64_t x1 __asm__("x1") = x[1] & width;
	register uint64_t x2 __asm__("x2") = 0;
	register uint64_t x3 __asm__("x3") = 0;

	/* Version 1.1 of the calling convention keeps x4 and up. */
	__asm__ volatile("dsb sy; smc #0" : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3) : : "memory");
	x[0] = (uint64_t)(int64_t)(int32_t)x0;
	x[1] = x1 & width;
	x[2] = x2 & width;
	x[3] = x3 & width;
}
