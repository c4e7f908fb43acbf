/* The DMA of a partition's devices. */
#ifndef DMA_STATE_H
#define DMA_STATE_H

#include <base.h>

#define CONTEXTS_OF_A_PARTITION 2U /* one for its coherent devices, and one for the others */

/* Under its partition's lock. */
struct dma {
	uint64_t quiet_at;    /* from this tick on, no transfer of an earlier life is left */
	uint32_t functions;   /* by their index in the blob */
	uint32_t contexts;    /* the same */
	uint32_t events_read; /* in the present look at the SMMU's queue */
	uint8_t state;
	bool is_quiesced; /* since it was last stopped */
};

#endif
