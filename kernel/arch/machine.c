/* machine.h on AArch64, apart from what is in assembly. */
#include "arch/arch.h"
#include "arch/registers.h"
#include <base.h>
#include <board.h>
#include <config_layout.h>
#include <context.h>
#include <machine.h>
#include <speculation.h>

const uint8_t *machine_blob(void)
{
	return (const uint8_t *)(BOARD_LOAD_ADDRESS + (uintptr_t)CONFIG_BLOB_OFFSET);
}

uint8_t *machine_mapped(uint64_t offset)
{
	return (uint8_t *)(CONFIG_MAPPED_BASE + offset);
}

#if BOARD_MISREADS_COUNTER
#define COPY_SCRATCH "x4", "x5", "x7"
#else
#define COPY_SCRATCH "x4", "x5"
#endif

/* Told which few registers these two routines use, a port call keeps all that it needs in the others. */
uint64_t machine_copy(const struct context *context, void *destination, const void *source, uint64_t size)
{
	register const struct context *x6 __asm__("x6") = context;
	register void *x3 __asm__("x3") = destination;
	register const void *x1 __asm__("x1") = source;
	register uint64_t x2 __asm__("x2") = size;

	__asm__ volatile("bl arch_copy"
			 : "+r"(x3), "+r"(x1), "+r"(x2)
			 : "r"(x6)
			 : COPY_SCRATCH, "x30", "cc", "memory");
	return x2;
}

void machine_flush(const uint8_t *bytes, uint64_t size)
{
	register const uint8_t *x4 __asm__("x4") = bytes;
	register uint64_t x5 __asm__("x5") = size;

	__asm__ volatile("bl arch_flush" : "+r"(x4), "+r"(x5) : : "x30", "cc", "memory");
}

void machine_zero(uint8_t *bytes, uint64_t size)
{
	uint64_t saved[8];

	arch_zero(bytes, size, saved);
}

/* Cortex-A77 1508412: near a load from a device, this could deadlock the core. */
IN_LINE uint64_t arch_read_par(void)
{
	if (BOARD_HAS_ERRATUM_1508412) {
		BARRIER("dmb sy");
	}

	uint64_t par = READ_REGISTER(par_el1);

	if (BOARD_HAS_ERRATUM_1508412) {
		BARRIER("dmb sy");
	}
	return par;
}

struct translation machine_translate(uint64_t address, bool write)
{
	uint64_t guest_par = arch_read_par();

	if (write) {
		__asm__ volatile("at s1e1w, %0; isb" : : "r"(address));
	} else {
		__asm__ volatile("at s1e1r, %0; isb" : : "r"(address));
	}

	uint64_t par = arch_read_par();

	WRITE_REGISTER(par_el1, guest_par);
	if (UNLIKELY((par & PAR_F) != 0U)) {
		return (struct translation){.valid = false};
	}

	/* PAR_EL1 need not show that the guest has turned its data cache off. Only both reach this sum. */
	uint64_t caching = PAR_ATTR(par) + (READ_REGISTER(sctlr_el1) & SCTLR_C);

	return (struct translation){.address = (par & PAR_PA) | (address % CONFIG_PAGE_SIZE),
				    .valid = true,
				    .write_back = caching == (MAIR_WRITE_BACK + SCTLR_C)};
}

#if !BOARD_MISREADS_COUNTER
uint64_t machine_counter(void)
{
	BARRIER("isb"); /* or the read may be made early */
	return READ_REGISTER(cntpct_el0);
}
#endif

uint64_t machine_counter_frequency(void)
{
	return READ_REGISTER(cntfrq_el0);
}

void machine_set_timer(uint64_t deadline)
{
	WRITE_REGISTER(cnthp_cval_el2, deadline);
	/* Off, not far away: an emulator with nothing to do would skip to the end of time. */
	WRITE_REGISTER(cnthp_ctl_el2, deadline != NEVER ? CNT_CTL_ENABLE : 0U);
	BARRIER("isb");
}

void machine_move_timer(uint64_t deadline)
{
	WRITE_REGISTER(cnthp_cval_el2, deadline);
	BARRIER("isb");
}

