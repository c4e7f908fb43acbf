/* What stands in for throttle/ in a kernel without it. */
#ifndef THROTTLE_ABSENT_H
#define THROTTLE_ABSENT_H

static inline void throttle_init(struct vcpu *vcpu, uint64_t interval)
{
	(void)vcpu;
	(void)interval;
}

static inline void throttle_notify(struct vcpu *sender, struct vcpu *listener)
{
	(void)sender;
	(void)listener;
}

static inline void throttle_notify_message(struct vcpu *sender, struct vcpu *listener)
{
	(void)sender;
	(void)listener;
}

static inline void throttle_take_request(struct vcpu *listener)
{
	(void)listener;
}

static inline bool throttle_holds_any(const struct vcpu *listener)
{
	(void)listener;
	return false;
}

static inline bool throttle_admits(struct vcpu *listener)
{
	(void)listener;
	return false;
}

static inline bool throttle_take_message(struct vcpu *listener)
{
	(void)listener;
	return false;
}

#endif
