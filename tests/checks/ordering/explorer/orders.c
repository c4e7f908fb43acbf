/* Takes lines of `weaken SITE ORDER` and `tolerate RULE START END`. Tells which sites ran, and which rules
 * served. */
#include "explorer/internal.h"
#include <inttypes.h>
#include <stdio.h>

#define MOST_SITES 1024
#define MOST_RANGES 512
#define MOST_PAIRS 1024

static struct site {
	uint32_t number;
	enum order limit, written;
	bool has_run;
} sites[MOST_SITES];

static struct range {
	unsigned rule;
	uintptr_t start, end;
} ranges[MOST_RANGES];
static unsigned range_count;

static struct pair {
	uintptr_t first, second;
	unsigned rule;
} pairs[MOST_PAIRS];
static unsigned pair_count;

static struct site *find_site(uint32_t number)
{
	for (unsigned tries = 0; tries < MOST_SITES; tries++) {
		struct site *site = &sites[(number + tries) % MOST_SITES];

		if (site->number == 0)
			*site = (struct site){.number = number, .limit = SIGNAL};
		if (site->number == number)
			return site;
	}
	search_give_up("there are too many barriers");
}

void orders_read(void)
{
	for (char line[128]; fgets(line, sizeof(line), stdin) != NULL;) {
		struct range range;
		unsigned number, limit;

		if (sscanf(line, "weaken %u %u", &number, &limit) == 2)
			find_site(number)->limit = limit;
		else if (sscanf(line, "tolerate %u %" SCNxPTR " %" SCNxPTR, &range.rule, &range.start,
				&range.end) == 3 &&
			 range_count < MOST_RANGES)
			ranges[range_count++] = range;
		else
			search_give_up("an order is not understood");
	}
}

enum order orders_limit(uint32_t number, enum order written)
{
	if (number == 0)
		return written;

	struct site *site = find_site(number);

	if (written > site->written)
		site->written = written;
	site->has_run = true;
	return written < site->limit ? written : site->limit;
}

/* The address is one to return to, and so may be the function's end. */
static bool holds(const struct range *range, uintptr_t pc)
{
	return pc > range->start && pc <= range->end;
}

bool orders_tolerate(uintptr_t first, uintptr_t second)
{
	for (const struct pair *pair = pairs; pair < pairs + pair_count; pair++) {
		if (pair->first == first && pair->second == second)
			return true;
	}
	for (const struct range *one = ranges; one < ranges + range_count; one++) {
		for (const struct range *other = ranges; holds(one, first) && other < ranges + range_count;
		     other++) {
			if (other->rule == one->rule && holds(other, second)) {
				if (pair_count == MOST_PAIRS)
					search_give_up("there are too many races");
				pairs[pair_count++] = (struct pair){first, second, one->rule};
				return true;
			}
		}
	}
	return false;
}

void orders_report(void)
{
	for (const struct site *site = sites; site < sites + MOST_SITES; site++) {
		if (site->has_run)
			printf("ran %u %u\n", site->number, site->written);
	}
	for (const struct pair *pair = pairs; pair < pairs + pair_count; pair++)
		printf("tolerated %u @%" PRIxPTR " @%" PRIxPTR "\n", pair->rule, pair->first, pair->second);
}
