/* The context descriptors of an SMMUv3. They lie in the arena, as the kernel changes two of their bits. */
#include "drivers/smmuv3.h"
#include <wcet.h>

/* Each has a byte of word 0 to itself. So an owner can close its context while another core mutes it. */
#define CD_EPD0 14
#define CD_R 45

#define ENTRY_WORDS 8U

struct descriptor {
	uint64_t control;
	uint64_t table;
	uint64_t upper_table;
	uint64_t memory_types;
	uint64_t unused[4];
};

_Static_assert(CONFIG_DESCRIPTORS_OFFSET + CONFIG_MAX_CONTEXTS * sizeof(struct descriptor) <=
		       2UL * CONFIG_PAGE_SIZE,
	       "they follow the commands in their page");

static uint8_t is_stale; /* the SMMU may have cached a descriptor that has changed */
static uint32_t rounds;  /* of the commands, since the one at the start */

static struct descriptor *descriptor_of(unsigned context)
{
	struct descriptor *all = (void *)machine_mapped(config()->smmu_queues + CONFIG_DESCRIPTORS_OFFSET);

	return &all[context];
}

static void set_flag(unsigned context, unsigned bit, bool value)
{
	volatile uint8_t *bytes = (void *)descriptor_of(context);
	uint64_t word = smmu_context(context)->control & ~BIT(bit);

	if (value) {
		word |= BIT(bit);
	}
	bytes[bit / 8U] = (uint8_t)(word >> (bit & ~7U));
}

/* A closed context records nothing, or a halted partition's device could fill the queue. */
static void change_descriptor(unsigned context, enum smmu_change change)
{
	set_flag(context, CD_R, (change == SMMU_OPEN) || (change == SMMU_LISTEN));
	if ((change == SMMU_OPEN) || (change == SMMU_CLOSE)) {
		set_flag(context, CD_EPD0, change == SMMU_CLOSE);
	}
	smmu_share(descriptor_of(context), sizeof(struct descriptor));
}

void smmu_write_descriptors(bool closed)
{
	for (unsigned index = 0; index < smmu_context_count(); index++) {
		const struct config_context *context = smmu_context(index);

		*descriptor_of(index) = (struct descriptor){.control = context->control,
							    .table = context->table,
							    .memory_types = context->memory_types};
		change_descriptor(index, closed ? SMMU_CLOSE : SMMU_OPEN);
	}
}

void smmu_change(uint32_t contexts, enum smmu_change change)
{
	if (contexts == 0U) {
		return;
	}
	for (uint32_t left = contexts; left != 0U; left &= left - 1U) {
		WCET_TURN(context_reached);
		change_descriptor(lowest_member(left), change);
	}
	/* Another core may be the one that tells the SMMU. */
	BARRIER("dsb sy");
	STORE_RELEASE(&is_stale, 1);
}

static uint32_t produced(void)
{
	return ((rounds % 2U) == 0U) ? COMMANDS_WRAP : 0U;
}

static bool is_idle(void)
{
	return (read32(CMDQ_CONS) & COMMANDS_POSITION) == produced();
}

bool smmu_settle(uint32_t contexts)
{
	(void)contexts;
	if (!is_idle()) {
		return false;
	}
	if (LOAD_ACQUIRE(&is_stale) != 0U) {
		STORE_RELEASE(&is_stale, 0);
		rounds++;
		BARRIER("dsb sy");
		write32(CMDQ_PROD, produced());
	}

	bool settled = is_idle();

	BARRIER("dsb sy");
	return settled;
}

static const uint64_t *table_at(uint64_t address)
{
	uint64_t offset = (address & ~(CONFIG_PAGE_SIZE - 1ULL)) - BOARD_LOAD_ADDRESS - CONFIG_BLOB_OFFSET;

	return (const void *)(machine_blob() + offset);
}

/* It follows the stream table, as the SMMU has done. */
uint32_t smmu_source_of(uint32_t stream)
{
	const uint64_t *entries = table_at(config()->stream_table);
	uint64_t place = stream;

	if ((stream >> smmu_stream_bits()) != 0U) {
		return UINT32_MAX;
	}
	if (smmu_stream_bits() > CONFIG_LINEAR_STREAM_BITS) {
		entries = table_at(entries[stream >> CONFIG_STREAM_SPLIT]);
		place &= LOW_BITS(CONFIG_STREAM_SPLIT);
	}

	uint64_t offset =
		entries[place * ENTRY_WORDS] - config()->smmu_queues_address - CONFIG_DESCRIPTORS_OFFSET;

	return (uint32_t)lesser(offset / sizeof(struct descriptor), UINT32_MAX);
}
