/* The host's mock machine, with its cores under the explorer. A scenario boots it as usual, and then calls
 * explore_cores. */
#ifndef ORDERING_MACHINE_H
#define ORDERING_MACHINE_H

#include "explorer/explorer.h"

/* The only device interrupt that the GIC's model has. */
#define WATCHED_INTID 40

/* What the cores share of the GIC. */
extern struct shared_gic {
	_Alignas(8) uint8_t kicks[EXPLORED_CORES];
	_Alignas(8) uint8_t is_enabled;
	uint8_t route;
} shared_gic;

/* Whether the UART refuses every byte from a core. */
extern bool uart_is_full[EXPLORED_CORES];
/* Whether a core with nothing to do only sleeps. It would look at every partition, which multiplies the
 * executions. */
extern bool idle_cores_sleep;

/* A core that was asleep in the kernel goes back to sleep, until rejoin returns with a guest running. */
void rejoin(void);
/* Each core has a clock of its own, and its timers fire only up to this tick. Beyond it, only a kick wakes
 * the core. */
void allow_time_until(uint64_t tick);
/* For a core that is yet to be started. */
void await_start(void);
/* Boots as far as the start of the other cores, which is left to start_cores. */
void boot_alone(void);
void start_cores(void);

_Noreturn void explore_cores(struct exploration exploration);

#endif
