/*
 * The probe runs on the boot core before the kernel does, at EL2 and with the MMU off. It is linked with the
 * kernel's own drivers, so that what passes here is what the kernel will do.
 */
#ifndef PROBE_H
#define PROBE_H

#include "arch/registers.h"
#include "checks.h"
#include "log.h"
#include <base.h>
#include <board.h>
#include <machine.h>

/* ---- start.S and probe.ld ---- */

extern uint8_t probe_start[], probe_end[];
extern const uint8_t probe_vectors[];

_Noreturn void probe_main(void);
/* Returns how many bytes to skip. */
uint64_t probe_take_exception(uint64_t vector);

/* ---- exceptions.c ---- */

struct exception {
	uint64_t syndrome;
	uint64_t address;
};

/* Whether any came since the last call, an SError included. It gives the first. */
bool exception_came(struct exception *first);

/* ---- The checks ---- */

void check_boot_core(void);
void check_processor(void);
void check_firmware(void);
void check_cores(void);
void check_frequency(void);
void check_counter(void);
void check_memory(void);
void check_gic(void);
void check_hypervisor_timer(void);
void check_virtual_timer(void);
void check_physical_timer(void);
void check_maintenance(void);

/* ---- devices.c ---- */

void price_devices(void);

#endif
