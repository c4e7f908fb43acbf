#include "console/buffer.h"
#include "console/console.h"
#include "heartbeat/heartbeat.h"
#include "input/input.h"
#include "lib/line.h"
#include "object/core.h"
#include "object/partition.h"
#include "padding/padding.h"
#include "smp/smp.h"
#include <uart.h>
#include <wcet.h>

#define MOST_PAUSES 2U /* in a row. The first may be for the alarm that began the work. */

#define BYTES_FOR_A_PART 2 /* what it takes of the time that is allowed for sending */

static struct lock uart_lock;
static struct outgoing outgoing;

/* A hint that some partition found the UART full or taken. */
static bool lines_left_behind;

/* A byte at a time, since a real UART's registers are slow to reach. */
static enum outcome send_bytes(const char **next, const char *end, bool gives_way)
{
	do {
		WCET_TURN(byte_sent);
		if (gives_way && machine_interrupt_pending()) {
			return PAUSED;
		}
		WCET_POINT(byte_goes);
		if (!uart_try_send(**next)) {
			return BLOCKED;
		}
		(*next)++;
	} while (*next != end);
	return REPEAT;
}

OUT_OF_LINE MEASURED_PATH static enum outcome send_parts(uint64_t allowed, bool gives_way)
{
	WCET_LOOP(part_sent, OUTGOING_PARTS);
	for (; outgoing.next != outgoing.end; outgoing.next++) {
		struct text_part *part = outgoing.next;
		const char *byte = part->bytes;
		const char *end = byte + lesser(part->size, allowed);
		enum outcome outcome = REPEAT;

		WCET_TURN(part_sent);
		if (byte != end) {
			outcome = send_bytes(&byte, end, gives_way);
		}
		allowed -= (uint64_t)(byte - part->bytes);
		part->size -= (uint64_t)(byte - part->bytes);
		part->bytes = byte;
		if (part->size != 0U) {
			return outcome;
		}
		allowed -= lesser(allowed, BYTES_FOR_A_PART);
		WCET_TURN(byte_sent);
		WCET_TURN(byte_sent);
	}
	return REPEAT;
}

IN_LINE static enum outcome send_some(struct partition *partition, uint64_t allowed, bool gives_way)
{
	if (outgoing.next != outgoing.end) {
		return send_parts(allowed, gives_way);
	}
	if (gives_way && machine_interrupt_pending()) {
		return PAUSED;
	}
	WCET_POINT(text_goes);
	return console_buffer_take(partition, &outgoing) ? REPEAT : DONE;
}

static enum outcome drain_partition(struct partition *partition, uint64_t allowed, bool gives_way)
{
	enum outcome result = BLOCKED;

	if (smp_try_lock(&uart_lock)) {
		result = send_some(partition, allowed, gives_way);
		smp_unlock(&uart_lock);
	} else if (console_buffer_is_filling(partition)) {
		/* The UART is keeping up, so spend the writer's time and lose none of its lines. */
		machine_yield();
		result = REPEAT;
	}
	if (result == BLOCKED) {
		STORE_RELEASE(&lines_left_behind, true);
	}
	return result;
}

bool console_sweep_is_due(const struct core *core)
{
	return (core->sweep.partitions_left != 0U) || LOAD_ACQUIRE(&lines_left_behind);
}

enum outcome console_sweep_step(struct core *core, bool gives_way)
{
	struct console_sweep *sweep = &core->sweep;

	if (!console_sweep_is_due(core)) {
		return DONE;
	}
	if (sweep->partitions_left == 0U) {
		STORE_RELEASE(&lines_left_behind, false);
		sweep->partitions_left = config()->partitions.count;
	}
	WCET_LOOP(byte_sent, CONSOLE_BYTES_SENT_IN_A_STEP + CONSOLE_BYTES_OVER);

	enum outcome result = drain_partition(partition_at(sweep->partitions_left - 1U),
					      CONSOLE_BYTES_SENT_IN_A_STEP, gives_way);

	/* Move on from a full UART too, so that a partition that floods it gets only its share. */
	if ((result == DONE) || (result == BLOCKED)) {
		sweep->partitions_left--;
	}
	return (result == DONE) ? REPEAT : result;
}

