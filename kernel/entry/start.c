/* The first C, which runs with the MMU off until the blob has been checked. */
#include "arch/arch.h"
#include "arch/registers.h"
#include "boot/boot.h"
#include "console/console.h"
#include "entry/entry.h"
#include "heartbeat/heartbeat.h"
#include "smp/smp.h"
#include <config.h>
#include <gic.h>
#include <uart.h>

void entry_init_core(unsigned core)
{
	WRITE_REGISTER(vtcr_el2, VTCR_RES1 | VTCR_SL0_LEVEL1 | TCR_WALKS(CONFIG_ADDRESS_BITS));
	WRITE_REGISTER(vttbr_el2, 0);
	WRITE_REGISTER(vpidr_el2, READ_REGISTER(midr_el1));
	WRITE_REGISTER(cnthctl_el2, CNTHCTL_EL1PCTEN | CNTHCTL_EL1PCEN);
	WRITE_REGISTER(cntv_ctl_el0, 0);
	WRITE_REGISTER(cntp_ctl_el0, 0);
	machine_set_timer(NEVER);
	features_init_core();
	BARRIER("isb; tlbi alle1; dsb nsh; isb");
	panic_on(gic_init_core(core));
	boot_panic_on_error("a core and the GIC");
}

void entry_boot(uint64_t current_el)
{
	uart_init();
	if (current_el != CURRENTEL_EL2) {
		panic("the image was not started at EL2");
	}
	WRITE_REGISTER(tpidr_el2, kernel_stacks + 1);
	if ((READ_REGISTER(mpidr_el1) & MPIDR_AFFINITY) != machine_affinity(0)) {
		panic_with_value("the boot core's affinity is ", READ_REGISTER(mpidr_el1) & MPIDR_AFFINITY,
				 machine_affinity(0), 16);
	}
	panic_on(features_missing());
	boot_take_inherited_error();
	heartbeat_stop();
	config_check();
	if (!BOARD_HAS_PSCI && (SMP_MOST_CORES > 1U)) {
		spin_table_release((uintptr_t)entry_secondary_reset);
	}
	entry_enable_mmu(machine_blob() + config()->el2_table);
	heartbeat_init();
	panic_on(gic_init());
	entry_init_core(0);
	boot_system((uintptr_t)entry_secondary_reset);
}
