/* kernel/console and kernel/padding */

/* ---- From a guest's bytes to lines ---- */

#define IS_STAGED(staging)                                                         \
	((staging).next <= (staging).end && (staging).end <= CONSOLE_STAGED_MAX && \
	 ((staging).next == (staging).end || (staging).bytes[(staging).end] == 0))
#define HAS_STAGED(vcpu) ((vcpu)->writer.staging.next != (vcpu)->writer.staging.end)

INVARIANT(vcpu, writer, valid)
{
	const struct console_writer *writer = &vcpu->writer;

	HOLDS(IS_STAGED(writer->staging) && writer->line.length <= LINE_TEXT_MAX);
	HOLDS(writer->sequence_length == 0 ||
	      (writer->sequence_length < writer->sequence_expected && writer->sequence_expected <= 4));
}

/* Nothing is known of a line's text, so it is enough that a copy stays within it. */
void *copy_into_line(void *destination, const void *source, size_t size)
{
	CHECK(IS_VALID(source, size) && IS_VALID(destination, size) &&
	      SIZE_OF_OBJECT(destination) == sizeof(struct console_writer));
	CHECK(lies_in(OFFSET_OF(destination), size, offsetof(struct console_writer, line.text),
		      LINE_CAPACITY));
	return destination;
}

void *__builtin_memcpy(void *destination, const void *source, size_t size);

void *MODEL_IN(__builtin_memcpy, add_sequence)(void *destination, const void *source, size_t size)
{
	return copy_into_line(destination, source, size);
}

void *MODEL_IN(memcpy, write_piece)(void *destination, const void *source, size_t size)
{
	return copy_into_line(destination, source, size);
}

FAULT(write_piece, "- writer->line.length", "");
FAULT(begin_sequence, "writer->sequence_expected = 2", "writer->sequence_expected = 3");

CONTRACT(put)
{
	REQUIRES(vcpu == &the_vcpu);
	ONE_OF(writer, &the_vcpu.writer, &the_sibling.writer);

	struct console_staging *staging = &the_vcpu.writer.staging;
	uint32_t next = staging->next;
	uint32_t end = staging->end;

	CALL;
	CHANGES_NOTHING_READ(writer);
	ENSURES(staging->next == next && staging->end == end);
}

CONTRACT(plain_length)
{
	OBJECT(staging);
	REQUIRES(IS_STAGED(*staging) && staging->next != staging->end);
	CALL;
	ENSURES(result <= staging->end - staging->next);
}

UNROLL(plain_length, 1, 5);

CONTRACT(console_write_staged)
{
	REQUIRES(HAS_STAGED(vcpu));
	CALL;
}

/* ---- The hypercall ---- */

LOOP(check, 1)
{
	HOLDS(chunks <= BIT(CALL_TICKET_BITS));
}

LOOP(drain, 1)
{
	HOLDS(!HAS_STAGED(vcpu));
}

LOOP(console_print, 1)
{
}

/* What is staged is over by then, and nothing is known of its bytes. */
bool MODEL_IN(guest_read, stage)(const struct vcpu *vcpu, struct guest_buffer source, uint64_t *done,
				 uint8_t *destination)
{
	uint8_t bytes[CONSOLE_STAGED_MAX];

	CHECK(destination == the_vcpu.writer.staging.bytes && !HAS_STAGED(&the_vcpu) &&
	      source.size <= sizeof(bytes));
	return guest_read(vcpu, source, done, NEW_BYTES(source.size));
}

FAULT(stage, "staging->bytes[chunk.size] = ", "(void)");

/* ---- The ring. It may hold anything. ---- */

#define IS_AT_ENTRY(count) ((count) % sizeof(struct console_entry) == 0)

INVARIANT(partition, output, valid)
{
	HOLDS(partition->output.name_length < PART_NAME_SIZE);
	HOLDS(IS_AT_ENTRY(partition->output.added) && IS_AT_ENTRY(partition->output.taken));
}

/* Not a constant, which CBMC would spell out byte by byte. */
extern const uint32_t the_size_of_ring;

uint8_t *MODEL_OF(machine_mapped, console_buffer)(uint64_t offset)
{
	ASSUME("arena", the_size_of_ring == CONFIG_CONSOLE_BUFFER_SIZE);
	return NEW_BYTES(the_size_of_ring);
}