static enum outcome padded_step(struct vcpu *vcpu)
{
	WCET_POINT(padded);

	uint64_t began = machine_counter();

	WCET_LOOP(byte_sent, CONSOLE_BYTES_SENT_IN_A_STEP + CONSOLE_BYTES_OVER);
	if (drain_partition(vcpu->partition, CONSOLE_BYTES_SENT_IN_A_STEP, false) == DONE) {
		(void)console_sweep_step(vcpu->core, false);
	}
	return padding_finish_step(vcpu, began);
}

enum outcome console_drain_own(struct vcpu *vcpu, uint64_t allowed, bool gives_way)
{
	enum outcome outcome =
		padding_is_on() ? padded_step(vcpu) : drain_partition(vcpu->partition, allowed, gives_way);

	if (outcome == DONE) {
		vcpu->writer.undrained = false;
	}
	return outcome;
}

void console_look_again(struct vcpu *vcpu)
{
	vcpu->writer.pauses = 0;
	vcpu_advance_alarm(vcpu, ALARM_CONSOLE, machine_counter() + config()->console_ticks);
}

/*
 * An interrupt may stay pending until other work is done, as the GIC's maintenance does, or one that a
 * stopped vCPU turns away. So steps that keep pausing stop doing so. Staged text waits for the retry, which
 * comes last.
 */
static enum outcome do_some(struct vcpu *vcpu, bool sweeps)
{
	const struct console_staging *staging = &vcpu->writer.staging;
	bool gives_way = vcpu->writer.pauses < MOST_PAUSES;

	if (sweeps && (staging->next != staging->end)) {
		(void)console_write_staged(vcpu);
		return REPEAT;
	}
	WCET_LOOP(byte_sent, CONSOLE_BYTES_SENT_IN_A_STEP + CONSOLE_BYTES_OVER);
	if (vcpu->writer.undrained) {
		enum outcome outcome = console_drain_own(vcpu, CONSOLE_BYTES_SENT_IN_A_STEP, gives_way);

		return ((outcome == DONE) && sweeps) ? REPEAT : outcome;
	}
	return (sweeps && !padding_is_on()) ? console_sweep_step(vcpu->core, gives_way) : DONE;
}

/* A UART that is full is left alone, and looked at again later in the same partition's time. */
static enum outcome step_or_look_again(struct vcpu *vcpu, bool sweeps)
{
	enum outcome outcome = do_some(vcpu, sweeps);

	vcpu->writer.pauses = (outcome == PAUSED) ? (vcpu->writer.pauses + 1U) : 0U;
	if (outcome == BLOCKED) {
		console_look_again(vcpu);
	}
	return ((outcome == REPEAT) || (outcome == PAUSED)) ? REPEAT : DONE;
}

enum outcome console_drain_step(struct vcpu *vcpu)
{
	return step_or_look_again(vcpu, false);
}

enum outcome console_retry_step(struct vcpu *vcpu)
{
	return step_or_look_again(vcpu, true);
}

void console_flush(void)
{
	for (unsigned index = 0; index < config()->partitions.count; index++) {
		do {
			console_finish_line();
		} while (console_buffer_take(partition_at(index), &outgoing));
	}
}

void console_finish_line(void)
{
	heartbeat_extend();
	while (outgoing.next != outgoing.end) {
		WCET_LOOP(byte_sent, CONSOLE_BYTES_SENT_IN_A_STEP + CONSOLE_BYTES_OVER);
		(void)send_parts(CONSOLE_BYTES_SENT_IN_A_STEP, false);
	}
}

static void send_and_wait(const char *text, uint32_t length)
{
	for (uint32_t index = 0; index < length; index++) {
		while (!uart_try_send(text[index])) {
		}
	}
}

void console_send_and_wait(struct line *line)
{
	heartbeat_extend();
	if (input_open_line() != NULL) {
		send_and_wait(LINE_END, sizeof(LINE_END) - 1U);
	}
	input_close_line();
	line_add(line, LINE_END);
	send_and_wait(line->text, line->length);
	while (!uart_is_idle()) {
	}
	line->length = 0;
}
