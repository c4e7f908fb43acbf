/*
 * The tester's side of the timing. It takes one sample in a slot: it chills the core, and then makes the
 * kernel work.
 *
 * A call is timed from here. A step cannot be, as the kernel takes many without coming back. So the work
 * begins shortly before the slot's edge, and the judge sees by how much its own slot is late: the rest of a
 * step, and the switch. The lead differs from round to round, so that the edge falls just after the start of
 * each step in turn.
 */
#include "tester.h"

#define GOLDEN_SECTION 40503 /* in 65,536ths. Its multiples spread evenly, however many there are. */
#define FRACTION_BITS 16
#define ROUNDS_FOR_A_HEALTH_LINE 8
#define QUIET_MS_FOR_EACH_CORE 20
#define WARM_CALLS 8

static void record(struct timing *timing, uint64_t ticks)
{
	struct samples *samples = &timing->samples[timing->path];

	if (samples->count++ == 0 || ticks < samples->least)
		samples->least = ticks;
	if (ticks > samples->most)
		samples->most = ticks;
}

static void advance(struct timing *timing)
{
	timing->progress++;
	timing->path++;
	if (timing->path == PATH_HEALTH && timing->round % ROUNDS_FOR_A_HEALTH_LINE != 0)
		timing->path++;
	if (timing->path == PATH_COUNT) {
		timing->path = 0;
		timing->round++;
	}
}

/* How long before the edge the work begins. */
static uint64_t lead_of(const struct timing *timing)
{
	uint64_t fraction = (uint16_t)((timing->round + 1) * GOLDEN_SECTION);
	uint64_t span = timing->spans[timing->path];

	/* Within the tail the kernel puts a trap off, and that path counts towards the switch. */
	if (timing->path < PATH_CONSOLE)
		return TAIL_TICKS * fraction >> FRACTION_BITS;
	/* The first time, it is a rehearsal that finds how long the work takes. */
	if (span == 0)
		return timing->slot_length / 4;
	/* Squared, as the first steps are the coldest. */
	return TAIL_TICKS + (span * fraction * fraction >> 2 * FRACTION_BITS);
}

/* It reads the counter seldom at first, as that is slow in an emulator. */
static void spin_until(uint64_t tick, uint64_t closely_for)
{
	while (reading() + closely_for < tick)
		__asm__ volatile(".rept 32; nop; .endr");
	while (reading() < tick)
		;
}

static void finish_work(struct timing *timing)
{
	bool is_rehearsal = timing->path >= PATH_CONSOLE && timing->spans[timing->path] == 0;
	uint64_t took = counter() - timing->began + 1;

	if (is_rehearsal)
		timing->spans[timing->path] = took < timing->slot_length / 4 ? took : timing->slot_length / 4;
	if (timing->path == PATH_CONSOLE || timing->path == PATH_HEALTH)
		timing->quiet_from = counter() + ticks_of_ms((uint64_t)QUIET_MS_FOR_EACH_CORE * CORES);
	/* That tick is in the judge's time, so this ends in our next slot. */
	spin_until(timing->edge + timing->slot_length / 8, 0);
	if (timing->resumed != 0) {
		record(timing, timing->resumed - timing->edge);
		if (!is_rehearsal)
			advance(timing);
	}
	timing->edge = 0;
}

static void time_one_call(struct timing *timing, uint64_t edge)
{
	uint64_t ticks = work_time(timing->path);

	if (counter() >= edge || (timing->path == PATH_ENTRY && !time_prices(timing, edge)))
		return;
	record(timing, ticks);
	/* The tool takes the quickest entry off the paths that include a defence. */
	for (unsigned call = 0; timing->path == PATH_ENTRY && call < WARM_CALLS; call++) {
		struct samples *samples = &timing->samples[PATH_ENTRY];

		ticks = work_time(PATH_ENTRY);
		samples->least = ticks < samples->least ? ticks : samples->least;
	}
	advance(timing);
}

static void take_sample(struct timing *timing, uint8_t *area)
{
	struct part_time_status status = time_status();

	if (status.now - status.slot_start > (status.slot_end - status.slot_start) / 8) {
		part_wait_next_slot();
		status = time_status();
	}
	/* The console's alarm would warm the kernel, and its steps would count as a switch's. */
	if (status.plan == 0 || (timing->path < PATH_CONSOLE && status.now < timing->quiet_from)) {
		part_wait_next_slot();
		return;
	}
	timing->slot_length = status.slot_end - status.slot_start;
	work_prepare(timing->path);
	chill(area);
	if (counter() > status.slot_end - timing->slot_length * 5 / 16) {
		timing->cramped_plan = status.plan;
		timing->progress++;
	} else if (timing->path == PATH_ENTRY || timing->path == PATH_PIECE) {
		time_one_call(timing, status.slot_end);
	} else {
		timing->resumed = 0;
		timing->edge = status.slot_end;
		timing->began = status.slot_end - lead_of(timing);
		spin_until(timing->began, timing->slot_length / 16);
		work_do(timing->path);
		finish_work(timing);
	}
}

void time_paths(void)
{
	struct timing *timing = &own_post->timing;
	uint8_t *area = sweep_area(own_core);

	if (own_post->is_restarting) {
		own_post->is_restarting = false;
		finish_work(timing);
	}
	while (timing->round < ROUNDS && own_post->failure[0] == '\0')
		take_sample(timing, area);
}
