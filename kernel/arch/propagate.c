/* Exceptions that the kernel hands to a guest's own vectors. */
#include "arch/arch.h"
#include "arch/registers.h"
#include <base.h>
#include <context.h>
#include <machine.h>
#include <partita/abi.h>

#define EC_FROM_SAME_LEVEL 1U /* added to an abort's class */

bool came_from_el0(const struct context *context)
{
	return (context->guest.pstate & PSTATE_EL_MASK) == 0U;
}

/* Does what the processor does when it takes a synchronous exception to EL1. */
static void inject_exception(struct context *context, uint64_t esr)
{
	struct guest_registers *guest = &context->guest;
	uint64_t sctlr = READ_REGISTER(sctlr_el1);
	uint64_t vector = ((guest->pstate & PSTATE_SP) != 0U) ? VECTOR_CURRENT_SPX : VECTOR_CURRENT_SP0;

	if (came_from_el0(context)) {
		vector = ((guest->pstate & PSTATE_AARCH32) != 0U) ? VECTOR_LOWER_AARCH32
								  : VECTOR_LOWER_AARCH64;
	}
	WRITE_REGISTER(esr_el1, esr);
	WRITE_REGISTER(elr_el1, guest->pc);
	WRITE_REGISTER(spsr_el1, guest->pstate);
	guest->pc = READ_REGISTER(vbar_el1) + vector;
	guest->pstate = (guest->pstate & (PSTATE_NZCV | PSTATE_PAN | PSTATE_DIT)) | PSTATE_DAIF |
			PSTATE_EL1H | (((sctlr & SCTLR_SPAN) == 0U) ? PSTATE_PAN : 0U) |
			(((sctlr & SCTLR_DSSBS) != 0U) ? PSTATE_SSBS : 0U);
}

/* To the guest, memory that stage 2 refuses is memory that does not answer: an external abort. */
void machine_propagate(struct context *context, enum part_access access, uint64_t address)
{
	uint64_t class = (access == PART_ACCESS_EXECUTE) ? EC_INSTRUCTION_ABORT : EC_DATA_ABORT;

	if (access == PART_ACCESS_NONE) {
		inject_exception(context, (EC_UNKNOWN << ESR_EC_SHIFT) | ESR_IL);
		return;
	}
	if (!came_from_el0(context)) {
		class += EC_FROM_SAME_LEVEL;
	}
	WRITE_REGISTER(far_el1, address);
	inject_exception(context, (class << ESR_EC_SHIFT) | ESR_IL | FSC_EXTERNAL |
					  ((access == PART_ACCESS_WRITE) ? ESR_WNR : 0U));
}
