/*
 * Keeps other partitions' messages and rings from using up a listener's time. The listener takes them all
 * together, at most once in an interval. It comes back for those that it has deferred by its own alarm, so
 * nothing that happens to a sender can lose them.
 */
#ifndef THROTTLE_THROTTLE_H
#define THROTTLE_THROTTLE_H

#include "object/vcpu.h"
#include <profile.h>

#if !PROFILE_HAS_THROTTLE
#include "throttle/absent.h"
#else

void throttle_init(struct vcpu *vcpu, uint64_t interval);

/* For a sender that has marked what waits. It runs the same instructions whatever the listener does. */
void throttle_notify(struct vcpu *sender, struct vcpu *listener);
/* The same, and it marks a message. */
void throttle_notify_message(struct vcpu *sender, struct vcpu *listener);

static inline void throttle_take_request(struct vcpu *listener)
{
	(void)vcpu_take_request(listener, REQUEST_THROTTLED);
}

static inline bool throttle_holds_any(const struct vcpu *listener)
{
	return LOAD_ACQUIRE(&listener->throttle.knows) != 0U;
}

/* Whether something waits and may be taken now. If it is too soon, sets the alarm. */
bool throttle_admits(struct vcpu *listener);
/* Once that has said yes: whether a message is among it. */
bool throttle_take_message(struct vcpu *listener);

#endif

#endif
