/* Holds each owned function against the board file, and sets it up. */
#include "console/console.h"
#include "pci/pci.h"
#include <pci.h>

static void expect(const char *label, unsigned requester, unsigned offset, uint32_t stated)
{
	uint32_t found = pci_read(requester, offset);

	if (found != stated) {
		panic_with_value(label, found, stated, 16);
	}
}

static void expect_as_shown(const char *label, const struct config_function *function, unsigned offset)
{
	if (function->space[0] != 0U) {
		expect(label, function->requester, offset, function->space[offset / sizeof(uint32_t)]);
	}
}

static void open_port(const struct config_function *function)
{
	expect("a PCI root port's identity is ", function->port.requester, PCI_IDENTITY,
	       function->port.identity);
	if (!pci_open_port(&function->port, PCI_BUS_OF(function->requester))) {
		panic("a PCI bridge is not the root port that the board file says");
	}
}

/* A BAR that is larger than the board file says, or that it leaves out, could answer in another's place. */
static bool covers_another(const struct config_bar *bar, uint64_t size)
{
	for (unsigned index = 0; index < config()->functions.count; index++) {
		for (unsigned number = 0; number < CONFIG_PCI_BARS; number++) {
			const struct config_bar *other = &pci_function_at(index)->bars[number];

			if ((other != bar) && (other->address != 0U) &&
			    (((uint64_t)other->address - bar->address) < size)) {
				return true;
			}
		}
	}
	return false;
}

static void set_up(const struct config_function *function)
{
	uint64_t sizes[CONFIG_PCI_BARS] = {0};

	expect("a PCI device's identity is ", function->requester, PCI_IDENTITY, function->identity);
	expect_as_shown("a PCI device's class and revision are ", function, PCI_CLASS);
	expect_as_shown("a PCI device's subsystem is ", function, PCI_SUBSYSTEM);

	bool fits = pci_assign(function, sizes);

	for (unsigned number = 0; number < CONFIG_PCI_BARS; number++) {
		fits = fits && !covers_another(&function->bars[number], sizes[number]);
	}
	if (!fits) {
		panic("a PCI device's BAR is not as the board file says");
	}
	pci_forbid_dma(function);
	pci_quiesce(function);
}

void pci_init(void)
{
	unsigned bus = 0;

	pci_disable_all();
	for (unsigned index = 0; index < config()->functions.count; index++) {
		const struct config_function *function = pci_function_at(index);

		if (PCI_BUS_OF(function->requester) != bus) {
			open_port(function);
		}
		bus = PCI_BUS_OF(function->requester);
		set_up(function);
	}
}
