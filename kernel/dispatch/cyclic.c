#include "dispatch/cyclic.h"
#include "dispatch/irq.h"
#include "heartbeat/heartbeat.h"
#include "modes/modes.h"
#include "object/core.h"
#include "object/vcpu.h"
#include "partitions/partitions.h"
#include "time/time.h"
#include "trace/trace.h"
#include <gic.h>
#include <wcet.h>

/*
 * Returns only if the vCPU has pending work, and then at the tick at which its time begins.
 * `traced` is a constant in each caller, so that it costs nothing.
 */
static void begin_slot(struct core *core, struct vcpu *vcpu, uint64_t start, bool traced)
{
	uint64_t first = start + vcpu->switch_ticks;
	uint64_t entry = first - config()->entry_ticks;

	while (UNLIKELY(config()->spare_ticks != 0U) &&
	       (machine_counter() < (start + config()->spare_ticks))) {
		WCET_POINT(spare_sleep);
		interrupt_sleep_until(core, start + config()->spare_ticks);
	}
	context_catch_up(core, vcpu, first);
	core->end -= vcpu->masking_ticks;
	vcpu->last_step = core->end - config()->step_ticks;
	vcpu->context.last_piece = core->end - config_guard_ticks();
	machine_move_timer(lesser(core->end, vcpu->alarm));
	/* A kick that was meant for the previous vCPU must not cost this one anything. */
	gic_clear_kick(core->gic);
	context_load(core, vcpu);
	vcpu_begin_slot(vcpu);
	context_enter(core, vcpu, first);
	WCET_POINT(slot_entry);
	if (LIKELY((LOAD_ACQUIRE(&vcpu->requests.any) | vcpu->pending_work) == 0U)) {
		if (traced) {
			machine_enter_timed(&vcpu->context, entry);
		}
		machine_enter_at(&vcpu->context, entry);
	}
	if (!machine_spin_until(entry)) {
		vcpu->context.late_entries++;
	}
	if (traced) {
		*vcpu->context.entry_time = machine_counter();
	}
}

void cyclic_trace_plan(struct core *core)
{
	const struct plan_change *change = plan_last_change(core);

	trace_plan(core, change->serial, change->frame, change->plan);
}

static void next_window(struct core *core, uint64_t now, bool traced)
{
	context_leave(core, core->end);
	if (!core->follows_one_plan && plan_is_between_frames(core)) {
		WCET_ONLY_IF(frames_turned);
		heartbeat_in_frame(core->index, now);
		plan_turn_frame(core);
	}
	if (traced) {
		cyclic_trace_plan(core);
	}

	uint64_t start = plan_window_end(core);
	const struct config_window *window = plan_next_window(core);
	struct vcpu *vcpu = (void *)machine_mapped(window->vcpu);

	core->end = plan_window_end(core);
	if (window->vcpu == 0U) {
		WCET_POINT(gap_begins);
		return;
	}
	if (traced) {
		vcpu->context.entry_time =
			trace_schedule(vcpu, (now < core->end) ? TRACE_ENTER : TRACE_MISSED, window->slot);
	}
	if (LIKELY(now < core->end)) {
		begin_slot(core, vcpu, start, traced);
	} else {
		WCET_POINT(slot_missed);
		vcpu->context.late_entries++;
	}
}

void cyclic_next_window(struct core *core, uint64_t now)
{
	next_window(core, now, false);
}

OUT_OF_LINE void cyclic_next_window_traced(struct core *core, uint64_t now)
{
	next_window(core, now, true);
}
