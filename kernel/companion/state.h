/* What a partition and a vCPU keep of a companion. The rest has a place of its own in the arena. */
#ifndef COMPANION_STATE_H
#define COMPANION_STATE_H

#include <base.h>

struct companion_link {
	struct companion *state; /* NULL if it has none */
	uint64_t heard;          /* those of the partition's interrupts that wake it instead */
};

struct companion_visit {
	bool is_inside; /* the context is the companion's, and the guest's is put aside */
	/* Unless NULL, its core has since dropped the companion's translations, and not the guest's. A switch
	 * stores a pointer in one instruction, and a flag in three. */
	const void *missed_flush;
};

#endif
