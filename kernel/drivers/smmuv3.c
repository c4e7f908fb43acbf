/* An SMMUv3 (Arm IHI 0070), with stage 1 alone and with its interrupts off. */
#include "drivers/smmuv3.h"

#define IDR0 REGISTER(0x00U)
#define IDR1 REGISTER(0x04U)
#define IDR5 REGISTER(0x14U)
#define CR0 REGISTER(0x20U)
#define CR0ACK REGISTER(0x24U)
#define CR1 REGISTER(0x28U)
#define CR2 REGISTER(0x2cU)
#define GBPA REGISTER(0x44U)
#define IRQ_CTRL REGISTER(0x50U)
#define IRQ_CTRLACK REGISTER(0x54U)
#define GERROR REGISTER(0x60U)
#define GERRORN REGISTER(0x64U)
#define STRTAB_BASE REGISTER(0x80U)
#define STRTAB_BASE_CFG REGISTER(0x88U)
#define CMDQ_BASE REGISTER(0x90U)
#define EVENTQ_BASE REGISTER(0xa0U)
#define EVENTQ_PROD REGISTER(0x100a8U)
#define EVENTQ_CONS REGISTER(0x100acU)

#define IDR0_COHERENT BIT(4)
#define IDR0_NEEDED (BIT(1) | BIT(3) | (BOARD_SMMU_IS_COHERENT ? IDR0_COHERENT : 0U)) /* stage 1, AArch64 */
#define IDR0_ATS BIT(10)
#define IDR0_ONLY_BIG_ENDIAN(value) (FIELD(value, 21, 2) == 3U)
#define IDR0_ALWAYS_STALLS(value) (FIELD(value, 24, 2) == 2U)
#define IDR0_HAS_TWO_LEVELS(value) (FIELD(value, 27, 2) != 0U)
#define IDR1_STREAM_BITS(value) FIELD(value, 0, 6)
#define IDR1_EVENT_BITS(value) FIELD(value, 16, 5)
#define IDR1_COMMAND_BITS(value) FIELD(value, 21, 5)
#define IDR1_PRESET (BIT(29) | BIT(30))
#define IDR5_HAS_40_BITS(value) (FIELD(value, 0, 3) >= 2U)
#define IDR5_4K_PAGES BIT(4)

#define CR0_TRANSLATE BIT(0)
#define CR0_EVENTS BIT(2)
#define CR0_COMMANDS BIT(3)
#define CR0_CHECK_ATS BIT(4)
#define WRITE_BACK_INNER_SHAREABLE 0x35U
#define UNCACHED_OUTER_SHAREABLE 0x20U
#define MEMORY_TYPE (BOARD_SMMU_IS_COHERENT ? WRITE_BACK_INNER_SHAREABLE : UNCACHED_OUTER_SHAREABLE)
#define CR1_QUEUES_AND_TABLES (MEMORY_TYPE | MEMORY_TYPE << 6)
#define CR2_PRIVATE_TLB BIT(2) /* a guest's broadcast invalidations must not reach it */
#define GBPA_ABORT BIT(20)
#define GBPA_UPDATE BIT(31)
#define STRTAB_TWO_LEVELS (BIT(16) | (CONFIG_STREAM_SPLIT << 6))
#define QUEUE_OVERFLOW BIT(31)

#define COMMAND_INVALIDATE_STREAMS 0x04
#define EVERY_STREAM 31
#define COMMAND_INVALIDATE_TRANSLATIONS 0x30
#define COMMAND_SYNC 0x46

#define EVENT_WALK_ABORT 0x0bU
#define EVENT_TRANSLATION 0x10U
#define EVENT_PERMISSION 0x13U
#define EVENT_IS_READ BIT(35)

struct command {
	uint64_t words[2];
};

struct event {
	uint64_t kind_and_stream;
	uint64_t flags;
	uint64_t address;
	uint64_t unused;
};

_Static_assert(SMMU_QUEUED_EVENTS * sizeof(struct event) == CONFIG_PAGE_SIZE, "the queue has one page");

static const struct event *queue;
static uint32_t taken; /* an index, and above it a bit that flips at each wrap */

static bool has_two_levels(void)
{
	return smmu_stream_bits() > CONFIG_LINEAR_STREAM_BITS;
}

static bool is_suitable(void)
{
	uint32_t features = read32(IDR0);
	uint32_t sizes = read32(IDR1);
	uint32_t formats = read32(IDR5);

	return ((features & IDR0_NEEDED) == IDR0_NEEDED) && !IDR0_ONLY_BIG_ENDIAN(features) &&
	       !IDR0_ALWAYS_STALLS(features) && (!has_two_levels() || IDR0_HAS_TWO_LEVELS(features)) &&
	       (IDR1_EVENT_BITS(sizes) >= SMMU_EVENT_BITS) && (IDR1_COMMAND_BITS(sizes) >= COMMAND_BITS) &&
	       ((sizes & IDR1_PRESET) == 0U) && IDR5_HAS_40_BITS(formats) &&
	       ((formats & IDR5_4K_PAGES) != 0U);
}

static bool enable(uint32_t parts)
{
	write32(CR0, parts);
	return smmu_await(CR0ACK, UINT32_MAX, parts);
}

/* Or else everything would pass while translation is off. */
static bool abort_while_off(void)
{
	if (!smmu_await(GBPA, GBPA_UPDATE, 0)) {
		return false;
	}
	write32(GBPA, GBPA_UPDATE | GBPA_ABORT);
	return smmu_await(GBPA, GBPA_UPDATE, 0);
}

