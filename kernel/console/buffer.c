#include "console/buffer.h"
#include "console/console.h"
#include "input/input.h"
#include "lib/line.h"
#include "object/continuation.h"
#include "object/partition.h"
#include "padding/padding.h"
#include <wcet.h>

#define RESERVED_FOR_KERNEL 2048U

_Static_assert((CONFIG_CONSOLE_BUFFER_SIZE & (CONFIG_CONSOLE_BUFFER_SIZE - 1)) == 0, "the counts wrap");

static struct line drop_count; /* in decimal, while that is on its way to the UART */

static uint8_t *ring(const struct partition *partition)
{
	return machine_mapped(partition->config->console_buffer);
}

static struct console_entry *entry_at(const struct partition *partition, uint32_t count)
{
	return (void *)(ring(partition) + (count % CONFIG_CONSOLE_BUFFER_SIZE));
}

static uint32_t size_in_ring(uint32_t length)
{
	return (length + (2U * sizeof(struct console_entry)) - 1U) & ~(sizeof(struct console_entry) - 1U);
}

/* Where the text of the entry at that count begins. It may wrap. */
static uint32_t text_offset(uint32_t count)
{
	return (count + sizeof(struct console_entry)) % CONFIG_CONSOLE_BUFFER_SIZE;
}

IN_LINE static uint32_t bytes_waiting(const struct console_buffer *buffer)
{
	return LOAD_ACQUIRE(&buffer->added) - LOAD_ACQUIRE(&buffer->taken);
}

IN_LINE static bool copy_text(const struct vcpu *vcpu, uint8_t *destination, const char *text, uint64_t size,
			      bool gives_way)
{
	if (gives_way) {
		return (machine_copy(&vcpu->context, destination, text, size) == 0U) &&
		       !call_must_give_way(vcpu);
	}
	WCET_AT_MOST(size, LINE_CAPACITY);
	(void)memcpy(destination, text, size);
	return true;
}

/* Until it counts as added, what has been copied is nothing to anyone. */
static bool add(const struct vcpu *vcpu, const struct line *line, struct console_entry entry, bool gives_way)
{
	struct partition *partition = vcpu->partition;
	struct console_buffer *buffer = &partition->output;
	uint32_t offset = text_offset(buffer->added);
	const char *text = line->text;
	uint32_t length = line->length;

	if ((bytes_waiting(buffer) + size_in_ring(length)) >
	    (CONFIG_CONSOLE_BUFFER_SIZE - ((entry.kind == TEXT_KERNEL_LINE) ? 0U : RESERVED_FOR_KERNEL))) {
		STORE_RELEASE(&buffer->dropped, buffer->dropped + 1U);
		return true;
	}
	WCET_LOOP(part_added, 2);
	WCET_LOOP(burst_copied, (LINE_CAPACITY / MACHINE_COPY_BURST) + 1U);
	/* In two parts, if it wraps. */
	for (uint64_t left = length; left != 0U; offset = 0) {
		uint64_t size = lesser(left, CONFIG_CONSOLE_BUFFER_SIZE - offset);

		WCET_TURN(part_added);
		if (!copy_text(vcpu, ring(partition) + offset, text, size, gives_way)) {
			return false;
		}
		text += size;
		left -= size;
	}
	*entry_at(partition, buffer->added) = entry;
	STORE_RELEASE(&buffer->added, buffer->added + size_in_ring(length));
	return true;
}

/* It can give its byte again. The others come from a step. */
static bool comes_from_a_guest(enum text_kind kind)
{
	return (kind == TEXT_LINE) || (kind == TEXT_ERASURE);
}

bool console_pass_on(struct vcpu *vcpu, struct line *line, enum text_kind kind, uint16_t erasable)
{
	struct console_entry entry = {.length = (uint16_t)line->length, .erasable = erasable, .kind = kind};
	uint64_t until = 0;
	bool is_padded = padding_is_on();
	bool gives_way = false;

	if (is_padded) {
		if (comes_from_a_guest(kind) && !vcpu_step_fits(vcpu)) {
			return false;
		}
		WCET_POINT(text_padded);
		until = padding_end_of_text(line->length);
		padding_owe(vcpu, line->length + (LINE_CAPACITY - LINE_TEXT_MAX),
			    CONSOLE_BYTES_SENT_IN_A_STEP);
	} else if (comes_from_a_guest(kind)) {
		if (call_must_give_way(vcpu)) {
			return false;
		}
		gives_way = true;
	}
	if (!add(vcpu, line, entry, gives_way)) {
		return false;
	}
	if (is_padded) {
		(void)machine_spin_until(until);
		WCET_POINT(text_waited);
	}
	line->length = 0;
	vcpu->writer.undrained = true;
	return true;
}

