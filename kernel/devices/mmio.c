#include "devices/devices.h"
#include "devices/vuart.h"
#include "interrupts/interrupts.h"
#include "object/partition.h"
#include "pci/pci.h"
#include "vcpus/vcpus.h"
#include <board.h>
#include <gic_registers.h>
#include <pl011_registers.h>
#include <wcet.h>

static bool in_distributor(uint64_t address)
{
	return (address - PART_GICD_ADDRESS) < GIC_FRAME_SIZE;
}

static bool in_console(uint64_t address)
{
	return (address - PART_CONSOLE_ADDRESS) < PL011_SIZE;
}

static bool in_redistributors(const struct vcpu *vcpu, uint64_t address)
{
	return (BOARD_GIC_VERSION == 3) && ((address - PART_GICR_ADDRESS) <
					    ((uint64_t)vcpu_count_of(vcpu->partition) * PART_GICR_STRIDE));
}

bool devices_claim(const struct vcpu *vcpu, uint64_t address)
{
	return in_distributor(address) || in_console(address) || in_redistributors(vcpu, address) ||
	       (BOARD_HAS_PCI && virtual_bus_claims(vcpu->partition, address));
}

bool devices_may_give_way(uint64_t address)
{
	return in_console(address);
}

bool devices_read(struct vcpu *vcpu, uint64_t address, unsigned size, uint64_t *value)
{
	if (in_distributor(address)) {
		WCET_POINT(gic_read);
		*value = vgic_read_distributor(vcpu, address - PART_GICD_ADDRESS, size);
	} else if (in_console(address)) {
		*value = vuart_read(vcpu, address - PART_CONSOLE_ADDRESS);
	} else if (in_redistributors(vcpu, address)) {
		WCET_POINT(gic_read);
		*value = vgic_v3_read_redistributor(vcpu, address - PART_GICR_ADDRESS, size);
	} else if (BOARD_HAS_PCI && virtual_bus_claims(vcpu->partition, address)) {
		*value = virtual_bus_read(vcpu->partition, address, size);
	} else {
		return false;
	}
	return true;
}

OUT_OF_LINE enum outcome devices_write(struct vcpu *vcpu, uint64_t address, unsigned size, uint64_t value)
{
	if (!in_distributor(address) && !in_console(address) && !in_redistributors(vcpu, address)) {
		return (BOARD_HAS_PCI && virtual_bus_claims(vcpu->partition, address)) ? DONE : REFUSED;
	}
	if (!partition_try_lock(vcpu)) {
		return REPEAT;
	}

	bool done = true;

	if (size < sizeof(value)) {
		value &= LOW_BITS(8U * size);
	}
	if (in_distributor(address)) {
		WCET_POINT(gic_written);
		vgic_write_distributor(vcpu, address - PART_GICD_ADDRESS, size, value);
	} else if (in_console(address)) {
		done = vuart_write(vcpu, address - PART_CONSOLE_ADDRESS, (uint32_t)value);
	} else if (BOARD_GIC_VERSION == 3) {
		WCET_POINT(gic_written);
		vgic_v3_write_redistributor(vcpu, address - PART_GICR_ADDRESS, size, value);
	}
	partition_unlock(vcpu);
	return done ? DONE : REPEAT;
}
