/* The health monitor: an event is logged and written to the console, and then its action is taken. */
#ifndef HEALTH_HEALTH_H
#define HEALTH_HEALTH_H

#include "health/log.h"
#include "health/persistent.h"
#include "object/guest_copy.h"
#include "object/vcpu.h"

/* The vCPU runs no further until the event has been reported and acted on. */
void health_raise(struct vcpu *vcpu, const struct fault *fault);
void health_raise_from_outside(struct vcpu *vcpu, enum part_event event);

void health_raise_damaged_image(struct vcpu *vcpu);

/* For an SError, which a later step raises. From now on no core ends the system for want of work. */
static inline void health_note_error(struct vcpu *vcpu)
{
	STORE_RELEASE(&vcpu->report.unhandled, true);
	work_add(vcpu, WORK(REPORT_ERROR));
}

/* The two calls by which a partition raises an event on itself. */
int64_t health_raise_error(struct vcpu *vcpu, uint32_t code, struct guest_address message, uint64_t pc);
int64_t health_raise_caught(struct vcpu *vcpu, uint64_t kind, uint64_t pc, uint64_t address);

/* For a partition that ends in failure. Each is an application error. */
void health_raise_exit(struct vcpu *vcpu, uint32_t status, uint64_t pc);
void health_raise_panic(struct vcpu *vcpu);
void health_raise_for_companion(struct vcpu *vcpu, uint64_t pc);

/* The steps of WORK_DECIDE and WORK_REPORT, with the partition's lock held. */
void health_decide(struct vcpu *vcpu);
enum outcome health_report_step(struct vcpu *vcpu);

/* ---- For whoever takes the action ---- */

static inline const struct health_report *health_report_of(const struct vcpu *vcpu)
{
	return &vcpu->report;
}

static inline struct config_response health_response(const struct vcpu *vcpu)
{
	return vcpu->report.response;
}

static inline bool health_lets_it_go_on(const struct vcpu *vcpu)
{
	return (vcpu->report.response.action == CONFIG_ACTION_IGNORE) ||
	       (vcpu->report.response.action == CONFIG_ACTION_PROPAGATE);
}

static inline enum part_event health_event(const struct vcpu *vcpu)
{
	return vcpu->report.fault.event;
}

/* Whether the vCPU has been stopped since the event, so that the code at fault no longer runs. */
static inline bool health_is_outlived(const struct vcpu *vcpu)
{
	return vcpu->report.stopped_since;
}

void health_propagate(struct vcpu *vcpu);
void health_note_handled(struct vcpu *vcpu);
void health_note_stop(struct vcpu *vcpu);
/* Other cores may ask this. */
bool health_has_unhandled_event(const struct vcpu *vcpu);

/* With a space in front. */
const char *health_event_name(enum part_event event);

#endif
