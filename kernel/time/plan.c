#include "object/core.h"
#include "time/time.h"
#include "time/timeline.h"

void plan_begin(struct core *core, unsigned index, uint64_t origin)
{
	const struct config_plan *plan = config_plan(index);
	struct config_table windows = plan->windows[core->index];

	core->first_alive = 0;
	timeline_begin(&core->timeline, plan, config_records(windows), windows.count, origin);
}

const struct config_window *plan_next_window(struct core *core)
{
	return timeline_advance(&core->timeline);
}

uint64_t plan_window_start(const struct core *core)
{
	return timeline_window_start(&core->timeline);
}

uint64_t plan_window_end(const struct core *core)
{
	return core->timeline.end;
}

uint32_t plan_window_slot(const struct core *core)
{
	return core->timeline.windows[core->timeline.next - 1U].slot;
}

bool plan_is_between_frames(const struct core *core)
{
	return timeline_is_between_frames(&core->timeline);
}
