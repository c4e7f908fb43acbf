#include "arch/arch.h"
#include "console/console.h"
#include "lib/line.h"
#include "probe.h"
#include <uart.h>

#define BITS_IN_A_BYTE_SENT 10
#define FASTEST_BAUD_RATE 5000000

static uint64_t bytes_sent;

static void send(char byte)
{
	while (!uart_try_send(byte))
		;
	bytes_sent++;
}

static void send_text(const char *text)
{
	while (*text != '\0')
		send(*text++);
}

static void end_line(void)
{
	send_text("\r\n");
	while (!uart_is_idle())
		;
}

void log_send(const char *line)
{
	send_text("[bringup] ");
	send_text(line);
	end_line();
}

/* The kernel's warnings. It repeats them when it starts. */
void console_send_and_wait(struct line *line)
{
	line->length = 0;
}

/* The UART's is the only other clock that every board has. It shows a CNTFRQ_EL0 that is not the true rate.
 */
static void begin_log(void)
{
	end_line();

	uint64_t start = machine_counter();

	bytes_sent = 0;
	log_line("begin: version=%s board=%s id=%s", TOOL_VERSION, BOARD_NAME, BOARD_ID);

	uint64_t ticks = greater(machine_counter() - start, 1);
	uint64_t baud = bytes_sent * BITS_IN_A_BYTE_SENT * machine_counter_frequency() / ticks;

	if (baud <= FASTEST_BAUD_RATE)
		log_note("by the counter, the console runs at about %lu baud", baud);
}

/* Returns whether it passed. */
static bool run(enum check check, void (*perform)(void))
{
	unsigned failed_before = checks_failed();
	struct exception first;

	check_begin(check);
	perform();
	if (exception_came(&first))
		check_fail("an exception came, with syndrome=0x%lx address=0x%lx", first.syndrome,
			   first.address);
	check_end();
	return checks_failed() == failed_before;
}

static void run_checks(void)
{
	struct exception inherited;

	(void)exception_came(&inherited);
	/* By this the kernel's code knows that it runs on core 0. */
	WRITE_REGISTER(tpidr_el2, kernel_stacks + 1);

	bool is_first_core = run(CHECK_BOOT_CORE, check_boot_core);

	if (run(CHECK_FIRMWARE, check_firmware))
		run(CHECK_CORES, check_cores);

	bool has_features = run(CHECK_PROCESSOR, check_processor);

	run(CHECK_FREQUENCY, check_frequency);

	/* The GIC's driver waits by the counter. */
	bool counts = run(CHECK_COUNTER, check_counter);

	run(CHECK_MEMORY, check_memory);
	if (is_first_core && has_features && counts && run(CHECK_GIC, check_gic)) {
		run(CHECK_HYPERVISOR_TIMER, check_hypervisor_timer);
		run(CHECK_VIRTUAL_TIMER, check_virtual_timer);
		run(CHECK_PHYSICAL_TIMER, check_physical_timer);
		run(CHECK_MAINTENANCE, check_maintenance);
	}
}

void probe_main(void)
{
	bool is_at_el2 = READ_REGISTER(currentel) == CURRENTEL_EL2;

	uart_init();
	begin_log();
	check_begin(CHECK_ENTRY);
	if (!is_at_el2)
		check_fail("the image was started at EL%lu, and not at EL2",
			   FIELD(READ_REGISTER(currentel), 2, 2));
	check_end();
	if (is_at_el2)
		run_checks();
	if (checks_failed() != 0) {
		checks_sum_up();
		machine_power_off();
	}
	price_devices();
	log_line("starting the kernel");
	/* Its image follows, and moves itself into place. */
	__asm__ volatile("dsb sy; br %0" : : "r"(probe_end) : "memory");
	__builtin_unreachable();
}
