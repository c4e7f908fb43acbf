/*
 * A depth-first search over choices, which runs the cores afresh for each execution. A core runs until one of
 * its loads chooses to wait for a store that has yet to be made, so each execution is met exactly once.
 */
#include "explorer/internal.h"
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define STACK_SIZE (128 * 1024)
#define MOST_CHOICES 1024
#define EXIT_FOUND 1
#define EXIT_BROKEN 2

enum phase phase;
unsigned this_core;

static const struct exploration *asked;
static _Alignas(16) uint8_t stacks[EXPLORED_CORES][STACK_SIZE];
static uintptr_t judges_stack;
static jmp_buf scheduler;
static ucontext_t creator;

static struct core {
	enum {
		READY,
		WAITING,
		SLEEPING,
		ENDED
	} state;
	const struct cell *cell;
	unsigned writes_offered;
	unsigned retries;
	bool is_covered;
	jmp_buf start, place;
	bool has_started;
} cores[EXPLORED_CORES];

static struct {
	unsigned taken, count;
} choices[MOST_CHOICES];
static unsigned made, recorded;
static bool is_abandoned, is_partial, has_learnt;

static struct doubt {
	const char *kind;
	uintptr_t first, second;
} doubt;

bool explorer_is_on(void)
{
	return phase != PHASE_OFF;
}

bool search_is_stack(const volatile void *address)
{
	return (uintptr_t)address - (uintptr_t)stacks < sizeof(stacks) ||
	       judges_stack - (uintptr_t)address < STACK_SIZE;
}

static _Noreturn void leave_core(void)
{
	_longjmp(scheduler, 1);
}

void search_abandon(void)
{
	is_abandoned = true;
	leave_core();
}

void search_note_lesson(void)
{
	has_learnt = true;
}

void search_give_up(const char *reason)
{
	fprintf(stderr, "the explorer cannot go on: %s\n", reason);
	exit(EXIT_BROKEN);
}

static void begin_report(void)
{
	if (has_learnt) /* it has not followed all that the cores share, so this may be no execution at all */
		search_abandon();
	phase = PHASE_OFF;
	model_print();
}

void search_fail(const char *kind, uintptr_t first, uintptr_t second)
{
	begin_report();
	printf("failed %s @%" PRIxPTR " @%" PRIxPTR "\n", kind, first, second);
	exit(EXIT_FOUND);
}

void search_doubt(const char *kind, uintptr_t first, uintptr_t second)
{
	doubt = (struct doubt){kind, first, second};
}

void explorer_fail(const char *file, int line, const char *what)
{
	if (phase == PHASE_OFF) {
		fprintf(stderr, "%s:%d: %s\n", file, line, what);
		search_give_up("a check failed before the search");
	}
	begin_report();
	printf("failed assertion %s:%d: %s\n", file, line, what);
	exit(EXIT_FOUND);
}

unsigned explorer_choose(unsigned count)
{
	if (count == 0)
		search_abandon();
	if (count == 1)
		return 0;
	if (made == MOST_CHOICES)
		search_give_up("an execution has too many choices");
	if (made == recorded) {
		choices[recorded].taken = 0;
		choices[recorded++].count = count;
	}
	if (choices[made].count != count)
		search_give_up("the same choices led to another execution");
	return choices[made++].taken;
}

static bool can_run(const struct core *core)
{
	return core->state == READY ||
	       (core->state != ENDED && core->cell != NULL && core->cell->count > core->writes_offered);
}

bool search_may_wait_for(unsigned writers)
{
	bool any_can_run = false, any_may_write = false;

	for (unsigned index = 0; index < EXPLORED_CORES; index++) {
		if (index != this_core) {
			any_can_run |= can_run(&cores[index]);
			any_may_write |= (writers >> index & 1) != 0 && cores[index].state != ENDED;
		}
	}
	return any_can_run && any_may_write;
}

