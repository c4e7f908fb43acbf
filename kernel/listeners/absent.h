/* What stands in for listeners/ in a kernel without it. */
#ifndef LISTENERS_ABSENT_H
#define LISTENERS_ABSENT_H

#define LISTENER_COUNT(buffer) ((void)(buffer), 0U)

static inline void port_notify_listeners(struct vcpu *caller, struct config_table listeners)
{
	(void)caller;
	(void)listeners;
}

static inline bool listeners_tell_more(struct vcpu *caller)
{
	(void)caller;
	return false;
}

static inline bool listener_take_message(struct vcpu *listener)
{
	(void)listener;
	return false;
}

#endif
