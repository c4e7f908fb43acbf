#include "devices/vuart.h"
#include "arch/registers.h"
#include "companion/companion.h"
#include "console/console.h"
#include "devices/devices.h"
#include "input/input.h"
#include "interrupts/interrupts.h"
#include "object/partition.h"
#include "padding/padding.h"
#include "vcpus/vcpus.h"
#include <pl011_registers.h>
#include <speculation.h>
#include <wcet.h>

#define CONSOLE_PERIODS_BETWEEN_LOOKS 8U

#define SETTING(offset) (((offset)-UARTILPR) / sizeof(uint32_t))

static bool is_setting(uint64_t offset)
{
	return ((offset % sizeof(uint32_t)) == 0U) && (SETTING(offset) < VUART_SETTINGS);
}

static uint16_t raw_interrupts(const struct partition *partition)
{
	return partition->vuart.raw_interrupts | (input_is_waiting(partition) ? UARTINT_RX : 0U);
}

static uint16_t unmasked_interrupts(const struct partition *partition)
{
	return raw_interrupts(partition) & partition->vuart.settings[SETTING(UARTIMSC)];
}

void vuart_reset(struct partition *partition)
{
	struct vuart *vuart = &partition->vuart;

	input_reset(partition);
	*vuart = (struct vuart){0};
	vuart->settings[SETTING(UARTCR)] = UARTCR_UARTEN | UARTCR_TXE | UARTCR_RXE;
	vuart->settings[SETTING(UARTIFLS)] = UARTIFLS_HALF_FULL;
}

/* Only a companion is told, as a guest's driver would spin. Under a flow policy it would be a channel. */
static bool seems_full(const struct vcpu *vcpu)
{
	return companion_is_inside(vcpu) && !padding_is_on() && console_buffer_is_filling(vcpu->partition);
}

OUT_OF_LINE uint32_t vuart_read(struct vcpu *vcpu, uint64_t offset)
{
	const struct vuart *vuart = &vcpu->partition->vuart;
	/* UARTPeriphID0 to 3, and UARTPCellID0 to 3. */
	static const uint8_t identity[] = {0x11, 0x10, 0x14, 0x00, 0x0d, 0xf0, 0x05, 0xb1};

	if (offset == UARTFR) {
		return (seems_full(vcpu) ? UARTFR_TXFF : UARTFR_TXFE) |
		       (input_seems_empty(vcpu->partition) ? UARTFR_RXFE : 0U);
	}
	if (offset == UARTDR) {
		return input_take(vcpu);
	}
	if (offset == UARTRIS) {
		return raw_interrupts(vcpu->partition);
	}
	if (offset == UARTMIS) {
		return unmasked_interrupts(vcpu->partition);
	}
	if (is_setting(offset)) {
		return vuart->settings[CONFINED(SETTING(offset), VUART_SETTINGS)];
	}
	if ((offset >= UARTPERIPHID0) && ((offset % sizeof(uint32_t)) == 0U)) {
		return identity[CONFINED((offset - UARTPERIPHID0) / sizeof(uint32_t), LENGTH(identity))];
	}
	return 0;
}

bool vuart_write(struct vcpu *vcpu, uint64_t offset, uint32_t value)
{
	struct vuart *vuart = &vcpu->partition->vuart;

	WCET_POINT(uart_written);
	if (offset == UARTDR) {
		if (!console_put(vcpu, (uint8_t)value)) {
			return false;
		}
		vuart->raw_interrupts |= UARTINT_TX;
	} else if (offset == UARTICR) {
		vuart->raw_interrupts &= ~value;
		input_expect_flush(vcpu->partition,
				   (value & ~vuart->settings[SETTING(UARTIMSC)] & UARTINT_RX) != 0U);
	} else if (is_setting(offset)) {
		vuart->settings[CONFINED(SETTING(offset), VUART_SETTINGS)] = (uint16_t)value;
	}

	bool high = unmasked_interrupts(vcpu->partition) != 0U;

	/* A byte may have ended a long line, and can only raise the level. */
	if (high || (offset != UARTDR)) {
		vgic_set_level(vcpu, BIT(VGIC_CONSOLE_VIRQ), high);
	}
	return true;
}

enum outcome vuart_poll_input(struct vcpu *vcpu)
{
	if (!input_is_on(vcpu->partition)) {
		return DONE;
	}
	WCET_ONLY_IF(interactive);
	if ((vcpu_number(vcpu) == 0U) && (vcpu->alarms[ALARM_INPUT] == NEVER)) {
		vcpu_set_alarm(vcpu, ALARM_INPUT,
			       machine_counter() + (CONSOLE_PERIODS_BETWEEN_LOOKS * config()->console_ticks));
		if (console_show_unfinished(vcpu)) {
			return REPEAT;
		}
	}
	input_receive(vcpu->partition);
	vgic_set_level(vcpu, BIT(VGIC_CONSOLE_VIRQ), unmasked_interrupts(vcpu->partition) != 0U);
	return DONE;
}
