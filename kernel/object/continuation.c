#include "object/continuation.h"
#include "object/vcpu.h"

OUT_OF_LINE MEASURED_PATH void call_give_way(const struct vcpu *vcpu)
{
	if (call_must_give_way(vcpu)) {
		call_pause(vcpu);
	}
}

OUT_OF_LINE MEASURED_PATH bool call_has_time(const struct vcpu *vcpu, uint64_t pieces)
{
	uint64_t beyond_one =
		lesser(pieces * config_guard_ticks(), config()->step_ticks) - config_guard_ticks();

	return !machine_interrupt_pending() && ((machine_counter() + beyond_one) < vcpu->context.last_piece);
}

OUT_OF_LINE void call_note_setback(struct vcpu *vcpu)
{
	uint64_t *function = &vcpu->context.guest.x[0];

	if ((*function >> CALL_SETBACKS_SHIFT) < MOST_SETBACKS) {
		*function += BIT(CALL_SETBACKS_SHIFT);
	}
	if ((*function >> CALL_SETBACKS_SHIFT) == MOST_SETBACKS) {
		vcpu->context.guest.masked_for_call |= machine_mask_caller(&vcpu->context);
	}
}
