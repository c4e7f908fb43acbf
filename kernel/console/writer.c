/* Nothing that could move a terminal's cursor, or end a line, gets from a guest's bytes into its lines. */
#include "console/buffer.h"
#include "console/console.h"
#include "input/input.h"
#include "lib/line.h"
#include "object/continuation.h"
#include "object/partition.h"
#include "padding/padding.h"
#include "vcpus/vcpus.h"
#include <wcet.h>

#define WORDS_IN_A_PIECE 5U
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))
#define STAND_IN '?'

#define UTF8_CONTINUATION_BITS 6
#define FIRST_AFTER_CONTROLS 0xa0
#define LAST_CODE_POINT 0x10ffff

/* A conversation is one stream, whichever vCPU speaks. */
static struct console_writer *writer_of(struct vcpu *vcpu)
{
	return input_is_on(vcpu->partition) ? &vcpu->partition->vcpus[0]->writer : &vcpu->writer;
}

/* This and what follows return false if they give way, having changed nothing that matters twice. */
OUT_OF_LINE static bool pass_on(struct vcpu *vcpu, struct console_writer *writer, enum text_kind kind)
{
	if (!console_pass_on(vcpu, &writer->line, kind, writer->erasable)) {
		return false;
	}
	if (input_may_be_on()) {
		writer->erasable = 0;
	}
	return true;
}

static bool make_space(struct vcpu *vcpu, struct console_writer *writer, unsigned size)
{
	return ((writer->line.length + size) <= LINE_TEXT_MAX) || pass_on(vcpu, writer, TEXT_LINE);
}

static bool add_sequence(struct vcpu *vcpu, struct console_writer *writer)
{
	if (!make_space(vcpu, writer, writer->sequence_expected)) {
		return false;
	}
	/* All four, which is quickest. The line has space beyond its text. */
	__builtin_memcpy(&writer->line.text[writer->line.length], writer->sequence, sizeof(writer->sequence));
	writer->line.length += writer->sequence_expected;
	return true;
}

static bool add_byte(struct vcpu *vcpu, struct console_writer *writer, uint8_t byte)
{
	if (!make_space(vcpu, writer, 1)) {
		return false;
	}
	line_add_character(&writer->line, (char)byte);
	if (input_may_be_on()) {
		writer->erasable += byte != '\t';
	}
	return true;
}

static bool within(uint32_t value, uint32_t first, uint32_t last)
{
	return (value >= first) && (value <= last);
}

/* No C1 control, overlong form, surrogate, line separator or change of writing direction. */
static bool may_be_shown(uint32_t code_point, unsigned size)
{
	static const uint32_t least[] = {[2] = FIRST_AFTER_CONTROLS, [3] = 0x800, [4] = 0x10000};

	return within(code_point, least[size], LAST_CODE_POINT) && !within(code_point, 0xd800, 0xdfff) &&
	       !within(code_point, 0x2028, 0x202e) && !within(code_point, 0x2066, 0x2069);
}

static bool continue_sequence(struct vcpu *vcpu, struct console_writer *writer, uint8_t byte)
{
	uint32_t code_point =
		(writer->code_point << UTF8_CONTINUATION_BITS) | FIELD(byte, 0, UTF8_CONTINUATION_BITS);

	writer->sequence[writer->sequence_length] = byte;
	if ((writer->sequence_length + 1U) < writer->sequence_expected) {
		writer->code_point = code_point;
		writer->sequence_length++;
		return true;
	}
	if (call_must_give_way(vcpu)) {
		return false;
	}
	if (may_be_shown(code_point, writer->sequence_expected) ? !add_sequence(vcpu, writer)
								: !add_byte(vcpu, writer, STAND_IN)) {
		return false;
	}
	writer->sequence_length = 0;
	return true;
}

static void begin_sequence(struct console_writer *writer, uint8_t byte)
{
	writer->sequence_expected = 2 + (byte >= 0xe0U) + (byte >= 0xf0U);
	writer->sequence[0] = byte;
	writer->sequence_length = 1;
	writer->code_point = FIELD(byte, 0, 7U - writer->sequence_expected);
}

static bool erase(struct vcpu *vcpu, struct console_writer *writer)
{
	if (writer->line.length == 0U) {
		return pass_on(vcpu, writer, TEXT_ERASURE);
	}
	if (within(writer->line.text[writer->line.length - 1U], ' ', '~')) {
		writer->line.length--;
		writer->erasable -= writer->erasable != 0U;
	}
	return true;
}

