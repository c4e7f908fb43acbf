/* The culprit of an event is a context or, behind a PCI host's own SMMU, a function. */
#include "dma/violations.h"
#include "dma/functions.h"
#include "health/health.h"
#include <smmu.h>
#include <wcet.h>

/* To find and mute a context takes longer, and each event may be another's. */
#define EVENTS_IN_A_STEP (BOARD_HAS_CONTEXTS ? 6 : 16)
#define MOST_CULPRITS \
	(BOARD_HAS_CONTEXTS ? CONTEXTS_OF_A_PARTITION : CONFIG_MAX_FUNCTIONS) /* of a partition */

/* A culprit makes no more events from when its first is read until its owner's health action is over. */
enum standing {
	INNOCENT,
	CAUGHT,
	RAISED,
};

static struct culprit {
	struct smmu_event first;
	uint8_t standing;
} culprits[BOARD_HAS_CONTEXTS ? CONFIG_MAX_CONTEXTS : CONFIG_MAX_FUNCTIONS];

static uint32_t culprits_of(const struct dma *dma)
{
	return BOARD_HAS_CONTEXTS ? dma->contexts : dma->functions;
}

static uint32_t those_that_are(uint32_t among, enum standing standing)
{
	uint32_t found = 0;

	WCET_LOOP(culprit_read, MOST_CULPRITS);
	for (uint32_t left = among; left != 0U; left &= left - 1U) {
		WCET_TURN(culprit_read);
		if (culprits[lowest_member(left)].standing == standing) {
			found |= BIT(lowest_member(left));
		}
	}
	return found;
}

/* Whoever reads an event keeps it for its owner. Returns a set of one, or none. */
static uint32_t note(const struct smmu_event *event)
{
	uint32_t index = BOARD_HAS_CONTEXTS ? event->source : function_of_stream(event->source);

	if ((index >= LENGTH(culprits)) || (culprits[index].standing != INNOCENT)) {
		return 0;
	}
	WCET_TURN(culprit_caught);
	culprits[index] = (struct culprit){.first = *event, .standing = CAUGHT};
	return (uint32_t)BIT(index);
}

enum outcome violations_read(struct dma *dma)
{
	struct smmu_event events[EVENTS_IN_A_STEP];
	uint32_t watched = BOARD_HAS_CONTEXTS ? those_that_are(dma->contexts, INNOCENT) : 0U;
	uint32_t caught = 0;
	unsigned count = 0;

	if (dma->events_read < SMMU_QUEUED_EVENTS) {
		WCET_LOOP(context_reached, CONTEXTS_OF_A_PARTITION);
		count = smmu_take_events(events, LENGTH(events), watched);
	}
	WCET_LOOP(culprit_caught, BOARD_HAS_CONTEXTS ? EVENTS_IN_A_STEP : CONFIG_MAX_FUNCTIONS);
	WCET_LOOP(event_noted, EVENTS_IN_A_STEP);
	for (unsigned index = 0; index < count; index++) {
		WCET_TURN(event_noted);
		caught |= note(&events[index]);
	}
	if (BOARD_HAS_CONTEXTS) {
		WCET_LOOP(context_reached, EVENTS_IN_A_STEP);
		smmu_change(caught, SMMU_MUTE);
	} else {
		functions_forbid(caught);
	}
	dma->events_read = (count == 0U) ? 0U : (dma->events_read + count);
	return (count == 0U) ? DONE : REPEAT;
}

static void acquit(uint32_t set)
{
	WCET_LOOP(culprit_acquitted, MOST_CULPRITS);
	for (uint32_t left = set; left != 0U; left &= left - 1U) {
		WCET_TURN(culprit_acquitted);
		culprits[lowest_member(left)].standing = INNOCENT;
	}
}

void violations_forget(const struct dma *dma)
{
	acquit(culprits_of(dma));
}

/* The health monitor's work comes first. So by the next step, its action has left the partition running. */
bool violations_raise(struct vcpu *first)
{
	uint32_t own = culprits_of(&first->partition->dma);
	uint32_t forgiven = those_that_are(own, RAISED);
	uint32_t caught = those_that_are(own, CAUGHT);

	acquit(forgiven);
	if (BOARD_HAS_CONTEXTS) {
		WCET_LOOP(context_reached, CONTEXTS_OF_A_PARTITION);
		smmu_change(forgiven, SMMU_LISTEN);
	} else {
		functions_allow(forgiven);
	}
	if (caught == 0U) {
		return false;
	}

	struct culprit *culprit = &culprits[lowest_member(caught)];

	culprit->standing = RAISED;
	health_raise(first, &(struct fault){.event = PART_EVENT_DMA_VIOLATION,
					    .access = culprit->first.access,
					    .origin = FROM_OUTSIDE,
					    .pc = first->context.guest.pc,
					    .address = culprit->first.address});
	return true;
}
