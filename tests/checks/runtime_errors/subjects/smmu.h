/* The drivers of the SMMU. dma_init holds the proof of their start, as it alone sees a failure end the boot.
 */

struct config_smmu the_smmu;

const struct config_smmu *MODEL(smmu_config)(void)
{
	CHECK(BOARD_HAS_CONTEXTS);
	return &the_smmu;
}

CONTRACT(smmu_config)
{
	CALL;
	ENSURES(IS_VALID(result, sizeof(*result)));
}

FACT(config_smmu, contexts, count)
{
	ASSUME("context-count", record->contexts.count <= CONFIG_MAX_CONTEXTS);
}

FACT(config_context, partition, exists)
{
	ASSUME("dma-owners", record->partition < the_header.partitions.count);
}

#if BOARD_HAS_SMMU

INLINE(smmu_start);

/* The kernel leaves out a source from CONFIG_MAX_CONTEXTS up. */
bool is_source(uint32_t source)
{
	return !BOARD_HAS_CONTEXTS || source < smmu_context_count() || source >= CONFIG_MAX_CONTEXTS;
}

bool are_events(const struct smmu_event *events, unsigned count)
{
	bool all = count <= EVENTS_IN_A_STEP;

	for (unsigned index = 0; index < EVENTS_IN_A_STEP; index++) {
		all &= index >= count ||
		       (is_source(events[index].source) && events[index].access <= PART_ACCESS_EXECUTE);
	}
	return all;
}

struct smmu_event the_events[EVENTS_IN_A_STEP];

CONTRACT(smmu_take_events)
{
	if (PROVING) {
		events = the_events;
	}
	REQUIRES(most == EVENTS_IN_A_STEP && IS_VALID(events, sizeof(the_events)) && ARE_CONTEXTS(contexts));
	REACHES(SMMU_RANGES);
	CALL;
	CHANGES_BYTES(events, sizeof(the_events));
	ENSURES(are_events(events, result));
}

#if BOARD_HAS_CONTEXTS
DRIVES(smmu_change, SMMU_RANGES, ARE_CONTEXTS(contexts))
DRIVES(smmu_settle, SMMU_RANGES, ARE_CONTEXTS(contexts))

LOOP(smmu_change, 1)
{
	HOLDS(ARE_CONTEXTS(left));
}
#endif

#endif

#if BOARD_SMMU_VERSION == 2

extern const uint32_t the_smmu_sizes;

uint32_t read_sizes_or_any(uintptr_t address)
{
	RELIES_ON("smmu-sizes");
	CHECK(is_register(address, sizeof(uint32_t)));
	return address == BOARD_SMMU_ADDRESS + 0x24 ? the_smmu_sizes : ANY_NUMBER();
}

uint32_t MODEL_IN(read32, survey)(uintptr_t address)
{
	return read_sizes_or_any(address);
}

uint32_t MODEL_IN(read32, undo_earlier_use)(uintptr_t address)
{
	return read_sizes_or_any(address);
}

ESTABLISHES(dma_init, variable, layout);

INVARIANT(variable, layout, within)
{
	uint64_t banks = (uint64_t)layout.first_bank + smmu_context_count();

	HOLDS((layout.page_size == 0x1000 || layout.page_size == 0x10000) && layout.banks % 0x1000 == 0 &&
	      banks < 256);
	HOLDS(lies_in(layout.banks, layout.page_size == 0x1000 ? banks << 12 : banks << 16,
		      BOARD_SMMU_ADDRESS, BOARD_SMMU_SIZE));
}

LOOP(smmu_settle, 1)
{
	HOLDS(ARE_CONTEXTS(left));
}

LOOP(smmu_take_events, 1)
{
	CHANGES_BYTES(events, sizeof(the_events));
	HOLDS(ARE_CONTEXTS(left) && are_events(events, count));
}

FAULT(survey, "layout.first_bank + smmu_context_count()", "smmu_context_count()");

#elif BOARD_SMMU_VERSION == 3

uint8_t *MODEL_OF(machine_mapped, smmu_queues)(uint64_t offset)
{
	RELIES_ON("smmu-queues");
	CHECK(offset - the_header.smmu_queues <= 2 * CONFIG_PAGE_SIZE);
	return NEW_BYTES(2 * CONFIG_PAGE_SIZE - (offset - the_header.smmu_queues));
}

ESTABLISHES(dma_init, variable, queue);

/* Not a constant, which CBMC would spell out byte by byte. */
extern const uint64_t the_size_of_queue;

INVARIANT(variable, queue, mapped)
{
	ASSUME("smmu-queues", the_size_of_queue == CONFIG_PAGE_SIZE);
	ROOM(queue, the_size_of_queue);
}

LOOP(smmu_take_events, 1)
{
	CHANGES_BYTES(events, sizeof(the_events));
	HOLDS(index <= count && are_events(events, index));
}

FAULT(smmu_take_events, "(taken + index) %", "(taken + index) |");

#if BOARD_HAS_CONTEXTS

FACT(config_smmu, stream_bits, bounds)
{
	ASSUME("stream-table", record->stream_bits >= CONFIG_LINEAR_STREAM_BITS && record->stream_bits <= 20);
}

LOOP(smmu_write_descriptors, 1)
{
	CHANGES_NOTHING_READ(descriptor_of(index));
}

const uint8_t *the_blob_with_streams = NULL;

const uint8_t *MODEL_IN(machine_blob, table_at)(void)
{
	return the_blob_with_streams;
}

/* Word 0 of entries or pointers that start on a page of the blob. */
uint64_t word_in_blob(uint64_t address, uint64_t offset)
{
	uint64_t start = address - (BOARD_LOAD_ADDRESS + CONFIG_BLOB_OFFSET);

	ASSUME("stream-table", address % CONFIG_PAGE_SIZE == 0 && start <= the_header.size);
	ASSUME("stream-table", offset + sizeof(uint64_t) <= the_header.size - start);
	return ((const uint64_t *)(the_blob_with_streams + start))[offset / sizeof(uint64_t)];
}

void assume_entry_of(uint64_t stream)
{
	bool is_linear = the_smmu.stream_bits == CONFIG_LINEAR_STREAM_BITS;
	uint64_t page = is_linear ? the_header.stream_table
				  : word_in_blob(the_header.stream_table, stream / 64 * 8) - 7;
	uint64_t word = word_in_blob(page, 64 * (is_linear ? stream : stream % 64));
	uint64_t place = word - (the_header.smmu_queues_address + CONFIG_DESCRIPTORS_OFFSET + 0xb);

	ASSUME("smmu-queues", the_header.smmu_queues_address < BIT(48));
	ASSUME("stream-entries",
	       word == 0x1 || word == 0x9 || (place % 64 == 0 && place / 64 < the_smmu.contexts.count));
}

CONTRACT(smmu_source_of)
{
	if (PROVING) {
		the_blob_with_streams = NEW_BYTES(the_header.size);
		(void)word_in_blob(the_header.stream_table, 0);
		if (stream < BIT(the_smmu.stream_bits)) {
			assume_entry_of(stream);
		}
	}
	CALL;
	ENSURES(is_source(result));
}

FAULT(smmu_source_of, "stream >> smmu_stream_bits()", "stream >> 21");

#endif

#endif
