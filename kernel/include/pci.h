/* The configuration space of PCI. Only the kernel can reach it. */
#ifndef PCI_H
#define PCI_H

#include <base.h>
#include <config_layout.h>

#define PCI_BUS_OF(requester) ((unsigned)(requester) >> 8)
#define PCI_FUNCTION_SIZE 4096U
#define PCI_IDENTITY 0x00
#define PCI_CLASS 0x08 /* with the revision */
#define PCI_SUBSYSTEM 0x2c

uint32_t pci_read(unsigned requester, unsigned offset);

/* Stops every function on bus 0 from answering and from doing DMA, whatever the firmware left. */
void pci_disable_all(void);
/* Leads it to that bus, and stops every function there. Returns false if it is no root port. */
bool pci_open_port(const struct config_root_port *port, unsigned bus);
/* Places its BARs, and stores the size of each that is for memory. Returns false if one is not as stated. */
bool pci_assign(const struct config_function *function, uint64_t sizes[CONFIG_PCI_BARS]);

void pci_allow_dma(const struct config_function *function);
/* On return, whatever it wrote before has arrived. */
void pci_forbid_dma(const struct config_function *function);
/* Makes the board file's writes to its registers. */
void pci_quiesce(const struct config_function *function);

#endif
