/* A PCI Express host, through its enhanced configuration access mechanism (ECAM). */
#include "arch/registers.h"
#include "drivers/mmio.h"
#include <pci.h>

#define FUNCTIONS_IN_A_SLOT 8U
#define FUNCTIONS_ON_A_BUS 256U

#define VENDOR(identity) FIELD(identity, 0, 16)
#define VENDOR_ABSENT 0xffffU
#define COMMAND 0x04U /* the status in the upper half ignores zeros */
#define COMMAND_MEMORY BIT(1)
#define COMMAND_BUS_MASTER BIT(2)
#define COMMAND_INTERRUPT_DISABLE BIT(10)
#define STATUS_HAS_CAPABILITIES BIT(20)
#define IS_HOST_BRIDGE(class) (FIELD(class, 16, 16) == 0x0600U)
#define HEADER 0x0c
#define HEADER_LAYOUT(header) FIELD(header, 16, 7)
#define LAYOUT_ENDPOINT 0U
#define LAYOUT_BRIDGE 1U
#define HEADER_MULTI_FUNCTION BIT(23)
#define BAR(number) (0x10U + (4U * (number)))
#define BAR_IO BIT(0)
#define BAR_64_BITS BIT(2)
#define BAR_FLAGS 0xfU
#define EXPANSION_ROM 0x30
#define FIRST_CAPABILITY 0x34

#define BRIDGE_BUSES 0x18
#define BRIDGE_WINDOW 0x20
#define BRIDGE_PREFETCHABLE_WINDOW 0x24
#define WINDOW_CLOSED 0xfff0 /* it begins above its end */
#define BRIDGE_PREFETCHABLE_END_HIGH 0x2c
#define BRIDGE_EXPANSION_ROM 0x38
#define BRIDGE_CONTROL 0x3c

#define CAPABILITY_MSI 0x05
#define MSI_ENABLE BIT(16)
#define CAPABILITY_EXPRESS 0x10
#define IS_ROOT_PORT(express) (FIELD(express, 20, 4) == 4U)
#define CAPABILITY_MSI_X 0x11
#define MSI_X_ENABLE BIT(31)
#define FIRST_EXTENDED_CAPABILITY 0x100U
#define CAPABILITY_ACS 0x000d
#define ACS_CONTROLS 4U /* in the upper half; the lower says which there are */
/* Source validation, translation blocking, both redirections, and upstream forwarding. */
#define ACS_ISOLATION 0x1fU

static uintptr_t registers_of(unsigned requester)
{
	return CONFIG_PCI_BUS_ADDRESS - ((uintptr_t)PCI_BUS_OF(requester) * CONFIG_PCI_BUS_SIZE) +
	       ((uintptr_t)(requester % FUNCTIONS_ON_A_BUS) * PCI_FUNCTION_SIZE);
}

uint32_t pci_read(unsigned requester, unsigned offset)
{
	return read32(registers_of(requester) + offset);
}

static void pci_write(unsigned requester, unsigned offset, uint32_t value)
{
	write32(registers_of(requester) + offset, value);
}

/* The answer to the read cannot overtake the function's earlier writes to memory. */
static void command(unsigned requester, uint32_t value)
{
	uintptr_t address = registers_of(requester) + COMMAND;

	BARRIER("dsb sy");
	write32(address, value);
	(void)read32(address);
	BARRIER("dsb sy");
}

/* Some hosts give zeros for an empty slot. */
static bool is_present(unsigned requester)
{
	uint64_t vendor = VENDOR(pci_read(requester, PCI_IDENTITY));

	return (vendor != VENDOR_ABSENT) && (vendor != 0U);
}

/* A device with one function may answer for all eight, or fault on the others. */
static unsigned functions_in_slot(unsigned first)
{
	if (!is_present(first)) {
		return 0;
	}
	return ((pci_read(first, HEADER) & HEADER_MULTI_FUNCTION) != 0U) ? FUNCTIONS_IN_A_SLOT : 1U;
}

/*
 * Slots share interrupt lines, so a function that nobody owns could hold an owner's high. A bridge then
 * passes nothing on, and claims no root port's bus. A host bridge carries the processor's own accesses, and
 * is left alone.
 */
static void disable_slot(unsigned first)
{
	unsigned end = first + functions_in_slot(first);

	for (unsigned requester = first; requester < end; requester++) {
		if (!is_present(requester) || IS_HOST_BRIDGE(pci_read(requester, PCI_CLASS))) {
			continue;
		}
		command(requester, COMMAND_INTERRUPT_DISABLE);
		if (HEADER_LAYOUT(pci_read(requester, HEADER)) == LAYOUT_BRIDGE) {
			pci_write(requester, BRIDGE_BUSES, 0);
		}
	}
}

void pci_disable_all(void)
{
	for (unsigned first = 0; first < FUNCTIONS_ON_A_BUS; first += FUNCTIONS_IN_A_SLOT) {
		disable_slot(first);
	}
}

