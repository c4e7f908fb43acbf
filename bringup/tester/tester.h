/* The partition that tries what is forbidden, and makes the kernel work. Each core has one. */
#ifndef TESTER_H
#define TESTER_H

#include "post.h"

#define SCRATCH_SIZE (64 * 1024)

#define PSCI_VERSION 0x84000000
#define PSCI_SYSTEM_RESET 0x84000009

/* ---- main.c ---- */

extern unsigned own_core;
extern struct post *own_post;
/* Nothing but the kernel clears it. */
extern volatile uint8_t scratch[SCRATCH_SIZE];

/* The first stands. */
void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* `main` then begins the task again, with is_restarting set. */
void restart(void);

/* ---- attempts.S ---- */

struct attempt {
	uint64_t value;
	uint64_t was_refused;
};

/* Each runs with the MMU off, so that the kernel's tables alone decide. */
struct attempt attempt_read(uint64_t address);
struct attempt attempt_write(uint64_t address);
struct attempt attempt_jump(uint64_t address);
struct attempt attempt_cpuactlr(void);
struct attempt attempt_cpuectlr(void);

/* ---- isolation.c ---- */

void check_stray_kernel(void);
void check_stray_neighbours(void);
void check_stray_devices(void);
void check_registers(void);
void check_calls(void);
void check_spinner(void);
void check_restart(void);

/* ---- timers.c ---- */

void check_guest_timers(void);

/* ---- chill.c ---- */

/* Drives the kernel's code, data and translations out of this core's caches. It makes no call of the kernel.
 */
void chill(uint8_t *area);

/* ---- work.c ---- */

/* What must be done before the chill, and what comes after it. */
void work_prepare(enum path path);
void work_do(enum path path);
/* For a path that is one call. Returns its ticks. */
uint64_t work_time(enum path path);

/* ---- prices.c ---- */

/* Soon after a chill. Returns whether it ended before the slot's edge. */
bool time_prices(struct timing *timing, uint64_t edge);

/* ---- timing.c ---- */

void time_paths(void);

#endif
