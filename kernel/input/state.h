/* A partition's typed input. */
#ifndef INPUT_STATE_H
#define INPUT_STATE_H

#include <base.h>

#define INPUT_BUFFER_SIZE 32U

struct input {
	/* A ring. Reading it takes no lock: vCPUs that race harm only themselves. */
	uint8_t typed[INPUT_BUFFER_SIZE];
	uint8_t typed_added;
	uint8_t typed_taken;
	bool gap_coming;
	uint8_t gaps_in_a_row;
	uint8_t escape; /* how far its output is into an escape sequence */
};

#endif
