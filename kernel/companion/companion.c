#include "companion/companion.h"
#include "interrupts/interrupts.h"
#include "object/partition.h"
#include "vcpus/vcpus.h"
#include <config.h>
#include <partita/companion.h>
#include <wcet.h>

/* A switch moves the rest of a context whoever's it is, and a companion leaves that alone. */
#define GENERAL_SIZE offsetof(struct guest_registers, system)

/* The partition's lock covers it. */
struct companion {
	const struct config_companion *config;
	struct address_space space;

	bool is_taken;
	bool is_fresh;
	uint8_t waiters;   /* the vCPUs that sleep until it is free */
	uint64_t wake_at;  /* or NEVER */
	uint64_t rest_end; /* it is not woken before this tick, so that the guest gets on */

	/* Of the vCPU that has it. */
	struct access access; /* with a count of 0 if it was woken */
	uint32_t waits;       /* why the guest slept */
	uint64_t slots_begun;
	struct address_space guest_space;
	uint64_t guest_general[GENERAL_SIZE / sizeof(uint64_t)];
};

_Static_assert(sizeof(struct companion) <= CONFIG_COMPANION_STATE_SIZE,
	       "the compiler leaves it no more space");

static struct companion *companion_of(const struct vcpu *vcpu)
{
	return vcpu->partition->companion.state;
}

void companion_init(struct partition *partition)
{
	const struct config_companion *all = (const void *)(machine_blob() + config()->companions);

	if ((config()->companions == 0U) || (all[partition->index].state == 0U)) {
		return;
	}

	const struct config_companion *described = &all[partition->index];
	struct companion *companion = (void *)machine_mapped(described->state);

	companion->config = described;
	machine_init_companion(&companion->space, described->vmid, machine_blob() + described->stage2_table);
	partition->companion = (struct companion_link){.state = companion, .heard = described->heard};
}

/* ---- In and out ---- */

static void enter(struct vcpu *vcpu, struct companion *companion, uint64_t flags)
{
	uint64_t *x = vcpu->context.guest.x;

	(void)memcpy(companion->guest_general, &vcpu->context.guest, GENERAL_SIZE);
	vcpu->visit = (struct companion_visit){.is_inside = true};
	if (!machine_enter_companion(&vcpu->context, &companion->guest_space, &companion->space)) {
		flags |= COMPANION_IS_UNCACHED;
	}
	x[0] = flags | (companion->is_fresh ? COMPANION_IS_FRESH : 0U);
	x[1] = machine_counter();
	x[4] = companion->access.count;
	companion->is_taken = true;
	companion->is_fresh = false;
}

bool companion_claims(const struct vcpu *vcpu, uint64_t address)
{
	const struct companion *companion = companion_of(vcpu);

	return (companion != NULL) &&
	       ((address - companion->config->registers) < companion->config->registers_size);
}

/* A vCPU that spun here could keep the one that has it from a core that they share. */
bool companion_take(struct vcpu *vcpu)
{
	struct companion *companion = companion_of(vcpu);

	if (!partition_try_lock(vcpu)) {
		return false;
	}
	if (!companion->is_taken) {
		return true;
	}
	companion->waiters |= (uint8_t)BIT(vcpu_number(vcpu));
	work_add(vcpu, WORK(AWAIT_COMPANION));
	partition_unlock(vcpu);
	return false;
}

MEASURED_PATH void companion_hand_over(struct vcpu *vcpu, const struct access *access, uint64_t first,
				       uint64_t second)
{
	struct companion *companion = companion_of(vcpu);
	uint64_t *x = vcpu->context.guest.x;

	companion->access = *access;
	enter(vcpu, companion, access->is_write ? COMPANION_IS_WRITE : 0);
	x[2] = access->address - companion->config->registers;
	x[3] = access->size;
	x[5] = first;
	x[6] = second;
	partition_unlock(vcpu);
}

/* A vCPU's sleep ends with the slot, or may end for no reason. */
static void go_on_after_waking(struct vcpu *vcpu, struct companion *companion)
{
	companion->rest_end = machine_counter() + config()->step_ticks;
	if ((companion->waits != 0U) && (companion->slots_begun == vcpu->slots_begun)) {
		vcpu_sleep(vcpu, companion->waits);
	}
}

static void finish_read(struct vcpu *vcpu, const struct access *access, unsigned index, uint64_t value)
{
	if ((index < access->count) && (access->registers[index] < LENGTH(vcpu->context.guest.x))) {
		vcpu->context.guest.x[access->registers[index]] = access_extend(access, value);
	}
}

/* Its interrupts follow those of the partition's doorbells. */
static void raise_interrupts(struct vcpu *vcpu, uint64_t set)
{
	vgic_raise_all(vcpu, set << (VGIC_FIRST_SHARED + 1U + vcpu->partition->config->heard_doorbells));
}

