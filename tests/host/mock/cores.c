/*
 * Several cores on one thread, so that every run repeats. Each has a stack of its own, and keeps the thread
 * until it lets time pass. Core 0 is the caller of guest_boot.
 */
#include "mock/mock.h"
#include <ucontext.h>

#define STACK_SIZE (256 * 1024)

/* Absent from a build without the sanitizer. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **saved, const void *bottom, size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *saved, const void **bottom, size_t *size);
__attribute__((weak)) void __asan_unpoison_memory_region(void const volatile *bytes, size_t size);

static struct fiber {
	ucontext_t context;
	const void *bottom;
	size_t size;
} fibers[CONFIG_MAX_CORES];
static _Alignas(16) uint8_t stacks[CONFIG_MAX_CORES][STACK_SIZE];
static unsigned previous;

static void arrive(void *saved)
{
	if (__sanitizer_finish_switch_fiber != NULL)
		__sanitizer_finish_switch_fiber(saved, &fibers[previous].bottom, &fibers[previous].size);
}

static void switch_to(unsigned next)
{
	volatile bool resumed = false;
	void *saved = NULL;

	previous = mock.index;
	mock.cores[previous].parked = mock.core;
	mock.cores[previous].gic = mock_gic.loaded;
	mock.index = next;
	mock.core = mock.cores[next].parked;
	mock_gic.loaded = mock.cores[next].gic;
	if (__sanitizer_start_switch_fiber != NULL)
		__sanitizer_start_switch_fiber(&saved, fibers[next].bottom, fibers[next].size);
	getcontext(&fibers[previous].context);
	if (!resumed) {
		resumed = true;
		setcontext(&fibers[next].context);
	}
	arrive(saved);
}

static void pass_time(uint64_t tick, bool alertable)
{
	unsigned next = mock.index;

	mock.cores[next].wake = tick;
	mock.cores[next].alertable = alertable;
	for (unsigned index = 0; index < CONFIG_MAX_CORES; index++) {
		if (is_member(mock.started, index) && mock.cores[index].wake < mock.cores[next].wake)
			next = index;
	}
	CHECK(mock.cores[next].wake != NEVER); /* or no core would ever run again */
	mock.now = greater(mock.now, mock.cores[next].wake);
	if (next == mock.index)
		return;
	switch_to(next);
	if (mock.off && mock.core.running == NULL)
		longjmp(mock.core.leave_kernel, 1);
	if (mock.off)
		mock.core.running = NULL;
}

void mock_spend(uint64_t ticks)
{
	pass_time(mock.now + ticks, false);
}

void mock_sleep_until(uint64_t tick)
{
	pass_time(tick, true);
}

void mock_alert(unsigned core)
{
	if (core != mock.index && mock.cores[core].alertable)
		mock.cores[core].wake = lesser(mock.cores[core].wake, mock.now);
}

static void run_guests(void)
{
	arrive(NULL);
	if (mock.core.running == NULL)
		guest_join();
	for (;;) {
		void (*errand)(void) = mock.cores[mock.index].errand;

		if (errand == NULL) {
			guest_compute(NEVER);
			continue;
		}
		errand();
		mock.cores[mock.index].errand = NULL;
		mock_alert(0);
	}
}

static void make_fiber(unsigned core)
{
	struct fiber *fiber = &fibers[core];

	if (__asan_unpoison_memory_region != NULL)
		__asan_unpoison_memory_region(stacks[core], STACK_SIZE);
	fiber->bottom = stacks[core];
	fiber->size = STACK_SIZE;
	getcontext(&fiber->context);
	fiber->context.uc_stack = (stack_t){.ss_sp = stacks[core], .ss_size = STACK_SIZE};
	makecontext(&fiber->context, run_guests, 0);
	mock.cores[core].wake = mock.now;
}

void mock_resume_cores(void)
{
	for (unsigned core = 1; core < CONFIG_MAX_CORES; core++) {
		if (is_member(mock.started, core)) {
			CHECK(mock.cores[core].parked.running != NULL);
			make_fiber(core);
		}
	}
}

void mock_begin_errand(unsigned core, void (*errand)(void))
{
	CHECK(mock.index == 0 && core != 0 && mock.cores[core].errand == NULL);
	mock.cores[core].errand = errand;
	mock_alert(core);
}

void mock_run_errand(unsigned core, void (*errand)(void))
{
	mock_begin_errand(core, errand);
	while (!mock.off && mock.cores[core].errand != NULL)
		guest_compute(NEVER);
}

unsigned machine_core(void)
{
	return mock.index;
}

bool machine_start_core(unsigned core, uintptr_t entry)
{
	(void)entry;
	if (is_member(mock.missing_cores, core))
		return false;
	if (is_member(mock.silent_cores, core))
		return true;
	mock.started |= BIT(0) | BIT(core);
	mock.cores[core] = (struct mock_parked_core){.parked.timer = NEVER};
	make_fiber(core);
	return true;
}

void machine_stop_core(void)
{
	for (;;)
		pass_time(NEVER, false);
}

void machine_power_off(void)
{
	mock.off = true;
	mock.started = 0;
	if (mock.index != 0)
		switch_to(0);
	longjmp(mock.core.leave_kernel, 1);
}
