/* watchdog_timer.h on Arm's generic watchdog (SBSA), its SP805, and the Cadence one of the Zynq family. */
#include "drivers/mmio.h"
#include <board.h>
#include <watchdog_timer.h>

#define SBSA_WCS 0x000U
#define SBSA_WOR 0x008U
#define SBSA_WOR_HIGH 0x00cU /* reserved in the first version */
#define SBSA_WCS_EN BIT(0)

#define SP805_LOAD 0x000U
#define SP805_CONTROL 0x008U
#define SP805_INTCLR 0x00cU
#define SP805_LOCK 0xc00U
#define SP805_CONTROL_INTEN BIT(0)
#define SP805_CONTROL_RESEN BIT(1)
#define SP805_UNLOCK 0x1acce551

#define CADENCE_MODE 0x0U
#define CADENCE_CONTROL 0x4U
#define CADENCE_RESTART 0x8U
#define CADENCE_MODE_ZKEY 0xabc000U
#define CADENCE_MODE_WDEN BIT(0)
#define CADENCE_MODE_RSTEN BIT(1)
#define CADENCE_MODE_LENGTHS 0x1c0U /* of the pulses, as after a reset */
#define CADENCE_CONTROL_CKEY 0x920000U
#define CADENCE_RESTART_RSTKEY 0x1999

enum watchdog_kind {
	SBSA,
	SP805,
	CADENCE
};

static const struct watchdog_timer {
	enum watchdog_kind kind;
	uintptr_t base;
	uintptr_t refresh_frame;
} timers[] = {BOARD_WATCHDOGS};

void watchdog_timer_stop_all(void)
{
	for (const struct watchdog_timer *timer = timers; timer < (timers + LENGTH(timers)); timer++) {
		if (timer->kind == SBSA) {
			write32(timer->base + SBSA_WCS, 0);
		} else if (timer->kind == SP805) {
			write32(timer->base + SP805_LOCK, SP805_UNLOCK);
			write32(timer->base + SP805_CONTROL, 0);
			write32(timer->base + SP805_INTCLR, 0);
			write32(timer->base + SP805_LOCK, 0);
		} else {
			write32(timer->base + CADENCE_MODE, CADENCE_MODE_ZKEY | CADENCE_MODE_LENGTHS);
		}
	}
}

/* Each is reloaded before it is enabled, so that no old count can run out. */
void watchdog_timer_start(uint32_t load)
{
	uintptr_t base = timers[0].base;

	if (timers[0].kind == SBSA) {
		write32(base + SBSA_WOR, load);
		write32(base + SBSA_WOR_HIGH, 0);
		write32(base + SBSA_WCS, SBSA_WCS_EN);
	} else if (timers[0].kind == SP805) {
		write32(base + SP805_LOCK, SP805_UNLOCK);
		write32(base + SP805_LOAD, load);
		write32(base + SP805_INTCLR, 0);
		write32(base + SP805_CONTROL, SP805_CONTROL_INTEN | SP805_CONTROL_RESEN);
		write32(base + SP805_LOCK, 0);
	} else {
		write32(base + CADENCE_CONTROL, CADENCE_CONTROL_CKEY | load);
		write32(base + CADENCE_RESTART, CADENCE_RESTART_RSTKEY);
		write32(base + CADENCE_MODE,
			CADENCE_MODE_ZKEY | CADENCE_MODE_LENGTHS | CADENCE_MODE_RSTEN | CADENCE_MODE_WDEN);
		write32(base + CADENCE_RESTART,
			CADENCE_RESTART_RSTKEY); /* it may heed that only while enabled */
	}
}

void watchdog_timer_feed(void)
{
	if (timers[0].kind == SBSA) {
		write32(timers[0].refresh_frame, 0);
	} else if (timers[0].kind == SP805) {
		write32(timers[0].base + SP805_LOCK, SP805_UNLOCK);
		write32(timers[0].base + SP805_INTCLR, 0);
		write32(timers[0].base + SP805_LOCK, 0);
	} else {
		write32(timers[0].base + CADENCE_RESTART, CADENCE_RESTART_RSTKEY);
	}
}
