/*
 * Armv8-A's axiomatic model, less its dependencies. Each access to a cell is an event. A core meets a cell's
 * writes in their one order, nothing splits a swap, and "ordered before" has no cycle. That relation holds:
 *
 * - a write, before the next write of its cell, and before another core's load of it;
 * - a load, before the write that replaces the one that it read;
 * - two events of one core that a barrier keeps in order.
 */
#include "explorer/internal.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PARTS (MOST_EVENTS / 64)

static struct event {
	struct events before; /* transitively */
	unsigned core, time;
	uintptr_t pc;
	bool is_write;
	const struct cell *cell; /* its first, for the report */
	unsigned write;
} events[MOST_EVENTS];
static unsigned event_count;

/* What a core's later accesses must follow. */
static struct past {
	struct events loads, stores;
	struct events device;            /* its accesses to the device, posted writes too */
	struct events before_all;        /* by an acquire or a fence */
	struct events before_stores;     /* by a fence */
	struct events before_sequential; /* by STLR */
	struct events overtaken;         /* as in the writes that it has read */
} pasts[EXPLORED_CORES];

static struct cells last_stored;

static void add(struct events *set, int event)
{
	if (event >= 0)
		set->bits[event / 64] |= UINT64_C(1) << event % 64;
}

static void unite(struct events *set, const struct events *other)
{
	for (unsigned part = 0; part < PARTS; part++)
		set->bits[part] |= other->bits[part];
}

static int first_in_both(const struct events *set, const struct events *other)
{
	for (unsigned part = 0; part < PARTS; part++) {
		if ((set->bits[part] & other->bits[part]) != 0)
			return (int)(64 * part) + __builtin_ctzll(set->bits[part] & other->bits[part]);
	}
	return -1;
}

/* From the latest, which has most of the others before it. */
static void add_with_all_before(struct events *closed, const struct events *more)
{
	for (unsigned part = PARTS; part-- > 0;) {
		for (uint64_t left; (left = more->bits[part] & ~closed->bits[part]) != 0;) {
			int event = (int)(64 * part) + 63 - __builtin_clzll(left);

			add(closed, event);
			unite(closed, &events[event].before);
		}
	}
}

/* Where a new event would stand. */
struct place {
	struct events before, after;
};

static bool is_possible(const struct place *place)
{
	return first_in_both(&place->before, &place->after) < 0;
}

static void put_after(struct place *place, int event)
{
	add(&place->before, event);
	if (event >= 0)
		unite(&place->before, &events[event].before);
}

static int add_event(const struct place *place, struct event event)
{
	int number = (int)event_count;
	struct events with_it = place->before;

	if (event_count == MOST_EVENTS)
		search_give_up("an execution has too many events");
	add(&with_it, number);
	for (unsigned other = 0; other < event_count; other++) {
		if ((place->after.bits[other / 64] >> other % 64 & 1) != 0 ||
		    first_in_both(&events[other].before, &place->after) >= 0)
			unite(&events[other].before, &with_it);
	}
	event.before = place->before;
	event.core = this_core;
	event.time = races_time();
	events[event_count++] = event;
	return number;
}

static struct place place_by_barriers(enum order order, bool is_write)
{
	const struct past *past = &pasts[this_core];
	struct events earlier = past->before_all;
	struct place place = {0};

	if (is_write)
		unite(&earlier, &past->before_stores);
	if (is_write && (order == ONE_WAY || order == SEQUENTIAL)) {
		unite(&earlier, &past->loads);
		unite(&earlier, &past->stores);
	}
	if (!is_write && order == SEQUENTIAL)
		unite(&earlier, &past->before_sequential);
	if (order == DEVICE)
		unite(&earlier, &past->device);
	add_with_all_before(&place.before, &earlier);
	return place;
}

static unsigned rank_of(const struct cell *cell, unsigned write)
{
	return (unsigned)((const uint8_t *)memchr(cell->order, (int)write, cell->count) - cell->order);
}

