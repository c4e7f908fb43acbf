/* What kernel/arch offers the entry points, beside machine.h. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include <base.h>
#include <config_layout.h>
#include <context.h>

/* ---- In assembly ---- */

extern uint8_t kernel_stacks[CONFIG_MAX_CORES][KERNEL_STACK_SIZE];

/* It borrows four of the guest's vector registers, and keeps their values in `saved` meanwhile. */
void arch_zero(uint8_t *bytes, uint64_t size, uint64_t saved[8]);
void arch_save_registers(struct system_registers *registers);
void arch_load_registers(const struct system_registers *registers, uint64_t vttbr);

/* ---- machine.c ---- */

uint64_t arch_read_par(void);

/* ---- processor.c ---- */

/* context.S loads them as one word. */
struct optional_registers {
	_Alignas(uint32_t) bool vdisr;
	bool tpidr2;
};

/* What a core's guests are told of each workaround. A call needs no work: the trap has done it all. */
struct workarounds {
	int32_t targets;
	int32_t stores;
	int32_t history;
};

extern struct optional_registers optional_registers;
extern struct workarounds offered_workarounds[CONFIG_MAX_CORES];

/* ---- power.c ---- */

int32_t firmware_call(uint32_t function, uint64_t first, uint64_t second, uint64_t third);

/* ---- spin_table.c ---- */

/* With the MMU off, brings the cores that the description uses into the kernel, where each awaits its call.
 */
void spin_table_release(uintptr_t entry);
bool spin_table_call(unsigned core, uint64_t context);

/* ---- errata.c ---- */

/* Of a data abort. If so, the guest repeats the load. */
bool errata_fault_is_false(const struct context *context, uint64_t esr);

/* ---- propagate.c ---- */

bool came_from_el0(const struct context *context);

#endif