CONTRACT(add)
{
	A_LINE(line);
	CALL;
}

UNROLL(add, 1, 2);

FAULT(add, "- offset)", ")");

CONTRACT(console_report)
{
	A_LINE(line);
	CALL;
	CHANGES(line->length);
	ENSURES(line->length <= LINE_CAPACITY);
}

/* ---- From the ring to the UART ---- */

INVARIANT(variable, outgoing, has_parts)
{
	ONE_OF(outgoing.owner, NULL, &the_partition.output, &the_other_partition.output);
	HOLDS(IS_AT_ENTRY(outgoing.size_in_ring));
	if (outgoing.end == NULL) {
		POINTS(outgoing.next, NULL);
		return;
	}
	WITHIN(outgoing.next, &outgoing.parts[0], OUTGOING_PARTS);
	WITHIN(outgoing.end, &outgoing.parts[0], OUTGOING_PARTS);
	HOLDS(OFFSET_OF(outgoing.next) <= OFFSET_OF(outgoing.end));
	for (unsigned index = 0; index < OUTGOING_PARTS; index++) {
		uint64_t offset = index * sizeof(struct text_part);

		if (offset >= OFFSET_OF(outgoing.next) && offset < OFFSET_OF(outgoing.end)) {
			HOLDS(outgoing.parts[index].size <= CONFIG_CONSOLE_BUFFER_SIZE);
			ROOM(outgoing.parts[index].bytes, outgoing.parts[index].size);
		}
	}
}

/* The same, with no write at an unknown offset. */
struct text_part *MODEL(with)(struct text_part *part, const void *bytes, uint64_t size)
{
	bool found = false;

	for (unsigned index = 0; index < OUTGOING_PARTS; index++) {
		if (part == &outgoing.parts[index]) {
			outgoing.parts[index].bytes = bytes;
			outgoing.parts[index].size = size;
			found = true;
		}
	}
	CHECK(found);
	return part + 1;
}

CONTRACT(with)
{
	OBJECT(part);
	ROOM(bytes, size);
	CALL;
	CHANGES(*part);
	ENSURES(part->bytes == bytes && part->size == size && result == part + 1);
}

void is_the_outgoing(struct outgoing **pointer)
{
	POINTS(*pointer, &outgoing);
}

CONTRACT(console_buffer_take)
{
	is_the_outgoing(&outgoing);
	CALL;
	CHANGES_NOTHING_READ(outgoing);
}

FAULT(take_waiting_text, "entry.length %", "entry.length |");
FAULT(end_line, "input_close_line();", "part = with(part, part, 0);");

APART(send_parts, drain_partition);
SIMPLIFY(send_parts);

LOOP(send_parts, 1)
{
}

LOOP(send_bytes, 1)
{
	const char *first = *next;

	EACH_TURN;
	WITHIN(*next, first, OFFSET_OF(end) - OFFSET_OF(first) - 1);
}

CONTRACT(console_drain_own)
{
	bool had_staged = HAS_STAGED(vcpu);

	CALL;
	ENSURES(had_staged || !HAS_STAGED(vcpu));
}

INVARIANT(core, sweep, of_partitions)
{
	HOLDS(core->sweep.partitions_left <= the_header.partitions.count);
}

FAULT(console_sweep_step, "sweep->partitions_left - 1", "sweep->partitions_left");

/* ---- The kernel's own lines ---- */

CONTRACT(console_send_and_wait)
{
	A_LINE(line);
	CALL;
	CHANGES(*line);
	ENSURES(line->length == 0);
}

INVARIANT(variable, words, fits)
{
	HOLDS(words.length <= LINE_CAPACITY);
}

CONTRACT(console_boot_notice)
{
	TEXT(text);
	CALL;
}

CONTRACT(panic)
{
	TEXT(reason);
	CALL;
}

CONTRACT(panic_about)
{
	TEXT(reason);
	TEXT(name);
	CALL;
}

CONTRACT(panic_with_value)
{
	TEXT(label);
	REQUIRES(base == 10 || base == 16);
	CALL;
}

/* ---- Padding ---- */

#if PROFILE_HAS_PADDING
CONTRACT(padding_owe)
{
	REQUIRES(sent_in_a_step != 0);
	CALL;
}

FAULT(padding_end_of_text, "step * length", "step / length");
#endif
