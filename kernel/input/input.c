#include "input/input.h"
#include "object/partition.h"
#include <board.h>
#include <uart.h>

#define ESCAPE 0x1bU
#define MOST_GAPS_IN_A_ROW 8U

enum escape {
	OUTSIDE_ESCAPE,
	AFTER_ESCAPE,
	IN_CONTROL_SEQUENCE
};

void input_reset(struct partition *partition)
{
	partition->input = (struct input){0};
}

bool input_is_waiting(const struct partition *partition)
{
	return LOAD_ACQUIRE(&partition->input.typed_added) != LOAD_ACQUIRE(&partition->input.typed_taken);
}

void input_receive(struct partition *partition)
{
	struct input *input = &partition->input;
	uint8_t added = input->typed_added;
	uint8_t full = (uint8_t)(LOAD_ACQUIRE(&input->typed_taken) + INPUT_BUFFER_SIZE);

	for (unsigned count = 0; (count < (INPUT_BUFFER_SIZE / BOARD_UART_SLOWNESS)) && (added != full) &&
				 uart_receive(&input->typed[added % INPUT_BUFFER_SIZE]);
	     count++) {
		added++;
	}
	STORE_RELEASE(&input->typed_added, added);
}

uint8_t input_take(struct vcpu *vcpu)
{
	struct input *input = &vcpu->partition->input;

	if (!input_is_waiting(vcpu->partition)) {
		return 0;
	}

	uint8_t byte = input->typed[input->typed_taken % INPUT_BUFFER_SIZE];

	STORE_RELEASE(&input->typed_taken, (uint8_t)(input->typed_taken + 1U));
	work_add(vcpu, WORK(POLL_INPUT));
	return byte;
}

void input_expect_flush(struct partition *partition, bool expected)
{
	partition->input.gap_coming = expected;
}

/*
 * A driver that starts up clears the masked receive interrupt, and throws away what the FIFO holds. So that
 * nothing typed ahead is lost, its next look finds a gap. One that does so before every look is still served.
 */
bool input_seems_empty(struct partition *partition)
{
	struct input *input = &partition->input;
	bool in_gap = input->gap_coming && (input->gaps_in_a_row < MOST_GAPS_IN_A_ROW);

	input->gap_coming = false;
	input->gaps_in_a_row = in_gap ? (input->gaps_in_a_row + 1U) : 0U;
	return in_gap || !input_is_waiting(partition);
}

/* A shell's line editor must not see its escape sequences printed. */
bool input_hides(struct partition *partition, uint8_t byte)
{
	struct input *input = &partition->input;
	enum escape was = input->escape;

	if (byte == ESCAPE) {
		input->escape = AFTER_ESCAPE;
	} else if (((was == AFTER_ESCAPE) && (byte == '[')) ||
		   ((was == IN_CONTROL_SEQUENCE) && (byte >= ' ') && (byte <= '?'))) {
		input->escape = IN_CONTROL_SEQUENCE;
	} else {
		input->escape = OUTSIDE_ESCAPE;
	}
	return (byte == ESCAPE) || (byte == '\b') || (byte == '\a') ||
	       ((was != OUTSIDE_ESCAPE) && (byte != '\n'));
}