MEASURED_PATH void companion_return(struct vcpu *vcpu)
{
	struct companion *companion = companion_of(vcpu);
	const uint64_t *x = vcpu->context.guest.x;
	uint64_t first = x[0];
	uint64_t second = x[1];
	uint64_t interrupts = x[2] & LOW_BITS(companion->config->interrupt_count);

	if (!partition_try_lock(vcpu)) {
		return;
	}
	companion->wake_at = lesser(companion->wake_at, x[3]);
	companion->is_taken = false;
	vcpu->visit.is_inside = false;
	(void)memcpy(&vcpu->context.guest, companion->guest_general, GENERAL_SIZE);
	machine_leave_companion(&vcpu->context, &companion->guest_space);
	if (UNLIKELY(vcpu->visit.missed_flush != NULL)) {
		machine_invalidate_guest_code();
	}
	if (companion->access.count == 0U) {
		go_on_after_waking(vcpu, companion);
	} else if (!companion->access.is_write) {
		finish_read(vcpu, &companion->access, 0, first);
		finish_read(vcpu, &companion->access, 1, second);
	}
	if (interrupts != 0U) {
		raise_interrupts(vcpu, interrupts);
	}
	if ((companion->waiters != 0U) || (companion->wake_at < vcpu->alarms[ALARM_COMPANION])) {
		work_add(vcpu, WORK(COMPANION));
	}
	partition_unlock(vcpu);
}

/* ---- Waking it ---- */

void companion_wake(struct vcpu *vcpu)
{
	companion_of(vcpu)->wake_at = 0;
	work_add(vcpu, WORK(COMPANION));
}

void companion_collect(struct vcpu *vcpu)
{
	if (!vcpu_take_request(vcpu, REQUEST_COMPANION)) {
		return;
	}
	work_remove(vcpu, WORK(AWAIT_COMPANION));
	work_add(vcpu, WORK(COMPANION));
}

/* The wake-ups of one that is off go to the first that is on. With none, the next to start sees to them. */
static void pass_on_wakes(struct vcpu *vcpu)
{
	WCET_LOOP_BY(heir_sought, vcpus, 0);
	for (unsigned number = 0; number < vcpu_count_of(vcpu->partition); number++) {
		WCET_TURN(heir_sought);
		if (vcpu_sibling(vcpu, number)->power == POWER_ON) {
			vcpu_request(vcpu, vcpu_sibling(vcpu, number), REQUEST_COMPANION);
			return;
		}
	}
}

static void enter_to_wake(struct vcpu *vcpu, struct companion *companion)
{
	companion->wake_at = NEVER;
	companion->access.count = 0;
	companion->waits = vcpu->pending_work & WAITS;
	companion->slots_begun = vcpu->slots_begun;
	if (companion->waits != 0U) {
		vcpu->awake_since = machine_counter();
	}
	work_remove(vcpu, WAITS | WORK(AWAIT_COMPANION));
	enter(vcpu, companion, 0);
}

/* While it is taken there is nothing to do, as its return looks at all of this. */
enum outcome companion_step(struct vcpu *vcpu)
{
	struct companion *companion = companion_of(vcpu);
	uint64_t due = greater(companion->wake_at, companion->rest_end);

	if (companion->is_taken) {
		return DONE;
	}
	if (companion->waiters != 0U) {
		vcpu_request(vcpu, vcpu_sibling(vcpu, lowest_member(companion->waiters)), REQUEST_COMPANION);
		companion->waiters &= (uint8_t)(companion->waiters - 1U);
		return REPEAT;
	}
	if (work_has(vcpu, WORK(STAY_OFF))) {
		pass_on_wakes(vcpu);
	} else if (machine_counter() < due) {
		vcpu_set_alarm(vcpu, ALARM_COMPANION, due);
	} else {
		enter_to_wake(vcpu, companion);
	}
	return DONE;
}

/* ---- The partition's life ---- */

void companion_reset(struct partition *partition)
{
	struct companion *companion = partition->companion.state;

	if (companion == NULL) {
		return;
	}
	companion->is_taken = false;
	companion->is_fresh = true;
	companion->waiters = 0;
	companion->wake_at = 0;
	companion->rest_end = 0;
}

void companion_note_start(struct vcpu *vcpu)
{
	if (companion_of(vcpu) != NULL) {
		work_add(vcpu, WORK(COMPANION));
	}
}

void companion_note_stop(struct vcpu *vcpu)
{
	if (!vcpu->visit.is_inside) {
		return;
	}
	vcpu->visit.is_inside = false;
	machine_abandon_companion(&vcpu->context, &companion_of(vcpu)->guest_space);
}
