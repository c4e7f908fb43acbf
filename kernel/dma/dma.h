/* The DMA of a partition's devices: when they may do it, and what the SMMU has caught them at. */
#ifndef DMA_DMA_H
#define DMA_DMA_H

#include "object/partition.h"
#include <board.h>

#if !BOARD_CONTROLS_DMA
#include "dma/absent.h"
#else

/* Before any RAM is loaded. */
void dma_init(void);
void dma_stop_all(void);

/* The rest need the partition's lock. */
void dma_stop(struct vcpu *caller);
/* In a restart, once no vCPU can tell a device anything more. It takes at least a step of its own. Until
 * it is over it says no, and the vCPU gets WORK_RESTART again. */
bool dma_begin_draining(struct vcpu *first);
/* If it says no, the vCPU gets WORK_START again when its devices are quiet and have their DMA back. */
bool dma_lets_start(struct vcpu *vcpu);
enum outcome dma_step(struct vcpu *vcpu);

#endif

#endif
