#include "mock/mock.h"
#include <partita/companion.h>
#include <stdio.h>
#include <stdlib.h>

#define RUBBISH 0xa5
#define CACHE_LINE 64
#define COPY_BURST 256
#define POWER_ON_TICK 123456789

struct mock_machine mock;

void mock_fail(const char *file, int line, const char *what)
{
	size_t shown = lesser(mock_uart.length, 1000);

	fprintf(stderr, "%s:%d: failed: %s\nThe console ends:\n%s", file, line, what,
		mock_uart.text + mock_uart.length - shown);
	abort();
}

void mock_load(const char *path)
{
	FILE *file = fopen(path, "rb");
	struct {
		uint64_t blob, before_images, images;
	} sizes;

	CHECK(file != NULL && fread(&sizes, sizeof(sizes), 1, file) == 1);
	mock.blob_size = sizes.blob;
	mock.mapped_size = sizes.before_images + sizes.images;
	mock.images = sizes.before_images;
	mock.blob = aligned_alloc(CONFIG_PAGE_SIZE, mock.blob_size);
	mock.mapped = aligned_alloc(CONFIG_PAGE_SIZE, mock.mapped_size);
	memset(mock.mapped, RUBBISH, sizes.before_images);
	CHECK(fread(mock.blob, sizes.blob, 1, file) == 1);
	CHECK(fread(mock.mapped + sizes.before_images, sizes.images, 1, file) == 1);
	mock_read_parameters(file);
	fclose(file);
	mock.frequency = config()->counter_frequency;
	mock.now = POWER_ON_TICK;
	mock.core.timer = NEVER;
}

void mock_map(struct mock_page page)
{
	CHECK(mock.page_count < MOCK_PAGES);
	mock.pages[mock.page_count++] = page;
}

const uint8_t *machine_blob(void)
{
	return mock.blob;
}

uint8_t *machine_mapped(uint64_t offset)
{
	CHECK(offset < mock.mapped_size);
	return mock.mapped + offset;
}

uint32_t machine_crc32(const uint8_t *bytes, uint64_t size)
{
	static uint32_t table[256];
	uint32_t crc = UINT32_MAX;

	for (uint32_t byte = 0; table[255] == 0; byte++) {
		table[byte] = byte;
		for (unsigned bit = 0; bit < 8; bit++)
			table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320;
	}
	for (uint64_t index = 0; index < size; index++)
		crc = crc >> 8 ^ table[(uint8_t)crc ^ bytes[index]];
	return ~crc;
}

static void record(enum mock_operation_kind kind, const uint8_t *bytes, uint64_t size)
{
	if (mock.operation_count < MOCK_OPERATIONS)
		mock.operations[mock.operation_count++] =
			(struct mock_operation){kind, bytes, size, machine_crc32(bytes, size)};
}

void machine_zero(uint8_t *bytes, uint64_t size)
{
	CHECK((uintptr_t)bytes % CACHE_LINE == 0 && size % CACHE_LINE == 0);
	memset(bytes, 0, size);
	record(MOCK_ZERO, bytes, size);
	mock_spend(mock.work_ticks);
}

void machine_flush(const uint8_t *bytes, uint64_t size)
{
	CHECK(size != 0);
	record(MOCK_FLUSH, bytes, size);
	mock_spend(mock.work_ticks);
}

uint64_t machine_copy(const struct context *context, void *destination, const void *source, uint64_t size)
{
	uint64_t done = lesser(size, CONFIG_UNBROKEN_COPY_SIZE);

	CHECK(size != 0);
	while (done < size && !machine_interrupt_pending() && mock.now < context->last_piece)
		done = lesser(size, done + COPY_BURST);
	memcpy(destination, source, done);
	return size - done;
}

struct translation machine_translate(uint64_t address, bool write)
{
	uint64_t offset = address % CONFIG_PAGE_SIZE;
	struct mock_page page = {.target = address - offset};

	for (unsigned index = 0; index < mock.page_count; index++) {
		if (mock.pages[index].address == address - offset)
			page = mock.pages[index];
	}
	mock_spend(mock.work_ticks);
	return (struct translation){.address = page.target + offset,
				    .valid = !page.absent && !(write && page.read_only),
				    .write_back = !page.uncached};
}

uint64_t machine_counter(void)
{
	return mock.now;
}

uint64_t machine_counter_frequency(void)
{
	return mock.frequency;
}

