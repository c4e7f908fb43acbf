/*
 * Runs one litmus test: `litmus CORE... OUTCOME`, as in `litmus "Wx1 Wy1" "Ry Rx" "1 0"`. It fails if the
 * outcome can be.
 *
 * `W` stores and `R` loads, relaxed; `L` is STLR, `A` is LDAR and `Q` is LDAPR; `w` and `r` are plain; `C`
 * swaps 0 for its value, and `P` and `D` write and read the device. x and y are bytes of the word `m`, and z
 * lies apart. An outcome has the loads' values in order, and then the last values of x and y, as far as it
 * goes.
 */
#include "explorer/explorer.h"
#include <stdlib.h>
#include <string.h>

#define MOST_LOADS 4

static char **programs;
static const char *outcome;
static _Alignas(8) uint8_t memory[16];
static struct {
	uint64_t count, values[MOST_LOADS];
} loaded[EXPLORED_CORES];

static enum order order_of(char letter)
{
	return strchr("LA", letter)   ? SEQUENTIAL
	       : letter == 'Q'        ? ONE_WAY
	       : strchr("PD", letter) ? DEVICE
				      : RELAXED;
}

static void access_memory(unsigned core, const char *step)
{
	uint8_t *place = &memory[step[1] == 'y' ? 1 : step[1] == 'z' ? 8 : 0];
	unsigned size = step[1] == 'm' ? 2 : 1;
	uint64_t value = 0;

	if (step[0] == 'w') {
		*place = (uint8_t)atoi(step + 2);
		return;
	}
	if (strchr("WLP", step[0])) {
		explorer_store(0, place, size, (uint64_t)atoi(step + 2), order_of(step[0]));
		return;
	}
	if (step[0] == 'C')
		explorer_compare_and_swap(0, place, size, &value, (uint64_t)atoi(step + 2), RELAXED, RELAXED);
	else
		value = step[0] == 'r' ? *place : explorer_load(0, place, size, order_of(step[0]));
	loaded[core].values[loaded[core].count++] = value;
}

static void run(unsigned core)
{
	for (const char *step = programs[core]; *step != '\0'; step += strspn(step, " ")) {
		if (strncmp(step, "dmb.", 4) == 0)
			explorer_fence(0, step[4] == 'l'   ? FENCE_LOADS
					  : step[5] == 't' ? FENCE_STORES
							   : FENCE_FULL);
		else
			access_memory(core, step);
		step += strcspn(step, " ");
	}
}

#define CORE(number)                    \
	static void core_##number(void) \
	{                               \
		run(number);            \
	}
CORE(0)
CORE(1)
CORE(2)
CORE(3)

static bool matches(char **rest, uint64_t value)
{
	return **rest == '\0' || strtoull(*rest, rest, 0) == value;
}

static void judge(void)
{
	char *rest = (char *)outcome;
	bool same = true;

	for (unsigned core = 0; core < EXPLORED_CORES; core++) {
		for (unsigned index = 0; index < loaded[core].count; index++)
			same &= matches(&rest, loaded[core].values[index]);
	}
	if (same && matches(&rest, memory[0]) && matches(&rest, memory[1]))
		explorer_fail(__FILE__, __LINE__, "the outcome");
}

int main(int count, char **arguments)
{
	struct exploration exploration = {.cores = {core_0, core_1, core_2, core_3}, .judge = judge};

	programs = arguments + 1;
	outcome = arguments[count - 1];
	for (int unused = count - 2; unused < EXPLORED_CORES; unused++)
		exploration.cores[unused] = NULL;
	explore(&exploration);
}
