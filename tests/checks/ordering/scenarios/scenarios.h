/*
 * What the scenarios share. Each boots its system on the mock, brings it to some moment, and calls
 * explore_cores. Its own plain variables are followed as the kernel's are, so those of one core must not race
 * with another's.
 */
#ifndef SCENARIOS_H
#define SCENARIOS_H

#include "cases/cases.h"
#include "machine/machine.h"

/* The comment before it gives its bounds, for the record. */
#define SCENARIO(name, system) CASE(name)

#define MILLISECOND UINT64_C(62500)
#define SCRATCH (PART_RAM_ADDRESS + 4 * PAGE)

/* A guest's own access to memory that it shares, with no barrier. */
#define GUEST_LOAD(place) explorer_load(0, place, sizeof(*(place)), RELAXED)
#define GUEST_STORE(place, value) explorer_store(0, place, sizeof(*(place)), value, RELAXED)

/* So many milliseconds after the epoch. */
uint64_t at(unsigned milliseconds);
/* Boots, and lets the first slots begin. */
void boot(void);
/* The same, and vCPU 0 of the first partition starts vCPU 1. */
void boot_siblings(void);
void run_to(uint64_t tick);

/* For the running guest. A message is its number, in as many bytes. */
unsigned port_named(const char *name);
unsigned resource_named(const char *name);
int64_t put(unsigned call, const char *port, uint8_t number);
/* Returns 0 if there is none. */
unsigned get(unsigned call, const char *port);

/* Runs the core for ever, and hands each of that vCPU's interrupts to the handler. Between them it spins or
 * sleeps. */
_Noreturn void serve(const struct vcpu *vcpu, void (*handler)(unsigned intid), bool sleeps);
_Noreturn void compute(void);

#endif