void machine_set_timer(uint64_t deadline)
{
	mock.core.timer = deadline;
}

void machine_move_timer(uint64_t deadline)
{
	CHECK(mock.core.timer != NEVER && deadline != NEVER);
	mock.core.timer = deadline;
}

void machine_set_epoch(uint64_t tick)
{
	mock.epoch = tick;
}

bool machine_spin_until(uint64_t tick)
{
	if (mock.now > tick)
		return false;
	mock_spend(tick - mock.now);
	return true;
}

bool machine_interrupt_pending(void)
{
	if (mock.look_ticks != 0)
		mock_spend(mock.look_ticks);
	return mock_gic_next_interrupt() <= mock.now;
}

void machine_wait_for_interrupt(void)
{
	while (!mock.off && mock_gic_next_interrupt() > mock.now)
		mock_sleep_until(mock_gic_next_interrupt());
}

void machine_yield(void)
{
	mock.core.yields++;
	mock_spend(1);
}

void machine_init_context(struct context *context, unsigned core, unsigned vcpu_number, unsigned vmid,
			  const uint8_t *stage2_table)
{
	CHECK(core < CONFIG_MAX_CORES && vmid != 0 && (uintptr_t)stage2_table % CONFIG_PAGE_SIZE == 0);
	context->vmpidr_el2 = vcpu_number;
}

void machine_reset_context(struct context *context)
{
	memset(&context->guest, 0, sizeof(context->guest));
}

void machine_save_context(struct context *context)
{
	context->guest.system = mock.core.registers;
}

void machine_load_context(const struct context *context)
{
	mock.core.registers = context->guest.system;
}

void machine_invalidate_guest_code(void)
{
	record(MOCK_INVALIDATE_CODE, NULL, 0);
}

bool machine_caller_takes_interrupts(void)
{
	return mock.core.takes_interrupts;
}

uint64_t machine_mask_caller(struct context *context)
{
	uint64_t clear = ~context->guest.pstate & MOCK_MASKED;

	context->guest.pstate |= clear;
	return clear;
}

bool machine_take_error(void)
{
	bool pending = mock.core.error_pending;

	mock.core.error_pending = false;
	return pending;
}

void machine_enter(const struct context *context)
{
	mock.core.running = (struct vcpu *)context;
	longjmp(mock.core.leave_kernel, 1);
}

void machine_enter_timed(struct context *context, uint64_t tick)
{
	if (!machine_spin_until(tick))
		context->late_entries++;
	*context->entry_time = machine_counter();
	machine_enter(context);
}

void machine_enter_at(struct context *context, uint64_t tick)
{
	if (!machine_spin_until(tick))
		context->late_entries++;
	machine_enter(context);
}

void machine_propagate(struct context *context, enum part_access access, uint64_t address)
{
	context->guest.system.esr_el1 = access;
	context->guest.system.far_el1 = address;
}

/* The mock's address space is TTBR0 and VTTBR. */
void machine_init_companion(struct address_space *space, unsigned vmid, const uint8_t *stage2_table)
{
	CHECK(vmid > config()->partitions.count && (uintptr_t)stage2_table % CONFIG_PAGE_SIZE == 0);
	*space = (struct address_space){.ttbr0_el1 = COMPANION_TABLE, .vttbr_el2 = vmid};
}

bool machine_enter_companion(struct context *context, struct address_space *guest,
			     const struct address_space *companion)
{
	CHECK(context->vttbr_el2 == 0);
	*guest = (struct address_space){.ttbr0_el1 = mock.core.registers.ttbr0_el1};
	mock.core.registers.ttbr0_el1 = companion->ttbr0_el1;
	context->vttbr_el2 = companion->vttbr_el2;
	context->guest.pc = COMPANION_ENTRY;
	context->guest.pstate = MOCK_MASKED;
	context->guest.masked_for_call = 0;
	return mock.core.registers.sctlr_el1 != 0;
}

void machine_leave_companion(struct context *context, const struct address_space *guest)
{
	mock.core.registers.ttbr0_el1 = guest->ttbr0_el1;
	machine_abandon_companion(context, guest);
}

void machine_abandon_companion(struct context *context, const struct address_space *guest)
{
	CHECK(context->vttbr_el2 != 0);
	context->vttbr_el2 = guest->vttbr_el2;
}

void machine_trap_wfi(bool trap)
{
	mock.core.traps_wfi = trap;
}

void machine_reset(void)
{
	mock.reset = true;
	machine_power_off();
}
