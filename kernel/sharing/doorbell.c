#include "arch/registers.h"
#include "companion/companion.h"
#include "interrupts/interrupts.h"
#include "object/continuation.h"
#include "object/partition.h"
#include "sharing/sharing.h"
#include "throttle/throttle.h"
#include "vcpus/vcpus.h"
#include <speculation.h>
#include <wcet.h>

#define PIECES_OF_A_RING 2

static const struct config_resource *resources_of(const struct vcpu *vcpu)
{
	return config_records(vcpu->partition->config->resources);
}

static void ring_now(struct vcpu *vcpu, unsigned handle, uint64_t now)
{
	struct doorbells *doorbells = &vcpu->partition->doorbells;
	const struct config_resource *doorbell = &resources_of(vcpu)[handle];
	struct vcpu *listener = (void *)machine_mapped(doorbell->listener);
	uint8_t *rung = &listener->partition->doorbells.rung[doorbell->first_interrupt];

	doorbells->deferred &= ~BIT(handle);
	doorbells->next_allowed[handle] = now + doorbell->interval_ticks;
	if (doorbell->throttled != 0U) {
		STORE_RELEASE(rung, RING_THROTTLED);
		throttle_notify(vcpu, listener);
	} else {
		STORE_RELEASE(rung, RING_DIRECT);
		vcpu_notify(vcpu, listener, REQUEST_DOORBELL);
	}
}

static void ring_or_defer(struct vcpu *vcpu, unsigned handle, uint64_t now)
{
	struct doorbells *doorbells = &vcpu->partition->doorbells;

	if (now >= doorbells->next_allowed[handle]) {
		ring_now(vcpu, handle, now);
		return;
	}
	doorbells->deferred |= BIT(handle);
	if (doorbells->next_allowed[handle] < vcpu->alarms[ALARM_DOORBELL]) {
		vcpu_set_alarm(vcpu, ALARM_DOORBELL, doorbells->next_allowed[handle]);
		work_add(vcpu, WORK(COLLECT)); /* so that the timer is set for the alarm */
	}
}

enum outcome doorbell_ring(struct vcpu *vcpu, uint64_t handle)
{
	if (!call_has_time(vcpu, PIECES_OF_A_RING)) {
		return REPEAT;
	}
	WCET_POINT(ring_fits);
	if (handle >= vcpu->partition->config->resources.count) {
		return vcpu_answer(vcpu, PART_E_NO_PORT);
	}
	handle = CONFINED(handle, vcpu->partition->config->resources.count);
	if (resources_of(vcpu)[handle].kind != CONFIG_RESOURCE_DOORBELL_OUT) {
		return vcpu_answer(vcpu, (resources_of(vcpu)[handle].kind == CONFIG_RESOURCE_DOORBELL_IN)
						 ? PART_E_DIRECTION
						 : PART_E_NO_PORT);
	}
	if (!partition_try_lock(vcpu)) {
		return REPEAT;
	}
	ring_or_defer(vcpu, (unsigned)handle, machine_counter());
	partition_unlock(vcpu);
	return vcpu_answer(vcpu, 0);
}

/* One in a step, and the longest overdue first, so that none waits behind another's flood. */
enum outcome doorbell_ring_due(struct vcpu *vcpu)
{
	const struct doorbells *doorbells = &vcpu->partition->doorbells;
	uint64_t now = machine_counter();
	uint64_t earliest = NEVER;
	unsigned handle = 0;

	WCET_LOOP_BY(deferred_ring, deferred_doorbells, 0);
	for (uint32_t left = doorbells->deferred; left != 0U; left &= left - 1U) {
		WCET_TURN(deferred_ring);
		if (doorbells->next_allowed[lowest_member(left)] < earliest) {
			handle = lowest_member(left);
			earliest = doorbells->next_allowed[handle];
		}
	}
	if (now < earliest) {
		vcpu_set_alarm(vcpu, ALARM_DOORBELL, earliest);
		return DONE;
	}
	WCET_POINT(deferred_rings);
	ring_now(vcpu, handle, now);
	return REPEAT;
}

void doorbell_collect(struct vcpu *vcpu, unsigned rings)
{
	struct partition *partition = vcpu->partition;
	uint64_t virqs = 0;

	WCET_LOOP_BY(doorbell_looked_at, heard_doorbells, 0);
	for (unsigned index = 1; index <= partition->config->heard_doorbells; index++) {
		WCET_TURN(doorbell_looked_at);
		if ((LOAD_ACQUIRE(&partition->doorbells.rung[index]) & rings) != 0U) {
			WCET_POINT(ring_heard);
			STORE_RELEASE(&partition->doorbells.rung[index], 0);
			if (companion_hears(partition, index)) {
				companion_wake(vcpu);
			} else {
				virqs |= BIT(VGIC_FIRST_SHARED + index);
			}
		}
	}
	if (virqs != 0U) {
		vgic_raise_all(vcpu, virqs);
	}
}
