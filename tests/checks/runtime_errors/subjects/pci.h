/* kernel/pci, and the driver of PCI. */

FACT(config_header, functions, count)
{
	ASSUME("function-count", record->functions.count <= (BOARD_HAS_PCI ? CONFIG_MAX_FUNCTIONS : 0));
}

CONTRACT(virtual_bus_claims)
{
	CALL;
}

CONTRACT(virtual_bus_read)
{
	REQUIRES(IS_SIZE(size));
	CALL;
}

#if BOARD_HAS_PCI

CONTRACT(set_up)
{
	OBJECT(function);
	REQUIRES(is_requester(function->requester) && writes_words(function));
	CALL;
}

LOOP(pci_init, 1)
{
}

FAULT(word_at, "word < ", "word <= ");

extern const bool the_mapped_buses[256];

bool is_requester(unsigned requester)
{
	return requester <= UINT16_MAX && (requester < 256 || the_mapped_buses[requester / 256]);
}

FACT(config_function, requester, is_mapped)
{
	ASSUME("function-requesters",
	       record->requester < BIT(BOARD_STREAM_BITS) && is_requester(record->requester));
}

FACT(config_function, port, on_first_bus)
{
	ASSUME("function-requesters", record->port.requester < 256);
}

FACT(config_function, partition, exists)
{
	ASSUME("dma-owners", record->partition < the_header.partitions.count);
}

bool writes_words(const struct config_function *function)
{
	bool all = true;

	for (unsigned index = 0; index < CONFIG_PCI_QUIESCE_WRITES; index++) {
		all &= function->quiesce[index].address % sizeof(uint32_t) == 0;
	}
	return all;
}

FACT(config_function, quiesce, aligned)
{
	ASSUME("quiesce-writes", writes_words(record));
}

/* ---- Three functions reach configuration space, and each only that of the function that it is given. ----
 */

#define SPACE_OF(requester)                                               \
	add_range(CONFIG_PCI_BUS_ADDRESS - requester / 256 * 0x100000UL + \
			  requester % 256 * PCI_FUNCTION_SIZE,            \
		  PCI_FUNCTION_SIZE)
#define IS_WORD_BELOW(offset, end) ((offset) < (end) && (offset) % sizeof(uint32_t) == 0)

DRIVES(pci_read, SPACE_OF(requester), is_requester(requester) && IS_WORD_BELOW(offset, PCI_FUNCTION_SIZE))
DRIVES(pci_write, SPACE_OF(requester), is_requester(requester) && IS_WORD_BELOW(offset, PCI_FUNCTION_SIZE))
DRIVES(command, SPACE_OF(requester), is_requester(requester))

LOOP(disable_slot, 1)
{
	HOLDS(requester >= first);
}

LOOP(pci_disable_all, 1)
{
	HOLDS(first % 8 == 0);
}

LOOP(find_capability, 1)
{
	HOLDS(IS_WORD_BELOW(offset, 256));
}

LOOP(find_extended_capability, 1)
{
	HOLDS(IS_WORD_BELOW(offset, PCI_FUNCTION_SIZE));
}

FAULT(confine, "(acs + 4) < ", "acs < ");

CONTRACT(pci_open_port)
{
	OBJECT(port);
	REQUIRES(port->requester < 256 && bus < 256 && is_requester(bus * 256));
	CALL;
}

#define A_FUNCTION(function) \
	OBJECT(function);    \
	REQUIRES(is_requester((function)->requester))

CONTRACT(pci_assign)
{
	A_FUNCTION(function);
	ROOM(sizes, CONFIG_PCI_BARS * sizeof(uint64_t));
	CALL;
	CHANGES_BYTES(sizes, CONFIG_PCI_BARS * sizeof(uint64_t));
}

LOOP(pci_assign, 1)
{
	CHANGES_NOTHING_READ(sizes);
}

CONTRACT(pci_allow_dma)
{
	A_FUNCTION(function);
	CALL;
}

CONTRACT(pci_forbid_dma)
{
	A_FUNCTION(function);
	CALL;
}

void quiesce_ranges(const struct config_function *function)
{
	for (unsigned index = 0; index < CONFIG_PCI_QUIESCE_WRITES; index++) {
		add_range(function->quiesce[index].address,
			  function->quiesce[index].address != 0 ? sizeof(uint32_t) : 0);
	}
}

UNROLL(pci_quiesce, 1, CONFIG_PCI_QUIESCE_WRITES);

CONTRACT(pci_quiesce)
{
	OBJECT(function);
	REQUIRES(writes_words(function));
	REACHES(quiesce_ranges(function));
	CALL;
}

#endif