static void place_load(struct place *place, const struct cell *cell, unsigned write)
{
	unsigned next = rank_of(cell, write) + 1;

	if (cell->writes[write].core != this_core) /* its own it may read before any other core can */
		put_after(place, cell->writes[write].event);
	if (next < cell->count)
		add(&place->after, cell->writes[cell->order[next]].event);
}

/* For one cell of a load, once the sources of those below it are chosen. */
static unsigned choose_source(const struct cells *cells, const unsigned *sources, unsigned index,
			      enum order order, bool sleeps)
{
	const struct cell *cell = cells->each[index];

	for (unsigned offered = 0;; search_wait(cell, sleeps)) {
		struct place so_far = place_by_barriers(order, false);
		unsigned options[MOST_WRITES], count = 0;

		for (unsigned lower = 0; lower < index; lower++)
			place_load(&so_far, cells->each[lower], sources[lower]);
		for (unsigned rank = rank_of(cell, cell->seen[this_core]); rank < cell->count; rank++) {
			struct place place = so_far;
			unsigned write = cell->order[rank];

			place_load(&place, cell, write);
			if (write >= offered && is_possible(&place) &&
			    (!sleeps || cell->writes[write].value != 0))
				options[count++] = write;
		}

		bool may_wait = search_may_wait_for(cell->writers) || (sleeps && cell_last(cell)->value == 0);
		unsigned choice = explorer_choose(count + may_wait);

		search_note_covered(may_wait && cells->count == 1);
		if (choice < count)
			return options[choice];
		offered = cell->count;
	}
}

static int add_load(const struct cells *cells, enum order order, bool sleeps, uintptr_t pc)
{
	unsigned sources[WORD];

	for (unsigned index = 0; index < cells->count; index++)
		sources[index] = choose_source(cells, sources, index, order, sleeps);

	struct place place = place_by_barriers(order, false);

	for (unsigned index = 0; index < cells->count; index++)
		place_load(&place, cells->each[index], sources[index]);

	int event = add_event(&place, (struct event){.pc = pc, .cell = cells->each[0], .write = sources[0]});

	for (unsigned index = 0; index < cells->count; index++) {
		struct cell *cell = cells->each[index];
		struct write *source = &cell->writes[sources[index]];

		cell->seen[this_core] = (uint8_t)sources[index];
		add(&source->readers, event);
		unite(&pasts[this_core].overtaken, &source->overtaken);
		races_acquire(source->released, order);
		memcpy(cell->bytes, &source->value, cell->size);
	}
	return event;
}

static void note_load(int event, enum order order)
{
	struct past *past = &pasts[this_core];

	add(&past->loads, event);
	if (order == ONE_WAY || order == SEQUENTIAL)
		add(&past->before_all, event);
	if (order == SEQUENTIAL)
		unite(&past->before_all, &past->before_sequential);
	if (order == DEVICE) {
		add(&past->device, event);
		unite(&past->loads, &past->device);
	}
}

void model_load(const struct cells *cells, enum order order, uintptr_t pc)
{
	note_load(cells->count != 0 ? add_load(cells, order, false, pc) : -1, order);
}

void model_await(struct cell *cell, uintptr_t pc)
{
	note_load(add_load(&(struct cells){1, {cell}}, ONE_WAY, true, pc), ONE_WAY);
}

static void place_store(struct place *place, const struct cell *cell, unsigned rank)
{
	const struct write *previous = &cell->writes[cell->order[rank - 1]];

	put_after(place, previous->event);
	add_with_all_before(&place->before, &previous->readers);
	if (rank < cell->count)
		add(&place->after, cell->writes[cell->order[rank]].event);
}

static unsigned choose_rank(const struct place *so_far, const struct cell *cell, bool is_swap)
{
	unsigned first = rank_of(cell, cell->seen[this_core]) + 1;
	unsigned options[MOST_WRITES], count = 0;

	for (unsigned rank = is_swap ? first : cell->count; rank >= first; rank--) {
		struct place place = *so_far;

		place_store(&place, cell, rank);
		if (is_possible(&place) && (rank == cell->count || !cell->writes[cell->order[rank]].is_swap))
			options[count++] = rank;
	}
	return options[explorer_choose(count)];
}

