#include "health/rule.h"
#include <base.h>
#include <config_layout.h>

struct config_response health_rule_apply(const struct config_health_rule *rule, uint64_t *taken,
					 uint64_t *history, uint64_t now)
{
	if (rule->limit == 0U) {
		return rule->first;
	}

	bool used_up = *taken >= rule->limit;

	if (rule->within_ticks != 0U) {
		uint64_t *oldest = &history[*taken % rule->limit];

		used_up = used_up && ((now - *oldest) < rule->within_ticks);
		if (!used_up) {
			*oldest = now;
		}
	}
	if (used_up) {
		return rule->then;
	}
	++*taken;
	return rule->first;
}