static bool put(struct vcpu *vcpu, struct console_writer *writer, uint8_t byte)
{
	bool is_hidden = input_is_on(vcpu->partition) && input_hides(vcpu->partition, byte);

	if (is_hidden && (byte != '\b')) {
		return true;
	}
	/* Taking the lock has used much of a piece. */
	if (vcpus_may_be_several() && call_must_give_way(vcpu)) {
		return false;
	}
	if (is_hidden) {
		return erase(vcpu, writer);
	}
	if (writer->sequence_length != 0U) {
		if (within(byte, 0x80, 0xbf)) {
			return continue_sequence(vcpu, writer, byte);
		}
		/* Both the stand-in and the byte could end a line, so the byte has to come again. */
		if (add_byte(vcpu, writer, STAND_IN)) {
			writer->sequence_length = 0;
		}
		return false;
	}
	if (byte == '\n') {
		return pass_on(vcpu, writer, TEXT_LINE);
	}
	if (within(byte, 0xc2, 0xf4)) {
		begin_sequence(writer, byte);
	} else if (byte != '\r') {
		return add_byte(vcpu, writer, (within(byte, ' ', '~') || (byte == '\t')) ? byte : STAND_IN);
	}
	return true;
}

bool console_put(struct vcpu *vcpu, uint8_t byte)
{
	if (vcpu->partition->config->console == CONFIG_CONSOLE_OFF) {
		return true;
	}

	bool taken = put(vcpu, writer_of(vcpu), byte);

	/* Where interrupts keep cutting the draining short, each byte has a try, and no line is lost. */
	if (vcpu->writer.undrained && ((vcpu->alarms[ALARM_CONSOLE] == NEVER) || (byte == '\n') ||
				       (!padding_is_on() && console_buffer_is_filling(vcpu->partition)))) {
		work_add(vcpu, WORK(DRAIN));
	}
	return taken;
}

/* How many printable ASCII characters come next. A borrow or a carry spoils only the bytes after its own. */
static uint32_t plain_length(const struct console_staging *staging)
{
	uint32_t index = staging->next / sizeof(uint64_t);
	uint32_t last = index + WORDS_IN_A_PIECE;
	uint32_t skipped = staging->next % sizeof(uint64_t);
	uint64_t word =
		(staging->words[index] & ~LOW_BITS(8U * skipped)) | (EACH_BYTE(' ') & LOW_BITS(8U * skipped));

	for (;;) {
		uint64_t others =
			(word | (word + EACH_BYTE(1U)) | (word - EACH_BYTE(' '))) & EACH_BYTE(0x80U);

		if (others != 0U) {
			return (index * sizeof(uint64_t)) + (lowest_member(others) / 8U) - staging->next;
		}
		if (++index == last) {
			return (index * sizeof(uint64_t)) - staging->next;
		}
		word = staging->words[index];
	}
}

/* Returns how many bytes it has taken. */
static uint32_t write_piece(struct vcpu *vcpu, const uint8_t *bytes, uint32_t plain)
{
	struct console_writer *writer = writer_of(vcpu);
	uint32_t size = (uint32_t)lesser(plain, LINE_TEXT_MAX - writer->line.length);

	if ((size == 0U) || (writer->sequence_length != 0U) || input_is_on(vcpu->partition)) {
		return put(vcpu, writer, *bytes) ? 1 : 0;
	}
	WCET_AT_MOST(size, WORDS_IN_A_PIECE * sizeof(uint64_t));
	(void)memcpy(&writer->line.text[writer->line.length], bytes, size);
	writer->line.length += size;
	return size;
}

bool console_write_staged(struct vcpu *vcpu)
{
	struct console_staging *staging = &vcpu->writer.staging;
	const uint8_t *bytes = &staging->bytes[staging->next];
	uint32_t plain = within(*bytes, ' ', '~') ? plain_length(staging) : 0U;

	if (call_must_give_way(vcpu) || !partition_try_lock(vcpu)) {
		return false;
	}

	WCET_POINT(staged_goes);

	const struct console_writer *writer = writer_of(vcpu);
	uint8_t begun = writer->sequence_length;
	uint32_t taken = write_piece(vcpu, bytes, plain);
	bool has_broken_off = writer->sequence_length != begun;

	partition_unlock(vcpu);
	staging->next += taken;
	return (taken != 0U) || has_broken_off;
}

bool console_show_unfinished(struct vcpu *vcpu)
{
	struct console_writer *writer = writer_of(vcpu);

	if ((writer->line.length == 0U) || (writer->line.length != writer->length_last_seen)) {
		writer->length_last_seen = writer->line.length;
		return false;
	}
	(void)pass_on(vcpu, writer, TEXT_UNFINISHED);
	work_add(vcpu, WORK(DRAIN));
	writer->length_last_seen = 0;
	return true;
}

void console_drop_unfinished(struct vcpu *vcpu)
{
	struct console_writer *writer = &vcpu->writer;

	writer->staging.next = writer->staging.end;
	writer->line.length = 0;
	writer->sequence_length = 0;
	writer->erasable = 0;
}