/* These two give an offset, or 0. A list that loops ends when it has had room for every word. */
static unsigned find_capability(unsigned requester, unsigned wanted)
{
	if ((pci_read(requester, COMMAND) & STATUS_HAS_CAPABILITIES) == 0U) {
		return 0;
	}

	unsigned offset = 4U * FIELD(pci_read(requester, FIRST_CAPABILITY), 2, 6);

	for (unsigned seen = 0; (offset != 0U) && (seen < (FIRST_EXTENDED_CAPABILITY / 4U)); seen++) {
		uint32_t header = pci_read(requester, offset);

		if (FIELD(header, 0, 8) == wanted) {
			return offset;
		}
		offset = 4U * FIELD(header, 10, 6);
	}
	return 0;
}

static unsigned find_extended_capability(unsigned requester, unsigned wanted)
{
	if (find_capability(requester, CAPABILITY_EXPRESS) == 0U) {
		return 0;
	}

	unsigned offset = FIRST_EXTENDED_CAPABILITY;

	for (unsigned seen = 0; (offset != 0U) && (seen < (PCI_FUNCTION_SIZE / 4U)); seen++) {
		uint32_t header = pci_read(requester, offset);

		if (FIELD(header, 0, 16) == wanted) {
			return offset;
		}
		offset = 4U * FIELD(header, 22, 10);
	}
	return 0;
}

static void turn_off(unsigned requester, unsigned capability, uint32_t enable)
{
	unsigned offset = find_capability(requester, capability);

	if (offset != 0U) {
		pci_write(requester, offset, pci_read(requester, offset) & ~enable);
	}
}

/* Leaves it no messages in place of INTx, and no way past the SMMU that it can close. */
static void confine(unsigned requester)
{
	unsigned acs = find_extended_capability(requester, CAPABILITY_ACS);

	turn_off(requester, CAPABILITY_MSI, MSI_ENABLE);
	turn_off(requester, CAPABILITY_MSI_X, MSI_X_ENABLE);
	/* Past the last word lies another function. */
	if ((acs != 0U) && ((acs + ACS_CONTROLS) < PCI_FUNCTION_SIZE)) {
		pci_write(requester, acs + ACS_CONTROLS,
			  (pci_read(requester, acs + ACS_CONTROLS) & ACS_ISOLATION) << 16);
	}
}

bool pci_open_port(const struct config_root_port *port, unsigned bus)
{
	unsigned express = find_capability(port->requester, CAPABILITY_EXPRESS);

	/* Any other bridge may put its own requester ID on its devices' transfers. */
	if ((express == 0U) || !IS_ROOT_PORT(pci_read(port->requester, express))) {
		return false;
	}
	pci_write(port->requester, BAR(0U), 0);
	pci_write(port->requester, BAR(1U), 0);
	pci_write(port->requester, BRIDGE_BUSES, (bus << 16) | (bus << 8));
	pci_write(port->requester, BRIDGE_WINDOW, port->window);
	pci_write(port->requester, BRIDGE_PREFETCHABLE_WINDOW, WINDOW_CLOSED);
	pci_write(port->requester, BRIDGE_PREFETCHABLE_END_HIGH, 0);
	pci_write(port->requester, BRIDGE_EXPANSION_ROM, 0);
	pci_write(port->requester, BRIDGE_CONTROL, 0);
	confine(port->requester);
	/* A link has one slot, and some hosts fault on the others. */
	disable_slot(bus * FUNCTIONS_ON_A_BUS);
	command(port->requester, COMMAND_MEMORY | COMMAND_BUS_MASTER | COMMAND_INTERRUPT_DISABLE);
	return true;
}

bool pci_assign(const struct config_function *function, uint64_t sizes[CONFIG_PCI_BARS])
{
	unsigned requester = function->requester;
	bool is_upper_half = false;

	/* A bridge has its bus numbers and windows where the later BARs would be. */
	if (HEADER_LAYOUT(pci_read(requester, HEADER)) != LAYOUT_ENDPOINT) {
		return false;
	}
	for (unsigned number = 0; number < CONFIG_PCI_BARS; number++) {
		const struct config_bar *bar = &function->bars[number];

		pci_write(requester, BAR(number), UINT32_MAX);

		uint32_t probe = pci_read(requester, BAR(number));
		bool is_memory = !is_upper_half && (probe != 0U) && ((probe & BAR_IO) == 0U);

		/* Zero is also the upper half of a 64-bit BAR, and keeps the others out of the window. */
		pci_write(requester, BAR(number), bar->address);
		if ((bar->address != 0U) &&
		    (!is_memory || ((bar->probe != 0U) && (probe != bar->probe)) ||
		     ((pci_read(requester, BAR(number)) & ~BAR_FLAGS) != bar->address))) {
			return false;
		}
		sizes[number] = is_memory ? (BIT(32) - (probe & ~BAR_FLAGS)) : 0U;
		is_upper_half = is_memory && ((probe & BAR_64_BITS) != 0U);
	}
	pci_write(requester, EXPANSION_ROM, 0);
	confine(requester);
	return true;
}

void pci_allow_dma(const struct config_function *function)
{
	command(function->requester, function->command | COMMAND_BUS_MASTER);
}

void pci_forbid_dma(const struct config_function *function)
{
	command(function->requester, function->command);
}

/* No later access to its configuration space can overtake these. */
void pci_quiesce(const struct config_function *function)
{
	BARRIER("dsb sy");
	for (unsigned index = 0;
	     (index < CONFIG_PCI_QUIESCE_WRITES) && (function->quiesce[index].address != 0U); index++) {
		write32(function->quiesce[index].address, function->quiesce[index].value);
	}
}