void machine_set_epoch(uint64_t tick)
{
	WRITE_REGISTER(cntvoff_el2, tick);
}

IN_LINE bool machine_interrupt_pending(void)
{
	return (READ_REGISTER(isr_el1) & BIT(ISR_I_BIT)) != 0U;
}

void machine_wait_for_interrupt(void)
{
	BARRIER("dsb sy; wfi");
}

void machine_yield(void)
{
	BARRIER("yield");
}

void machine_init_context(struct context *context, unsigned core, unsigned vcpu_number, unsigned vmid,
			  const uint8_t *stage2_table)
{
	context->kernel_stack = (uintptr_t)(kernel_stacks + core + 1);
	context->quick_syndrome = ESR_HVC_0;
	context->vttbr_el2 = VTTBR_VMID(vmid) | (uintptr_t)stage2_table;
	context->vmpidr_el2 = MPIDR_RES1 | vcpu_number;
}

void machine_reset_context(struct context *context)
{
	(void)memset(&context->guest, 0, sizeof(context->guest));
	context->guest.pstate = PSTATE_EL1H | PSTATE_DAIF;
	context->guest.system.sctlr_el1 = SCTLR_EL1_RES1 | SCTLR_NTWI | SCTLR_NTWE;
}

void machine_save_context(struct context *context)
{
	arch_save_registers(&context->guest.system);
}

void machine_load_context(const struct context *context)
{
	WRITE_REGISTER(vmpidr_el2, context->vmpidr_el2);
	/* They tell of the previous guest, and some processors let the next read them by speculation. */
	if (BOARD_SPECULATES) {
		WRITE_REGISTER(esr_el2, 0);
		WRITE_REGISTER(far_el2, 0);
		WRITE_REGISTER(hpfar_el2, 0);
	}
	arch_load_registers(&context->guest.system, context->vttbr_el2);
}

void machine_invalidate_guest_code(void)
{
	BARRIER("tlbi vmalls12e1; ic iallu; dsb nsh; isb");
}

bool machine_caller_takes_interrupts(void)
{
	return (READ_REGISTER(spsr_el2) & PSTATE_I) == 0U;
}

uint64_t machine_mask_caller(struct context *context)
{
	uint64_t clear = ~context->guest.pstate & (PSTATE_I | PSTATE_F);

	context->guest.pstate |= clear;
	return clear;
}

static bool is_armed(uint64_t control)
{
	return (control & (CNT_CTL_ENABLE | CNT_CTL_IMASK)) == CNT_CTL_ENABLE;
}

uint64_t machine_guest_virtual_timer(void)
{
	uint64_t offset = READ_REGISTER(cntvoff_el2);

	return is_armed(READ_REGISTER(cntv_ctl_el0))
		       ? (lesser(READ_REGISTER(cntv_cval_el0), NEVER - offset) + offset)
		       : NEVER;
}

uint64_t machine_guest_physical_timer(void)
{
	return is_armed(READ_REGISTER(cntp_ctl_el0)) ? READ_REGISTER(cntp_cval_el0) : NEVER;
}

void machine_trap_wfi(bool trap)
{
	if (trap) {
		WRITE_REGISTER(hcr_el2, READ_REGISTER(hcr_el2) | HCR_TWI);
	}
}

bool machine_take_error(void)
{
	/* An error from the guest's last stores shows only once they have completed. */
	BARRIER("dsb sy; isb");
	if (LIKELY((READ_REGISTER(isr_el1) & ISR_A) == 0U)) {
		return false;
	}
	__asm__ volatile("msr daifclr, %0; isb; msr daifset, %0" : : "i"(DAIF_A) : "x0", "memory");
	return true;
}

#if BOARD_SPECULATES
/* A processor may guess a branch, but after CSDB not the result of a conditional select. */
uint64_t speculation_confine(uint64_t index, uint64_t count)
{
	uint64_t confined;

	__asm__("cmp %1, %2; csel %0, %1, xzr, lo; csdb" : "=r"(confined) : "r"(index), "r"(count) : "cc");
	return confined;
}

void speculation_barrier(void)
{
	BARRIER("dsb sy; isb");
}
#endif
