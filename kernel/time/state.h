/* Where a core is in its plan. */
#ifndef TIME_STATE_H
#define TIME_STATE_H

#include <base.h>
#include <config_layout.h>

struct timeline {
	const struct config_plan *plan;
	const struct config_window *windows;
	uint64_t end; /* of the present window */
	uint32_t window_count;
	uint32_t next; /* the index of the window that follows the present one */
	uint64_t frame_start;
	uint64_t frame_end;
	uint64_t fraction; /* of a tick, carried from frame to frame, in units of 1 / frame_divisor */
};

#endif
