#include "listeners/listeners.h"
#include "object/vcpu.h"
#include "throttle/throttle.h"

OUT_OF_LINE void port_notify_listeners(struct vcpu *caller, struct config_table listeners)
{
	const struct config_listener *each = config_records(listeners);

	for (uint32_t index = 0; index < listeners.count; index++) {
		struct vcpu *listener = (void *)machine_mapped(each[index].vcpu);

		if (each[index].throttled != 0U) {
			throttle_notify_message(caller, listener);
		} else {
			vcpu_notify(caller, listener, REQUEST_MESSAGE);
		}
	}
}
