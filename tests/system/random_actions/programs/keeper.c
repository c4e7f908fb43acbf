/* Has a slot in every plan. It goes through the plans, which revives the players, and ends the run. */
#include "calls.h"

#define FRAMES_IN_A_PLAN 12

int main(void)
{
	static const char *const plans[] = {"nominal", "backup", "nominal", "safe"};
	uint64_t frames = 0;

	while (READ_REGISTER(cntpct_el0) < TICKS) {
		next_slot();
		if (++frames % FRAMES_IN_A_PLAN == 0)
			switch_plan(plans[frames / FRAMES_IN_A_PLAN % 4]);
	}
	return halt_system(0);
}
