#include "throttle/throttle.h"
#include "object/vcpu.h"

void throttle_init(struct vcpu *vcpu, uint64_t interval)
{
	vcpu->throttle.interval = interval;
}

/*
 * We mark what waits and then read `knows`; the listener clears `knows` and then reads the marks. So it sees
 * the mark, or we ask again. A store that is not wanted goes to a byte that nobody reads, not round a branch.
 */
void throttle_notify(struct vcpu *sender, struct vcpu *listener)
{
	bool is_news = LOAD_ACQUIRE(&listener->throttle.knows) == 0U;
	uint8_t *const knows[] = {&sender->throttle.unread, &listener->throttle.knows};
	uint8_t *const request[] = {&sender->throttle.unread, &listener->requests.each[REQUEST_THROTTLED]};

	STORE_RELEASE(knows[is_news], 1);
	STORE_RELEASE(request[is_news], 1);
	vcpu_alert(sender, listener, is_news);
}

void throttle_notify_message(struct vcpu *sender, struct vcpu *listener)
{
	STORE_RELEASE(&listener->throttle.message, 1);
	throttle_notify(sender, listener);
}

bool throttle_take_message(struct vcpu *listener)
{
	if (LOAD_ACQUIRE(&listener->throttle.message) == 0U) {
		return false;
	}
	STORE_RELEASE(&listener->throttle.message, 0);
	return true;
}

bool throttle_admits(struct vcpu *listener)
{
	struct throttle *throttle = &listener->throttle;

	if (!throttle_holds_any(listener)) {
		return false;
	}

	uint64_t now = machine_counter();

	if (now < throttle->next_allowed) {
		vcpu_set_alarm(listener, ALARM_THROTTLE, throttle->next_allowed);
		return false;
	}
	throttle->next_allowed = now + throttle->interval;
	STORE_RELEASE(&throttle->knows, 0);
	return true;
}