/* Its interrupts may be writes to memory, and an error that is left active keeps a queue stopped. */
static bool undo_earlier_use(void)
{
	write32(IRQ_CTRL, 0);
	if (!smmu_await(IRQ_CTRLACK, UINT32_MAX, 0)) {
		return false;
	}
	write32(GERRORN, read32(GERROR));
	return true;
}

static void name_tables(const struct config_header *header)
{
	write32(CR1, CR1_QUEUES_AND_TABLES);
	write32(CR2, CR2_PRIVATE_TLB);
	write64(STRTAB_BASE, header->stream_table);
	write32(STRTAB_BASE_CFG, smmu_stream_bits() | (has_two_levels() ? STRTAB_TWO_LEVELS : 0U));
	write64(EVENTQ_BASE, header->smmu_queues_address | SMMU_EVENT_BITS);
	write32(EVENTQ_PROD, 0);
	write32(EVENTQ_CONS, 0);
	write64(CMDQ_BASE, (header->smmu_queues_address + CONFIG_PAGE_SIZE) | COMMAND_BITS);
	write32(CMDQ_PROD, 0);
	write32(CMDQ_CONS, 0);
}

static bool empty_caches(uint8_t *command_queue)
{
	/* A walk by an old descriptor could refill the TLB until the first sync. */
	static const struct command commands[] = {
		{{COMMAND_INVALIDATE_STREAMS, EVERY_STREAM}},
		{{COMMAND_SYNC, 0}},
		{{COMMAND_INVALIDATE_TRANSLATIONS, 0}},
		{{COMMAND_SYNC, 0}},
	};

	_Static_assert(LENGTH(commands) == COMMANDS_WRAP, "they fill the queue");
	(void)memcpy(command_queue, commands, sizeof(commands));
	smmu_share(command_queue, sizeof(commands));
	BARRIER("dsb sy");
	write32(CMDQ_PROD, COMMANDS_WRAP);
	return smmu_await(CMDQ_CONS, COMMANDS_POSITION, COMMANDS_WRAP);
}

const char *smmu_start(bool closed)
{
	const struct config_header *header = config();
	/* If it is off, the masters that are let through go on passing while it is set up. */
	bool may_block = !BOARD_HAS_CONTEXTS || ((read32(CR0) & CR0_TRANSLATE) != 0U);
	/* Or else a device could call any address translated, and pass unchecked. No stream's entry permits
	 * that. */
	uint32_t commands = CR0_COMMANDS | (((read32(IDR0) & IDR0_ATS) != 0U) ? CR0_CHECK_ATS : 0U);

	if (!is_suitable()) {
		return "the SMMU lacks coherent stage 1 translation, or another feature";
	}
	if (IDR1_STREAM_BITS(read32(IDR1)) < smmu_stream_bits()) {
		return "the SMMU's stream IDs have too few bits";
	}
	if ((may_block && !abort_while_off()) || !enable(0) || !undo_earlier_use()) {
		return SMMU_IS_SILENT;
	}
	queue = (const void *)machine_mapped(header->smmu_queues);
	smmu_share(queue, CONFIG_PAGE_SIZE);
	smmu_write_descriptors(closed);
	name_tables(header);
	if (!enable(commands) || !empty_caches(machine_mapped(header->smmu_queues + CONFIG_PAGE_SIZE)) ||
	    !enable(commands | CR0_EVENTS) || !enable(commands | CR0_EVENTS | CR0_TRANSLATE) ||
	    (!may_block && !abort_while_off())) {
		return SMMU_IS_SILENT;
	}
	return NULL;
}

static struct smmu_event decode(const volatile struct event *event)
{
	uint64_t first = event->kind_and_stream;
	uint8_t kind = (uint8_t)first;
	struct smmu_event decoded = {.source = smmu_source_of((uint32_t)(first >> 32))};

	if ((kind == EVENT_WALK_ABORT) || ((kind >= EVENT_TRANSLATION) && (kind <= EVENT_PERMISSION))) {
		decoded.address = event->address;
		decoded.access =
			((event->flags & EVENT_IS_READ) != 0U) ? PART_ACCESS_READ : PART_ACCESS_WRITE;
	}
	return decoded;
}

unsigned smmu_take_events(struct smmu_event *events, unsigned most, uint32_t contexts)
{
	uint32_t produced = read32(EVENTQ_PROD);
	unsigned count = (unsigned)lesser((produced - taken) & LOW_BITS(SMMU_EVENT_BITS + 1U), most);

	(void)contexts;
	if (count == 0U) {
		return 0;
	}
	/* No barrier for loads alone holds back the invalidation of a line. */
	if (BOARD_SMMU_IS_COHERENT) {
		BARRIER("dmb oshld");
	} else {
		BARRIER("dsb sy");
	}
	for (unsigned index = 0; index < count; index++) {
		const struct event *event = &queue[(taken + index) % SMMU_QUEUED_EVENTS];

		smmu_share(event, sizeof(*event));
		events[index] = decode(event);
	}
	taken = (taken + count) & LOW_BITS(SMMU_EVENT_BITS + 1U);
	/* The records are read before their space is given back, and it is given back before the lock. */
	BARRIER("dmb osh");
	write32(EVENTQ_CONS, taken | (produced & QUEUE_OVERFLOW));
	BARRIER("dsb sy");
	return count;
}
