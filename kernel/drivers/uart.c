/*
 * uart.h on any UART, or on none. board.h has each access that the board file asks for. There is no table, as
 * this also runs from a wrong load address.
 */
#include "drivers/mmio.h"
#include <board.h>
#include <uart.h>

/* How many more bytes the UART is known to take. The console's lock covers it. */
static uint8_t room;

void uart_init(void)
{
	room = 0;
	BOARD_UART_WRITE_AT_START();
}

bool uart_try_send(char byte)
{
	if ((BOARD_UART_BURST > 1) && (room != 0U)) {
		room--;
	} else if (BOARD_UART_TRANSMIT_READY()) {
		room = BOARD_UART_BURST - 1;
	} else {
		return false;
	}
	BOARD_UART_TRANSMIT((uint8_t)byte);
	return true;
}

bool uart_receive(uint8_t *byte)
{
	if (!BOARD_UART_RECEIVE_READY()) {
		return false;
	}
	BOARD_UART_RECEIVE(*byte);
	return true;
}

bool uart_is_idle(void)
{
	return BOARD_UART_TRANSMIT_DONE();
}
