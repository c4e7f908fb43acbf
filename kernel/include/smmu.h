/*
 * The SMMU. Its translations never change. With a board's own Smmu, streams lead to contexts, which can be
 * closed. A set of contexts has bit n for the blob's context n.
 */
#ifndef SMMU_H
#define SMMU_H

#include <base.h>
#include <board.h>
#include <config.h>
#include <partita/abi.h>

#define SMMU_EVENT_BITS 7U
#define SMMU_QUEUED_EVENTS (1U << SMMU_EVENT_BITS)

/* An SMMUv3 has one queue of events, and one of commands. An SMMUv2's contexts share nothing. */
#define SMMU_IS_SHARED (BOARD_SMMU_VERSION == 3)

struct smmu_event {
	uint64_t address;
	uint32_t source; /* its context, or where there are none its stream; it may be out of range */
	uint8_t access;  /* enum part_access; with none, there is no address */
};

#if BOARD_HAS_SMMU

/* Returns NULL once the blob's tables are in force, or else why they cannot be. */
const char *smmu_start(bool closed);
/* Takes new events of these contexts, and returns how many. If SMMU_IS_SHARED, it takes everyone's oldest. */
unsigned smmu_take_events(struct smmu_event *events, unsigned most, uint32_t contexts);

#else

static inline const char *smmu_start(bool closed)
{
	(void)closed;
	return NULL;
}

static inline unsigned smmu_take_events(struct smmu_event *events, unsigned most, uint32_t contexts)
{
	(void)events;
	(void)most;
	(void)contexts;
	return 0;
}

#endif

enum smmu_change {
	SMMU_CLOSE,  /* every access is refused */
	SMMU_OPEN,   /* accesses are translated, and the next stray one is an event */
	SMMU_MUTE,   /* no more events */
	SMMU_LISTEN, /* the end of that */
};

/* It is there only if BOARD_HAS_CONTEXTS. */
static inline const struct config_smmu *smmu_config(void)
{
	return (const void *)(machine_blob() + sizeof(struct config_header));
}

#if BOARD_HAS_CONTEXTS

static inline unsigned smmu_context_count(void)
{
	return smmu_config()->contexts.count;
}

/* Neither waits. If SMMU_IS_SHARED, all but SMMU_CLOSE are for one core at a time, as taking events is. */
void smmu_change(uint32_t contexts, enum smmu_change change);
/* Moves their changes on, and says whether they have taken effect, with all earlier accesses complete. */
bool smmu_settle(uint32_t contexts);

#else

static inline unsigned smmu_context_count(void)
{
	return 0;
}

static inline void smmu_change(uint32_t contexts, enum smmu_change change)
{
	(void)contexts;
	(void)change;
}

static inline bool smmu_settle(uint32_t contexts)
{
	(void)contexts;
	return true;
}

#endif

static inline const struct config_context *smmu_context(unsigned index)
{
	const struct config_context *contexts = config_records(smmu_config()->contexts);

	return &contexts[index];
}

#endif
