/* What a vCPU keeps of an access that it has decoded. */
#ifndef DECODING_STATE_H
#define DECODING_STATE_H

#include "lib/access.h"

struct pending_access {
	struct access access;
	uint64_t values[2]; /* of a write */
	uint8_t next;       /* of its registers */
};

#endif
