#include "reset/reset.h"
#include "console/console.h"
#include "dma/dma.h"
#include "health/health.h"
#include "lib/line.h"
#include "object/clock.h"
#include "sharing/sharing.h"

static struct line reset_line;

void reset_board(struct reset_cause cause)
{
	reset_line.length = 0; /* a fault in what follows comes back here */
	line_add(&reset_line, KERNEL_PREFIX "reset: ");
	line_add(&reset_line, (cause.kind == PART_RESET_KERNEL_FAULT)
				      ? "kernel fault"
				      : config_partition(cause.partition)->name);
	if (cause.kind == PART_RESET_HEALTH_ACTION) {
		line_add(&reset_line, health_event_name(cause.event));
	}
	console_send_and_wait(&reset_line);
	dma_stop_all();
	shared_memory_write_back();
	persistent_seal(cause, clock_guest_time(machine_counter()));
	machine_reset();
}
