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
	uint64_t end = timeline->frame_end + plan->frame_ticks;
	uint64_t fraction = timeline->fraction + plan->frame_remainder;

	if (fraction >= plan->frame_divisor) {
		fraction -= plan->frame_divisor;
		end++;
	}
	timeline->next = 0;
	timeline->frame_start = timeline->frame_end;
	timeline->frame_end = end;
	timeline->fraction = fraction;
}

const struct config_window *timeline_advance(struct timeline *timeline)
{
	const struct config_window *windows = timeline->windows;
	const struct config_window *window;
	uint64_t start;
	uint64_t limit;

	/* Each branch reads for itself, which spares the longer one the loading of what it has just stored.
	 */
	if (timeline_is_between_frames(timeline)) {
		begin_frame(timeline);
		start = timeline->frame_start;
		limit = timeline->frame_end;
		window = &windows[0];
		timeline->next = 1;
	} else {
		start = timeline->frame_start;
		limit = timeline->frame_end;
		window = &windows[timeline->next];
		timeline->next++;
	}
	/* Edges are rounded up, so in a frame that was rounded down the last would lie past its end. */
	timeline->end = lesser(start + window->end, limit);
	return window;
}
