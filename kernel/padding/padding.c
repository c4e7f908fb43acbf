#include "padding/padding.h"
#include "object/vcpu.h"
#include <wcet.h>

#define BYTES_IN_A_RETRY 8U /* 115200 baud sends 11 between two retries */
#define MOST_RETRIES (2U * CONFIG_CONSOLE_BUFFER_SIZE / BYTES_IN_A_RETRY)

/* The time in which a text goes into the ring: a part of a step, and more for each byte. */
_Static_assert(LINE_TEXT_MAX <= CONFIG_PADDED_TEXT_MAX, "a step has room for that wait");

uint64_t padding_end_of_text(uint32_t length)
{
	uint64_t step = config()->step_ticks;

	return machine_counter() + 1U + (step / CONFIG_EMPTY_TEXTS_IN_A_STEP) +
	       (step * length / CONFIG_PADDED_BYTES_IN_A_STEP);
}

void padding_owe(struct vcpu *vcpu, uint32_t size, uint32_t sent_in_a_step)
{
	struct padding *owed = &vcpu->padding;

	/* One step takes the text, and one is for the end of a line that another has begun. */
	owed->steps += 2U + ((size + sent_in_a_step - 1U) / sent_in_a_step);
	owed->retries = (uint32_t)lesser(owed->retries + (size / BYTES_IN_A_RETRY), MOST_RETRIES);
}

enum outcome padding_finish_step(struct vcpu *vcpu, uint64_t began)
{
	struct padding *owed = &vcpu->padding;

	WCET_POINT(step_padded);
	/* Begun after its last step's start, the padding ends as if begun there: within the vCPU's time. */
	(void)machine_spin_until(lesser(began, vcpu->last_step) + config()->step_ticks -
				 config_guard_ticks());
	if (owed->steps != 0U) {
		owed->steps--;
	} else if (owed->retries != 0U) {
		owed->retries--;
	}
	if (owed->steps != 0U) {
		return REPEAT;
	}
	return (owed->retries != 0U) ? BLOCKED : DONE;
}
