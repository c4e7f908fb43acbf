/* The drivers of the UART and the watchdogs. */

#define UART_RANGES add_range(PROOF_UART_ADDRESS, PROOF_UART_SIZE)

DRIVES(uart_init, UART_RANGES, true)
DRIVES(uart_try_send, UART_RANGES, true)
DRIVES(uart_is_idle, UART_RANGES, true)

CONTRACT(uart_receive)
{
	OBJECT(byte);
	REACHES(UART_RANGES);
	CALL;
	CHANGES(*byte);
}

#if BOARD_WATCHDOG_COUNT != 0

/* The least that a board file may give each kind. */
void watchdog_ranges(void)
{
	for (unsigned index = 0; index < LENGTH(timers); index++) {
		add_range(timers[index].base, timers[index].kind == SBSA    ? 0x18
					      : timers[index].kind == SP805 ? 0xc04
									    : 0x10);
		if (timers[index].kind == SBSA) {
			add_range(timers[index].refresh_frame, sizeof(uint32_t));
		}
	}
}

DRIVES(watchdog_timer_stop_all, watchdog_ranges(), true)
DRIVES(watchdog_timer_start, watchdog_ranges(), true)
DRIVES(watchdog_timer_feed, watchdog_ranges(), true)
UNROLL(watchdog_timer_stop_all, 1, BOARD_WATCHDOG_COUNT);

FAULT(watchdog_timer_stop_all, "timer < ", "timer <= ");

#endif
