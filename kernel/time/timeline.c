#include "time/timeline.h"
#include "time/state.h"
#include <base.h>
#include <config_layout.h>

void timeline_begin(struct timeline *timeline, const struct config_plan *plan,
		    const struct config_window *windows, uint32_t window_count, uint64_t origin)
{
	timeline->plan = plan;
	timeline->windows = windows;
	timeline->window_count = window_count;
	timeline->next = window_count;
	timeline->end = origin;
	timeline->frame_start = origin;
	timeline->frame_end = origin;
	/* So that every frame starts on the first tick at or after its exact place. */
	timeline->fraction = plan->frame_divisor - 1U;
}

static void begin_frame(struct timeline *timeline)
{
	const struct config_plan *plan = timeline->plan;

	timeline->next = 0;
	timeline->frame_start = timeline->frame_end;
	timeline->frame_end += plan->frame_ticks;
	timeline->fraction += plan->frame_remainder;
	if (timeline->fraction >= plan->frame_divisor) {
		timeline->fraction -= plan->frame_divisor;
		timeline->frame_end++;
	}
}

const struct config_window *timeline_advance(struct timeline *timeline)
{
	if (timeline_is_between_frames(timeline)) {
		begin_frame(timeline);
	}

	const struct config_window *window = &timeline->windows[timeline->next++];

	/* Edges are rounded up, so in a frame that was rounded down the last would lie past its end. */
	timeline->end = lesser(timeline->frame_start + window->end, timeline->frame_end);
	return window;
}
