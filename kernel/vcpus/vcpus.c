#include "vcpus/vcpus.h"
#include "object/preemption.h"
#include "smp/smp.h"
#include <wcet.h>

/* As vcpu_notify, by the shortest way: a step may ask all its siblings, and they have no secrets from it. */
void vcpu_request(struct vcpu *caller, struct vcpu *sibling, enum request request)
{
	STORE_RELEASE(&sibling->requests.each[request], 1);
	if (sibling == caller) {
		work_add(caller, WORK(COLLECT));
	} else if (!LOAD_ACQUIRE(&sibling->in_slot) && !would_preempt(sibling)) {
		return;
	} else if (sibling->core != caller->core) {
		smp_kick_if(sibling->core->index, true);
	} else {
		give_way(caller);
	}
}

bool partition_try_lock(struct vcpu *vcpu)
{
	if (!try_lock(&vcpu->partition->lock)) {
		machine_yield();
		return false;
	}
	if (LOAD_ACQUIRE(&vcpu->requests.each[REQUEST_STOP]) == 0U) {
		return true;
	}
	partition_unlock(vcpu);
	work_add(vcpu, WORK(COLLECT));
	return false;
}

/* A vCPU outside its slots need not have heard: it will, before it runs again. */
static bool may_still_run(const struct vcpu *vcpu)
{
	return (LOAD_ACQUIRE(&vcpu->requests.each[REQUEST_STOP]) != 0U) && LOAD_ACQUIRE(&vcpu->in_slot);
}

bool partition_has_stragglers(const struct partition *partition)
{
	WCET_LOOP_BY(straggler_sought, vcpus, -1);
	for (unsigned number = 1; number < partition->vcpu_count; number++) {
		WCET_TURN(straggler_sought);
		if (may_still_run(partition->vcpus[number])) {
			return true;
		}
	}
	return false;
}
