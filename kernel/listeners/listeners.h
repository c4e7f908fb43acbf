/* The readers of a port's buffer that each message interrupts. */
#ifndef LISTENERS_LISTENERS_H
#define LISTENERS_LISTENERS_H

#include "object/vcpu.h"
#include <profile.h>

#if !PROFILE_HAS_LISTENERS
#include "listeners/absent.h"
#else

#define LISTENER_COUNT(buffer) ((buffer)->listeners.count)

/* Raises PART_INTID_MESSAGE in each vCPU of a table of config_listener. It may leave some to WORK_PUBLISH. */
void port_notify_listeners(struct vcpu *caller, struct config_table listeners);
/* For that work. Returns false if there were none: only a queue has several, and it has one buffer. */
bool listeners_tell_more(struct vcpu *caller);

/* For the listener. Whether it has been told of a message, throttled ones apart, since it last asked. */
static inline bool listener_take_message(struct vcpu *listener)
{
	return vcpu_take_request(listener, REQUEST_MESSAGE);
}

#endif

#endif
