#include "player.h"

#define VCPUS 4
#define DEEPEST_HANDLER 4
#define PSTATE_MASKED 0xc0
#define SCTLR_MMU_AND_CACHE 5
#define TABLE 3
#define BLOCK 0x401
#define PAGE_ENTRY 0x403
#define READ_ONLY 0x80
#define MEMORY_TYPE(index) ((index) << 2)
#define MEMORY_TYPES 0xbb4400ff /* write-back, device, uncached and write-through */
#define TCR_39_BITS 0x200803519

static struct {
	uint64_t random;
	unsigned depth;
} vcpus[VCPUS];

static _Alignas(PAGE) uint64_t tables[3][512];

#define SELF (vcpus[READ_REGISTER(tpidr_el1)])

uint64_t random_bits(void)
{
	uint64_t bits = SELF.random += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

uint64_t any_buffer(void)
{
	switch (below(16)) {
	case 0:
		return RAM_END + 64 - below(2 * PAGE);
	case 1:
		return AREAS + below(7 * PAGE);
	case 2:
		return ONE_OF(0, -8UL, BIT(48), PART_CONSOLE_ADDRESS, SCRATCH | BIT(60));
	case 3 ... 5:
		return WINDOW + below(WINDOW_PAGES * PAGE);
	case 6 ... 7:
		return SCRATCH + PAGE - below(200);
	case 8 ... 9:
		return SCRATCH + below(2 * PAGE);
	default:
		return SCRATCH + below(4) * PAGE;
	}
}

uint64_t any_value(void)
{
	uint64_t low = below(BIT(13));
	const uint64_t values[] = {low % 4,
				   low % 8,
				   low,
				   ~low,
				   low % 128 << low / 128,
				   BIT(low % 64) - low / 64,
				   low * 0x9e3779b97f4a7c15};
	uint64_t value = one_in(4) ? any_buffer() : values[below(LENGTH(values))];

	return (uint32_t)value >= PART_RAM_ADDRESS - 4 * PAGE && (uint32_t)value < SCRATCH ? SCRATCH : value;
}

bool may_stop(void)
{
	return IS_REVIVED || READ_REGISTER(cntpct_el0) > TICKS / 20 * 19;
}

static void compute(void)
{
	delay(below(600));
}

/* So that the next action falls in the tail, in the guard time or on the edge. */
static void approach_the_edge(void)
{
	uint64_t left = slot_end() - now();
	uint64_t distance = ONE_OF(150, 300, 1400) + below(150);

	if (left > distance && left < 4000)
		delay(left - distance);
}

static void wait(void)
{
	if (one_in(3)) {
		struct part_time_status status;

		call(PART_CALL_TIME_STATUS, (uintptr_t)&status, 0, NULL);
		call(PART_CALL_WAIT_NEXT_SLOT, one_in(2) ? 0 : status.token - below(2), 0, NULL);
	} else {
		switch_gic_on();
		WRITE_REGISTER(cntv_tval_el0, below(4000));
		WRITE_REGISTER(cntv_ctl_el0, 1);
		__asm__ volatile("wfi");
	}
}

static void mask_or_unmask(void)
{
	if (one_in(4))
		__asm__ volatile("msr daifset, #3" : : : "memory");
	else if (SELF.depth < DEEPEST_HANDLER)
		__asm__ volatile("msr daifclr, #3" : : : "memory");
}

static void trap(void)
{
	trap_by(one_in(4) ? ONE_OF(0, BIT(32), BIT(40)) : any_value(), below(TRAPS));
}

static void fault(void)
{
	uint64_t address = ONE_OF(0x70000000, RAM_END, AREAS + 2 * PAGE, AREAS + 4 * PAGE, PART_GICD_ADDRESS);

	if (one_in(4))
		((void (*)(void))address)();
	access_by(one_in(2) ? address : any_buffer() & -8UL, 0, below(FORMS));
}

/* Even under a call that is half done. */
static void remap_page(void)
{
	uint64_t target = one_in(2) ? SCRATCH + below(8) * PAGE : any_buffer() & (BIT(32) - PAGE);
	uint64_t type = MEMORY_TYPE(one_in(2) ? 0 : below(4));

	tables[2][below(WINDOW_PAGES)] =
		one_in(10) ? 0 : target | type | PAGE_ENTRY | (one_in(8) ? READ_ONLY : 0);
	__asm__ volatile("dsb sy; tlbi vmalle1is; dsb sy; isb" : : : "memory");
}

static void switch_mmu(void)
{
	uint64_t control = READ_REGISTER(sctlr_el1) & ~SCTLR_MMU_AND_CACHE;

	tables[0][0] = BLOCK | MEMORY_TYPE(1);
	tables[0][1] = BLOCK | PART_RAM_ADDRESS;
	/* Now and then a walk meets a table that is no memory of the partition's. */
	tables[0][2] = (one_in(20) ? ONE_OF(0x70000000, PART_GICD_ADDRESS) : (uintptr_t)tables[1]) | TABLE;
	tables[1][0] = (uintptr_t)tables[2] | TABLE;
	WRITE_REGISTER(mair_el1, MEMORY_TYPES);
	WRITE_REGISTER(tcr_el1, TCR_39_BITS);
	WRITE_REGISTER(ttbr0_el1, tables);
	WRITE_REGISTER(sctlr_el1, control | (one_in(5) ? ONE_OF(0, 1) : SCTLR_MMU_AND_CACHE));
	__asm__ volatile("isb");
}

static void act(void)
{
	static const struct {
		uint8_t weight;
		void (*take)(void);
	} kinds[] = {
		{40, call_port},
		{24, drive_gic},
		{20, call_kernel},
		{20, send_sgi},
		{16, mask_or_unmask},
		{16, set_timer},
		{12, use_interface},
		{10, steer_device},
		{10, signal_device},
		{10, access_device},
		{8, call_resource},
		{8, compute},
		{8, approach_the_edge},
		{6, call_firmware},
		{6, drive_uart},
		{5, write_text},
		{4, resume_call},
		{4, call_with_name},
		{4, use_companion},
		{4, trap},
		{4, wait},
		{3, call_power},
		{3, switch_gic_on},
		{2, remap_page},
		{1, switch_mmu},
		{1, fault},
		{1, raise_event},
	};
	uint64_t left = below(250);

	for (size_t kind = 0; kind < LENGTH(kinds); left -= kinds[kind++].weight) {
		if (left < kinds[kind].weight) {
			kinds[kind].take();
			return;
		}
	}
}

/* It may return with interrupts masked, so that a level that stays cannot keep the vCPU here. */
uint64_t handle_interrupt(uint64_t pstate)
{
	uint64_t acknowledged = acknowledge();

	SELF.depth++;
	if (one_in(2))
		set_timer();
	while (one_in(3))
		act();
	if (one_in(50))
		start_playing();
	if (!one_in(20))
		end_interrupt(acknowledged);
	SELF.depth--;
	return one_in(8) ? pstate | PSTATE_MASKED : pstate;
}

_Noreturn void play(uint64_t vcpu)
{
	WRITE_REGISTER(tpidr_el1, vcpu);
	SELF.random += READ_REGISTER(cntpct_el0) * 2 + SEED;
	SELF.depth = 0;
	for (;;)
		act();
}

int main(void)
{
	WRITE_REGISTER(tpidr_el1, 0);
	SELF.random += READ_REGISTER(cntpct_el0);
	find_devices();
	switch_mmu();
	switch_gic_on();
	start_playing();
}