void console_init(struct partition *partition)
{
	while (partition->config->name[partition->output.name_length] != '\0') {
		partition->output.name_length++;
	}
}

void console_report(struct vcpu *vcpu, struct line *line)
{
	(void)console_pass_on(vcpu, line, TEXT_KERNEL_LINE, 0);
	work_add(vcpu, WORK(DRAIN));
}

bool console_buffer_is_filling(const struct partition *partition)
{
	return bytes_waiting(&partition->output) > (CONFIG_CONSOLE_BUFFER_SIZE / 2U);
}

IN_LINE static struct text_part *with(struct text_part *part, const void *bytes, uint64_t size)
{
	*part = (struct text_part){bytes, size};
	return part + 1;
}

#define WITH_TEXT(part, text) with(part, text, sizeof(text) - 1U)

static struct text_part *begin_text(const struct partition *partition, enum text_kind kind,
				    struct outgoing *outgoing)
{
	struct text_part *part = outgoing->parts;

	if (input_open_line() != NULL) {
		if ((kind != TEXT_KERNEL_LINE) && (input_open_line() == partition)) {
			return part;
		}
		part = WITH_TEXT(part, LINE_END);
		input_close_line();
	}
	if (kind == TEXT_KERNEL_LINE) {
		return WITH_TEXT(part, KERNEL_PREFIX);
	}
	return WITH_TEXT(with(WITH_TEXT(part, "["), partition->config->name, partition->output.name_length),
			 "] ");
}

static struct text_part *end_line(struct text_part *part)
{
	input_close_line();
	return WITH_TEXT(part, LINE_END);
}

static struct text_part *take_waiting_text(struct partition *partition, struct outgoing *outgoing)
{
	struct console_entry entry = *entry_at(partition, partition->output.taken);
	uint32_t offset = text_offset(partition->output.taken);
	uint32_t length =
		entry.length % CONFIG_CONSOLE_BUFFER_SIZE; /* within the ring, whatever that holds */
	uint64_t before_wrap = lesser(length, CONFIG_CONSOLE_BUFFER_SIZE - offset);

	outgoing->owner = &partition->output;
	outgoing->size_in_ring = size_in_ring((uint32_t)length);
	if ((entry.kind == TEXT_ERASURE) && input_is_on(partition)) {
		return input_shorten_line(partition) ? WITH_TEXT(outgoing->parts, "\b \b") : outgoing->parts;
	}

	struct text_part *part =
		with(begin_text(partition, entry.kind, outgoing), ring(partition) + offset, before_wrap);

	if (before_wrap < length) {
		part = with(part, ring(partition), length - before_wrap);
	}
	if ((entry.kind != TEXT_UNFINISHED) || !input_is_on(partition)) {
		return end_line(part);
	}
	input_extend_line(partition, entry.erasable);
	return part;
}

static struct text_part *tell_of_drops(struct partition *partition, struct outgoing *outgoing, uint32_t count)
{
	struct text_part *part = WITH_TEXT(begin_text(partition, TEXT_KERNEL_LINE, outgoing), "console: ");

	partition->output.dropped_and_told += count;
	drop_count.length = 0;
	line_add_number(&drop_count, "", count, 10);
	part = WITH_TEXT(with(part, partition->config->name, partition->output.name_length),
			 " dropped lines: ");
	return end_line(with(part, drop_count.text, drop_count.length));
}

bool console_buffer_take(struct partition *partition, struct outgoing *outgoing)
{
	struct console_buffer *buffer = &partition->output;
	uint32_t untold = LOAD_ACQUIRE(&buffer->dropped) - buffer->dropped_and_told;

	if (outgoing->owner != NULL) {
		STORE_RELEASE(&outgoing->owner->taken, outgoing->owner->taken + outgoing->size_in_ring);
	}
	outgoing->owner = NULL;
	if (bytes_waiting(buffer) != 0U) {
		outgoing->end = take_waiting_text(partition, outgoing);
	} else if (untold != 0U) {
		outgoing->end = tell_of_drops(partition, outgoing, untold);
	} else {
		return false;
	}
	outgoing->next = outgoing->parts;
	return true;
}