/*
 * The search never lets a load read a store that came of that load's own later stores. Armv8-A does, where
 * nothing orders them. So wherever this could happen, the search cannot vouch for the code.
 */
static void look_for_load_buffering(const struct cell *cell, uintptr_t pc)
{
	for (unsigned write = 0; write < cell->count; write++) {
		struct events left = cell->writes[write].readers;

		for (int load; (load = first_in_both(&left, &pasts[this_core].overtaken)) >= 0;) {
			if (!races_has_happened(events[load].core, events[load].time))
				search_doubt("load-buffering", events[load].pc, pc);
			left.bits[load / 64] &= ~(UINT64_C(1) << load % 64);
		}
	}
}

static int add_store(const struct cells *cells, enum order order, bool is_swap, uintptr_t pc)
{
	const struct past *past = &pasts[this_core];
	struct place place = place_by_barriers(order, true);
	struct write write = {.core = this_core, .is_swap = is_swap, .released = races_release(order)};
	unsigned ranks[WORD];

	for (unsigned index = 0; index < cells->count; index++) {
		ranks[index] = choose_rank(&place, cells->each[index], is_swap);
		place_store(&place, cells->each[index], ranks[index]);
	}
	write.event = add_event(&place, (struct event){.pc = pc,
						       .is_write = true,
						       .cell = cells->each[0],
						       .write = cells->each[0]->count});
	for (unsigned part = 0; part < PARTS; part++)
		write.overtaken.bits[part] = past->loads.bits[part] & ~place.before.bits[part];
	unite(&write.overtaken, &past->overtaken);
	for (unsigned index = 0; index < cells->count; index++) {
		struct cell *cell = cells->each[index];
		unsigned rank = ranks[index];

		if (cell->count == MOST_WRITES)
			search_give_up("a cell has too many writes");
		look_for_load_buffering(cell, pc);
		if (is_swap)
			races_join(&write.released, cell->writes[cell->order[rank - 1]].released);
		memmove(&cell->order[rank + 1], &cell->order[rank], cell->count - rank);
		cell->order[rank] = cell->seen[this_core] = (uint8_t)cell->count;
		cell->writes[cell->count++] = write;
	}
	search_note_covered(false);
	last_stored = *cells;
	return write.event;
}

void model_store(const struct cells *cells, enum order order, bool is_swap, uintptr_t pc)
{
	struct past *past = &pasts[this_core];
	int event = cells->count != 0 ? add_store(cells, order, is_swap, pc) : -1;

	if (order != SIGNAL)
		add(order == DEVICE ? &past->device : &past->stores, event);
	if (order == SEQUENTIAL) {
		unite(&past->before_sequential, &past->loads);
		unite(&past->before_sequential, &past->stores);
	}
}

void model_take_value(void)
{
	for (unsigned index = 0; index < last_stored.count; index++) {
		struct cell *cell = last_stored.each[index];

		memcpy(&cell->writes[cell->count - 1].value, cell->bytes, cell->size);
	}
	last_stored.count = 0;
}

void model_fence(enum fence fence)
{
	struct past *past = &pasts[this_core];
	struct events *later =
		fence == FENCE_LOADS || fence == FENCE_FULL ? &past->before_all : &past->before_stores;

	if (fence != FENCE_STORES)
		unite(later, &past->loads);
	if (fence != FENCE_LOADS)
		unite(later, &past->stores);
	races_fence(fence);
}

void model_begin(void)
{
	event_count = last_stored.count = 0;
	memset(pasts, 0, sizeof(pasts));
}

void model_print(void)
{
	for (unsigned number = 0; number < event_count; number++) {
		const struct event *event = &events[number];
		const struct write *write = &event->cell->writes[event->write];

		printf("event %u: core %u %s %#" PRIx64, number, event->core,
		       event->is_write ? "stores" : "loads", write->value);
		if (event->is_write)
			printf(" as write %u of its cell", rank_of(event->cell, event->write));
		else if (write->event >= 0)
			printf(" from event %d", write->event);
		printf(" @%" PRIxPTR "\n", event->pc);
	}
}
