/* A partition's virtual PL011. */
#ifndef DEVICES_STATE_H
#define DEVICES_STATE_H

#include <base.h>

#define VUART_SETTINGS 7U /* UARTILPR to UARTIMSC */

struct vuart {
	uint16_t settings[VUART_SETTINGS];
	uint16_t raw_interrupts;
};

#endif
