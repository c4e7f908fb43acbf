/* The console's part of a vCPU, a partition and a core. */
#ifndef CONSOLE_STATE_H
#define CONSOLE_STATE_H

#include "lib/line.h"

#define CONSOLE_STAGED_MAX 512U

/* Text that a call has handed over, and that has yet to go into a line. A NUL follows it. */
struct console_staging {
	union {
		uint8_t bytes[CONSOLE_STAGED_MAX + 1U];
		uint64_t words[(CONSOLE_STAGED_MAX / sizeof(uint64_t)) + 1U];
	};
	uint32_t next;
	uint32_t end;
};

struct console_writer {
	struct console_staging staging;
	uint32_t pauses;     /* of its last steps, in a row */
	bool undrained;      /* it has finished lines that the UART may not have had */
	uint32_t code_point; /* of the UTF-8 sequence in progress */
	uint8_t sequence[4];
	uint8_t sequence_length;
	uint8_t sequence_expected;
	/* For the interactive partition alone: */
	uint16_t erasable; /* printable ASCII characters in the line */
	uint32_t length_last_seen;
	struct line line;
};

/* A ring of finished lines. The counts only grow, and wrap. */
struct console_buffer {
	uint32_t name_length; /* of the partition, which stands before each line */
	/* Under the partition's lock. */
	uint32_t added;
	uint32_t dropped;
	/* Under the UART's lock. */
	uint32_t taken;
	uint32_t dropped_and_told;
};

struct console_sweep {
	uint32_t partitions_left;
};

#endif
