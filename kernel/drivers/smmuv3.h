/* What the two parts of the SMMUv3's driver share. */
#ifndef DRIVERS_SMMUV3_H
#define DRIVERS_SMMUV3_H

#include "drivers/smmu_common.h"

#define CMDQ_PROD REGISTER(0x98U)
#define CMDQ_CONS REGISTER(0x9cU)

/* The queue always holds the same commands, which empty the SMMU's caches. A flip of this bit gives them all.
 */
#define COMMAND_BITS 2U
#define COMMANDS_WRAP BIT(COMMAND_BITS)
#define COMMANDS_POSITION LOW_BITS(COMMAND_BITS + 1U)

/* After the kernel has written what the SMMU reads, and before it reads what the SMMU has written. */
static inline void smmu_share(const void *bytes, uint64_t size)
{
	if (!BOARD_SMMU_IS_COHERENT) {
		machine_flush(bytes, size);
	}
}

#if BOARD_HAS_CONTEXTS

static inline unsigned smmu_stream_bits(void)
{
	return smmu_config()->stream_bits;
}

void smmu_write_descriptors(bool closed);
uint32_t smmu_source_of(uint32_t stream);

#else

static inline unsigned smmu_stream_bits(void)
{
	return BOARD_STREAM_BITS;
}

static inline void smmu_write_descriptors(bool closed)
{
	(void)closed;
}

static inline uint32_t smmu_source_of(uint32_t stream)
{
	return stream;
}

#endif

#endif
