/* What a vCPU knows of its banks as a whole. */
#ifndef BANKS_STATE_H
#define BANKS_STATE_H

#include <base.h>
#include <config_layout.h>
#include <gic.h>

#define BANK_BLOCKS (32U * GIC_WORDS / CONFIG_BANK_SIZE)
#define BANK_RANKINGS 2
/* The rest of a further bank's state holds its direct entries. */
#define BANK_ROOM (CONFIG_BANK_STATE_SIZE - (CONFIG_BANK_SIZE * sizeof(uint64_t)))

/* Sets of banks, which stand to them as a bank's own sets do to its virqs. */
struct bank_ranking {
	uint32_t members;
	uint32_t priority[GIC_PRIORITY_BITS];
};

struct banks {
	uint32_t further;              /* how many there are beside the first */
	uint8_t *room;                 /* for those */
	uint8_t of_block[BANK_BLOCKS]; /* by INTID / CONFIG_BANK_SIZE; 0 for none */
	uint32_t marked;               /* under the partition's lock */
	uint32_t marked_by_own_core;
	uint8_t paused_at;
	struct bank_ranking rankings[BANK_RANKINGS];
};

#endif
