#include "dma/dma.h"
#include "console/console.h"
#include "dma/functions.h"
#include "dma/violations.h"
#include "health/health.h"
#include "object/partition.h"
#include "vcpus/vcpus.h"
#include <board.h>
#include <smmu.h>
#include <wcet.h>

enum dma_state {
	DMA_ALLOWED,
	DMA_SETTLING, /* allowed, and vCPU 0 waits for the SMMU to take that in */
	DMA_STOPPED,
	DMA_DRAINING, /* stopped, and vCPU 0 has nothing else to wait for */
};

static struct lock smmu_lock; /* taken after a partition's */

static bool try_lock_smmu(void)
{
	return !SMMU_IS_SHARED || try_lock(&smmu_lock);
}

static void unlock_smmu(void)
{
	if (SMMU_IS_SHARED) {
		unlock(&smmu_lock);
	}
}

static bool has_masters(const struct dma *dma)
{
	return (dma->functions | dma->contexts) != 0U;
}

static bool is_watched(const struct dma *dma)
{
	return BOARD_HAS_SMMU && (!BOARD_HAS_CONTEXTS || (dma->contexts != 0U));
}

static bool try_to_settle(const struct dma *dma)
{
	if (!BOARD_HAS_CONTEXTS || (dma->contexts == 0U)) {
		return true;
	}
	if (!try_lock_smmu()) {
		return false;
	}

	WCET_LOOP(context_reached, CONTEXTS_OF_A_PARTITION);
	bool settled = smmu_settle(dma->contexts);

	unlock_smmu();
	return settled;
}

static void start_drain_time(struct dma *dma)
{
	uint64_t longest = functions_quiesce(dma->functions);

	WCET_LOOP(context_drained, CONTEXTS_OF_A_PARTITION);
	for (uint32_t left = dma->contexts; BOARD_HAS_CONTEXTS && (left != 0U); left &= left - 1U) {
		WCET_TURN(context_drained);
		longest = greater(longest, smmu_context(lowest_member(left))->drain_ticks);
	}
	dma->quiet_at = machine_counter() + longest;
}

void dma_init(void)
{
	/* A device may have kept a transfer through the reset. */
	bool stopped = persistent_reset_count() != 0U;

	panic_on(smmu_start(stopped));
	functions_init();
	for (unsigned index = 0; index < smmu_context_count(); index++) {
		partition_at(smmu_context(index)->partition)->dma.contexts |= BIT(index);
	}
	for (unsigned index = 0; index < config()->partitions.count; index++) {
		struct dma *dma = &partition_at(index)->dma;

		if (stopped) {
			dma->state = DMA_STOPPED;
			start_drain_time(dma);
		} else {
			functions_allow(dma->functions);
		}
	}
}

/* The other cores have stopped, perhaps with the lock. The reset goes ahead even if the SMMU is silent. */
void dma_stop_all(void)
{
	uint32_t contexts = (uint32_t)LOW_BITS(smmu_context_count());
	uint64_t give_up = machine_counter() + machine_counter_frequency();

	functions_forbid(LOW_BITS(config()->functions.count));
	WCET_LOOP(context_reached, CONFIG_MAX_CONTEXTS);
	smmu_change(contexts, SMMU_CLOSE);
	WCET_LOOP(context_reached, CONFIG_MAX_CONTEXTS);
	while (!smmu_settle(contexts) && (machine_counter() < give_up)) {
		WCET_LOOP(context_reached, CONFIG_MAX_CONTEXTS);
		machine_yield();
	}
}

void dma_stop(struct vcpu *caller)
{
	struct dma *dma = &caller->partition->dma;

	if (!has_masters(dma)) {
		return;
	}
	functions_forbid(dma->functions);
	WCET_LOOP(context_reached, CONTEXTS_OF_A_PARTITION);
	smmu_change(dma->contexts, SMMU_CLOSE);
	dma->state = DMA_STOPPED;
	dma->is_quiesced = false;
	dma->events_read = 0;
	if (!try_to_settle(dma)) {
		work_add(caller, WORK(DMA));
	}
}

bool dma_begin_draining(struct vcpu *first)
{
	struct dma *dma = &first->partition->dma;

	if (!has_masters(dma) || dma->is_quiesced) {
		return true;
	}
	if (try_to_settle(dma)) {
		start_drain_time(dma);
		dma->is_quiesced = true;
	} else {
		machine_yield();
	}
	work_add(first, WORK(RESTART));
	return false;
}

static void look_again_later(struct vcpu *first)
{
	const struct dma *dma = &first->partition->dma;

	if (is_watched(dma)) {
		vcpu_set_alarm(first, ALARM_DMA, machine_counter() + config()->console_ticks);
	}
}

bool dma_lets_start(struct vcpu *vcpu)
{
	struct dma *dma = &vcpu->partition->dma;

	if (!has_masters(dma) || (vcpu_number(vcpu) != 0U)) {
		return true;
	}
	if ((dma->state == DMA_ALLOWED) || (dma->state == DMA_SETTLING)) {
		look_again_later(vcpu);
		return true;
	}
	dma->state = DMA_DRAINING;
	work_add(vcpu, WORK(DMA));
	return false;
}

static enum outcome look(struct vcpu *first)
{
	struct dma *dma = &first->partition->dma;
	bool has_read_all = !is_watched(dma) || (violations_read(dma) == DONE);

	if (!has_read_all || ((dma->state == DMA_ALLOWED) && violations_raise(first))) {
		return REPEAT;
	}
	if (dma->state == DMA_ALLOWED) {
		look_again_later(first);
		return DONE;
	}
	violations_forget(dma);
	WCET_LOOP(context_reached, CONTEXTS_OF_A_PARTITION);
	smmu_change(dma->contexts, SMMU_OPEN);
	functions_allow(dma->functions);
	dma->state = DMA_ALLOWED;
	work_add(first, WORK(START));
	return DONE;
}

/* The guest runs only once the SMMU has caught up. That wait reads no events, so no flood can prolong it. */
static enum outcome look_and_settle(struct vcpu *first)
{
	struct dma *dma = &first->partition->dma;
	enum outcome outcome = (dma->state == DMA_SETTLING) ? DONE : look(first);

	WCET_LOOP(context_reached, CONTEXTS_OF_A_PARTITION);

	bool settled = (dma->contexts == 0U) || smmu_settle(dma->contexts);

	if (outcome == DONE) {
		dma->state = settled ? DMA_ALLOWED : DMA_SETTLING;
	}
	return settled ? outcome : REPEAT;
}

enum outcome dma_step(struct vcpu *vcpu)
{
	const struct dma *dma = &vcpu->partition->dma;

	/* Any vCPU may have stopped the partition, and then sees that through. */
	if ((dma->state == DMA_STOPPED) || (vcpu_number(vcpu) != 0U)) {
		if (try_to_settle(dma)) {
			return DONE;
		}
	} else if (machine_counter() < dma->quiet_at) {
		vcpu_set_alarm(vcpu, ALARM_DMA, dma->quiet_at);
		return DONE;
	} else if (try_lock_smmu()) {
		enum outcome outcome = look_and_settle(vcpu);

		unlock_smmu();
		return outcome;
	}
	machine_yield();
	return REPEAT;
}
