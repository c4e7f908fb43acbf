/* A workaround that only some models get. docs/errata.md gives the reasons. */
#include "arch/arch.h"
#include "arch/registers.h"

/* Cortex-A57 834220: a load across a page can show a fault at stage 2 in place of the guest's own at stage 1.
 */
bool errata_fault_is_false(const struct context *context, uint64_t esr)
{
	if (((esr & (ESR_WNR | ESR_S1PTW)) != 0U) || ((ESR_FSC(esr) & ~FSC_LEVEL_MASK) != FSC_TRANSLATION)) {
		return false;
	}

	uint64_t guest_par = arch_read_par();

	if (came_from_el0(context)) {
		__asm__ volatile("at s1e0r, %0; isb" : : "r"(READ_REGISTER(far_el2)));
	} else {
		__asm__ volatile("at s1e1r, %0; isb" : : "r"(READ_REGISTER(far_el2)));
	}

	uint64_t par = arch_read_par();

	WRITE_REGISTER(par_el1, guest_par);
	return (par & PAR_F) != 0U;
}
