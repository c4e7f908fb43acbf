/* kernel/dma */

#if BOARD_CONTROLS_DMA

#define ARE_FUNCTIONS(set) ((set) <= LOW_BITS(the_header.functions.count))
#define ARE_CULPRITS(set) (BOARD_HAS_CONTEXTS ? ARE_CONTEXTS(set) : ARE_FUNCTIONS(set))

INVARIANT(partition, dma, of_the_blob)
{
	HOLDS(ARE_FUNCTIONS(partition->dma.functions) && ARE_CONTEXTS(partition->dma.contexts));
}

CONTRACT(dma_init)
{
#if BOARD_HAS_SMMU
	REACHES(SMMU_RANGES);
#endif
	CALL;
}

LOOP(dma_init, 2)
{
	CHANGES_NOTHING_READ(dma);
}

LOOP(start_drain_time, 1)
{
	HOLDS(ARE_CONTEXTS(left));
}

/* ---- Functions ---- */

#if BOARD_HAS_PCI

#define TAKES_FUNCTIONS(function, least)                     \
	CONTRACT(function)                                   \
	{                                                    \
		REQUIRES(ARE_FUNCTIONS(functions));          \
		CALL;                                        \
	}                                                    \
	LOOP(function, 1)                                    \
	{                                                    \
		HOLDS(left >= least && ARE_FUNCTIONS(left)); \
	}

TAKES_FUNCTIONS(functions_allow, 0)
TAKES_FUNCTIONS(functions_forbid, 1)
TAKES_FUNCTIONS(functions_quiesce, 0)
APART(functions_init);

ALWAYS(variable, number_of_stream)
{
	HOLDS(value <= the_header.functions.count);
}

FAULT(functions_init, "(index + 1)", "(index + 2)");

#else
NEVER_RUNS(function_of_stream, "", "Without PCI an SMMU has contexts, and an event names one of those.");
#endif

/* ---- Violations ---- */

INVARIANT(variable, culprits, have_accesses)
{
	for (unsigned index = 0; index < LENGTH(culprits); index++) {
		HOLDS(culprits[index].first.access <= PART_ACCESS_EXECUTE);
	}
}

CONTRACT(those_that_are)
{
	REQUIRES(ARE_CULPRITS(among));
	CALL;
	ENSURES(ARE_CULPRITS(result));
}

LOOP(those_that_are, 1)
{
	HOLDS(ARE_CULPRITS(left) && ARE_CULPRITS(found));
}

LOOP(acquit, 1)
{
	HOLDS(ARE_CULPRITS(left));
}

CONTRACT(violations_read)
{
	POINTS(dma, &the_partition.dma);
	CALL;
	CHANGES(dma->events_read);
}

LOOP(violations_read, 1)
{
	HOLDS(ARE_CULPRITS(caught));
}

APART(violations_raise);

#if BOARD_HAS_CONTEXTS
FAULT(note, "index >= ", "index > ");
#endif

#endif
