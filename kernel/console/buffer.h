/* A partition's ring of finished lines. */
#ifndef CONSOLE_BUFFER_H
#define CONSOLE_BUFFER_H

#include "lib/line.h"
#include "object/partition.h"
#include <board.h>

#define CONSOLE_BYTES_SENT_IN_A_STEP (80 / BOARD_UART_SLOWNESS)
/* The end of a part counts as two bytes. The last one, and an empty one behind it, may find none left. */
#define CONSOLE_BYTES_OVER 4U

enum text_kind {
	TEXT_LINE,
	TEXT_KERNEL_LINE, /* it has space reserved for it */
	TEXT_UNFINISHED,
	TEXT_ERASURE, /* of the last character of an unfinished line */
};

/* Goes before each text in the ring, at a multiple of its size. */
struct console_entry {
	_Alignas(uint64_t) uint16_t length;
	uint16_t erasable;
	uint32_t kind;
};

#define OUTGOING_PARTS 7

/* A text on its way to the UART, with what goes before and after it. The ring holds it until it has gone. */
struct outgoing {
	struct text_part {
		const char *bytes;
		uint64_t size;
	} parts[OUTGOING_PARTS];
	struct text_part *next;
	struct text_part *end;
	struct console_buffer *owner;
	uint32_t size_in_ring;
};

/* Frees the text that has been sent, and gives the partition's next. Returns false if there is none. */
bool console_buffer_take(struct partition *partition, struct outgoing *outgoing);

/*
 * Empties the line into the buffer, or counts it as dropped. With the partition's lock held.
 * A TEXT_LINE or a TEXT_ERASURE may give way instead, and then it returns false.
 */
bool console_pass_on(struct vcpu *vcpu, struct line *line, enum text_kind kind, uint16_t erasable);

/* In writer.c. Turns a piece of the staged text into lines, unless it gives way. */
bool console_write_staged(struct vcpu *vcpu);
/* In drain.c. A step for its own lines, which sends at most so many bytes. It may be PAUSED. */
enum outcome console_drain_own(struct vcpu *vcpu, uint64_t allowed, bool gives_way);

#endif
