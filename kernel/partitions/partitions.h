/* The life of partitions and their vCPUs, from the first load to the system's end. */
#ifndef PARTITIONS_PARTITIONS_H
#define PARTITIONS_PARTITIONS_H

#include "health/health.h"
#include "object/core.h"
#include "object/partition.h"

/* ---- These act on the caller's own partition, with its lock held. ---- */

void partition_halt(struct vcpu *caller);
/* Halts one whose program has come to its end. */
void partition_run_out(struct vcpu *caller);
void partition_restart(struct vcpu *caller, enum part_start_reason reason);
void partition_enter_plan(struct vcpu *caller);
/* Once it has no stragglers. */
void partition_finish_restart(struct vcpu *first);
/* The health monitor's. */
void partition_take_action(struct vcpu *vcpu);
/* Readies vCPU 0 for its entry point, and the devices for their first use. */
void partition_reset(struct partition *partition);

/* Whether it has time in the plan, and is or will be there to use it. */
bool partition_is_alive(const struct partition *partition, unsigned plan);

/* ---- A vCPU. The first two need it loaded, and its partition's lock. ---- */

void vcpu_collect(struct vcpu *vcpu);
void vcpu_start(struct vcpu *vcpu);
void vcpu_begin_slot(struct vcpu *vcpu);

/* ---- Its partition's RAM ---- */

/* Takes WORK(LOAD) or WORK(CLEAN). */
void loader_begin(struct vcpu *vcpu, uint32_t item);

/* Clears RAM and copies the pristine image into it. A damaged one raises an event in place of the start. */
enum outcome loader_load_step(struct vcpu *vcpu);
/* Before the first frame there is no slot to keep to. Returns whether the image was whole. */
bool loader_load_at_once(struct vcpu *vcpu);

enum outcome loader_clean_step(struct vcpu *vcpu);

/* ---- The context switch: what all schedulers have in common ---- */

/* Ends the current vCPU's time, if there is one. Its registers stay in the core, and it stays
 * `current` until the caller puts another there, or NULL. */
void context_leave(struct core *core, uint64_t tick);

/* For a vCPU whose time will begin at that tick. It may move the vCPU's alarm, and give it work. */
void context_catch_up(const struct core *core, struct vcpu *vcpu, uint64_t tick);
void context_load(struct core *core, struct vcpu *vcpu);
/* From here on it hears of requests, so the caller must look at those next. */
void context_enter(struct core *core, struct vcpu *vcpu, uint64_t tick);

/* ---- The system's ends ---- */

/* Makes the status STATUS_FAILED, unless a partition names one. */
void system_note_failure(void);
/* Sends every finished line, prints the status and powers off. */
_Noreturn void system_halt(unsigned status);
/* The same, when nothing is left to run. */
_Noreturn void system_finish(void);
/* The same, but it resets the board, and leaves the health logs for the next boot. */
_Noreturn void system_reset(struct reset_cause cause);
/* For an exception in the kernel itself. It takes the description's onFailure. */
_Noreturn void system_fail(uint64_t syndrome, uint64_t pc, uint64_t address);

#endif
