#include "heartbeat/heartbeat.h"
#include "smp/smp.h"
#include <config.h>
#include <machine.h>
#include <watchdog_timer.h>
#include <wcet.h>

/* The longest from one beat to the next. It is 0 before the blob has been checked, and with no watchdog to
 * feed. */
static uint64_t period;

/* Each is written by its own core alone, once the system runs. */
static uint64_t overdue_at[SMP_MOST_CORES];
static uint64_t next_beat[SMP_MOST_CORES];

bool heartbeat_is_on(void)
{
	return period != 0U;
}

void heartbeat_stop(void)
{
	period = 0;
	watchdog_timer_stop_all();
}

void heartbeat_init(void)
{
	period = config()->heartbeat_ticks;
	heartbeat_extend();
}

void heartbeat_extend(void)
{
	if (period != 0U) {
		watchdog_timer_start(config()->watchdog_boot_load);
	}
}

void heartbeat_begin(void)
{
	uint64_t now = machine_counter();

	if (period == 0U) {
		return;
	}
	for (unsigned core = 0; core < SMP_MOST_CORES; core++) {
		overdue_at[core] = (config()->cores[core].scheduler != CONFIG_SCHEDULER_NONE)
					   ? (now + (2U * period))
					   : NEVER;
		next_beat[core] = now;
	}
	watchdog_timer_start(config()->watchdog_load);
}

OUT_OF_LINE static void beat(unsigned core, uint64_t now)
{
	WCET_ONLY_IF(heartbeat);
	STORE_RELEASE(&overdue_at[core], now + (2U * period));
	if (core != config()->feeding_core) {
		return;
	}
	for (unsigned other = 0; other < SMP_MOST_CORES; other++) {
		if (now >= LOAD_ACQUIRE(&overdue_at[other])) {
			return;
		}
	}
	watchdog_timer_feed();
}

void heartbeat_in_frame(unsigned core, uint64_t now)
{
	if (period != 0U) {
		beat(core, now);
	}
}

uint64_t heartbeat_in_choice(unsigned core, uint64_t now)
{
	if (period == 0U) {
		return NEVER;
	}
	if (now >= next_beat[core]) {
		/* At fixed instants, so that no vCPU can move the next. */
		next_beat[core] = now + period - ((now - next_beat[core]) % period);
		beat(core, now);
	}
	return next_beat[core];
}
