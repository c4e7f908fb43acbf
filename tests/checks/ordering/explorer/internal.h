/* What the explorer's files share. */
#ifndef EXPLORER_INTERNAL_H
#define EXPLORER_INTERNAL_H

#include "explorer/explorer.h"

#define MOST_EVENTS 384
#define MOST_WRITES 96
#define WORD 8

struct events {
	uint64_t bits[MOST_EVENTS / 64];
};

/* For each core, how much of what it has done is known to have happened. */
struct clock {
	uint16_t of[EXPLORED_CORES];
};

struct write {
	int event; /* negative for the value that a cell begins with */
	unsigned core;
	uint64_t value;
	bool is_swap; /* nothing may come between it and the write before it */
	struct events readers;
	struct events overtaken; /* loads that led to it, and that it might have come before */
	struct clock released;
};

/* Bytes that cores use together, and that no access splits. */
struct cell {
	uint8_t *bytes;
	unsigned size;
	unsigned writers; /* the cores that write it in some execution */
	unsigned count;
	struct write writes[MOST_WRITES]; /* as they were made */
	uint8_t order[MOST_WRITES];       /* as they take effect */
	uint8_t seen[EXPLORED_CORES];     /* the latest that each core has read or made */
};

/* The cells of one access, from the lowest address. */
struct cells {
	unsigned count;
	struct cell *each[WORD];
};

/* ---- search.c: which execution this is, and which core runs ---- */

extern enum phase {
	PHASE_OFF,
	PHASE_CORES,
	PHASE_JUDGE
} phase;
extern unsigned this_core;

bool search_is_stack(const volatile void *address);
/* Whether another core could go on if this one waited, and one of those cores has not ended. */
bool search_may_wait_for(unsigned cores);
/* Until the cell has one more write. A sleeper may stay so for ever, and its cell may be NULL. */
void search_wait(const struct cell *cell, bool sleeps);
/* Says whether another execution waits for a later value, in place of this core's last access. */
void search_note_covered(bool covered);
/* Goes on with the next execution. */
_Noreturn void search_abandon(void);
/* Something new is known of what cores share, so the search begins again after this execution. */
void search_note_lesson(void);
_Noreturn void search_fail(const char *kind, uintptr_t first, uintptr_t second);
/* A failure that is told only if the search finds no other. */
void search_doubt(const char *kind, uintptr_t first, uintptr_t second);
_Noreturn void search_give_up(const char *reason);

/* ---- model.c: which values a load may return ---- */

void model_begin(void);
/* With no cells, an access only orders others. */
void model_load(const struct cells *cells, enum order order, uintptr_t pc);
void model_store(const struct cells *cells, enum order order, bool is_swap, uintptr_t pc);
/* Takes the last store's value from memory. */
void model_take_value(void);
void model_await(struct cell *cell, uintptr_t pc);
void model_fence(enum fence fence);
void model_print(void);

static inline const struct write *cell_last(const struct cell *cell)
{
	return &cell->writes[cell->order[cell->count - 1]];
}

/* ---- races.c: which accesses are ordered as C sees it ---- */

struct access {
	uintptr_t pc;
	uint8_t bytes; /* a set, in its word */
	bool is_write;
	bool is_atomic;
	bool is_mutant; /* it was atomic, and has been weakened to a plain one */
};

void races_begin(void);
unsigned races_time(void);
/* Whether what that core did at that time happens before this core's next access. */
bool races_has_happened(unsigned core, unsigned time);
void races_acquire(struct clock released, enum order order);
struct clock races_release(enum order order);
void races_join(struct clock *clock, struct clock other);
void races_fence(enum fence fence);
/* Adds it to a word's history. Fails on a race that is not listed, and returns the bytes of those that are.
 */
uint8_t races_check(unsigned *history, struct access access);

/* ---- memory.c: which bytes cores share ---- */

/* Completes the last plain store. */
void memory_catch_up(void);
/* Leaves each cell's last value in memory. */
void memory_settle(void);
void memory_restore(void);

/* ---- orders.c: what running.py has asked for, and is told ---- */

void orders_read(void);
/* The strongest order that the site is to keep. */
enum order orders_limit(uint32_t site, enum order written);
bool orders_tolerate(uintptr_t first, uintptr_t second);
void orders_report(void);

#endif
