/* One core's walk through a cyclic plan. It never looks at the clock, so it cannot drift. */
#ifndef TIME_TIMELINE_H
#define TIME_TIMELINE_H

#include "time/state.h"
#include <base.h>
#include <config_layout.h>

/* The next window will be the plan's first, and start at the origin. */
void timeline_begin(struct timeline *timeline, const struct config_plan *plan,
		    const struct config_window *windows, uint32_t window_count, uint64_t origin);

static inline bool timeline_is_between_frames(const struct timeline *timeline)
{
	return timeline->next == timeline->window_count;
}

/* Of the present window. */
static inline uint64_t timeline_window_start(const struct timeline *timeline)
{
	return timeline->frame_start +
	       ((timeline->next > 1U) ? timeline->windows[timeline->next - 2U].end : 0U);
}

/* Moves to the next window, which starts where the present one ends. */
const struct config_window *timeline_advance(struct timeline *timeline);

#endif