void search_wait(const struct cell *cell, bool sleeps)
{
	struct core *core = &cores[this_core];

	core->state = sleeps ? SLEEPING : WAITING;
	core->cell = cell;
	core->writes_offered = cell != NULL ? cell->count : 0;
	if (_setjmp(core->place) == 0)
		leave_core();
}

void search_note_covered(bool covered)
{
	cores[this_core].is_covered = covered;
}

void explorer_end_core(void)
{
	memory_catch_up();
	cores[this_core].state = ENDED;
	leave_core();
}

/* The others go on, since what they store may be what this core is later found to wait for. */
void explorer_retry(void)
{
	if (cores[this_core].retries++ < asked->retries)
		return;
	if (cores[this_core].is_covered)
		search_abandon();
	is_partial = true;
	explorer_end_core();
}

static void core_main(void)
{
	if (_setjmp(cores[this_core].start) == 0)
		setcontext(&creator);
	asked->cores[this_core]();
	explorer_end_core();
}

/* After this, cores are entered by longjmp, which makes no system call. */
static void make_stack(unsigned index)
{
	ucontext_t context;

	getcontext(&context);
	context.uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_SIZE};
	makecontext(&context, core_main, 0);
	this_core = index;
	swapcontext(&creator, &context);
}

static void run_core(unsigned index)
{
	struct core *core = &cores[index];

	this_core = index;
	if (asked->enter != NULL)
		asked->enter(index);
	core->state = READY;
	if (_setjmp(scheduler) == 0) {
		bool resumes = core->has_started;

		core->has_started = true;
		phase = PHASE_CORES;
		_longjmp(resumes ? core->place : core->start, 1);
	}
	phase = PHASE_OFF;
	if (asked->leave != NULL)
		asked->leave(index);
}

static bool has_ended(const struct core *core)
{
	return core->state == ENDED ||
	       (core->state == SLEEPING && (core->cell == NULL || cell_last(core->cell)->value == 0));
}

static void judge(void)
{
	memory_settle();
	phase = PHASE_JUDGE;
	if (_setjmp(scheduler) == 0 && asked->judge != NULL)
		asked->judge();
	phase = PHASE_OFF;
}

/* Returns whether the choices make a whole execution. */
static bool execute(void)
{
	made = 0;
	is_abandoned = is_partial = has_learnt = false;
	model_begin();
	races_begin();
	if (asked->begin != NULL)
		asked->begin();
	for (unsigned index = 0; index < EXPLORED_CORES; index++) {
		cores[index].state = asked->cores[index] != NULL ? READY : ENDED;
		cores[index].retries = 0;
		cores[index].has_started = cores[index].is_covered = false;
	}
	for (unsigned index = 0; index < EXPLORED_CORES && !is_abandoned;) {
		if (can_run(&cores[index])) {
			run_core(index);
			index = 0;
		} else {
			index++;
		}
	}

	bool is_whole = !is_abandoned && !is_partial && !has_learnt;

	for (unsigned index = 0; index < EXPLORED_CORES; index++)
		is_whole &= has_ended(&cores[index]);
	if (is_whole)
		judge();
	memory_restore();
	return is_whole;
}

static bool choose_next(void)
{
	while (recorded > 0 && ++choices[recorded - 1].taken == choices[recorded - 1].count)
		recorded--;
	return recorded > 0;
}

void explore(const struct exploration *exploration)
{
	uint64_t executions = 0, tries = 0;

	asked = exploration;
	judges_stack = (uintptr_t)__builtin_frame_address(0);
	orders_read();
	for (unsigned index = 0; index < EXPLORED_CORES; index++)
		make_stack(index);
	do {
		executions += execute();
		tries++;
		if (has_learnt) {
			executions = recorded = 0;
			doubt.kind = NULL;
		}
	} while (has_learnt || choose_next());
	if (doubt.kind != NULL) {
		model_begin();
		search_fail(doubt.kind, doubt.first, doubt.second);
	}
	orders_report();
	printf("passed %" PRIu64 " %" PRIu64 "\n", executions, tries);
	exit(0);
}
