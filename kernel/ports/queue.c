#include "ports/queue.h"
#include <base.h>

static uint32_t entry_after(uint32_t entry, uint32_t depth)
{
	return (entry == depth) ? 0U : (entry + 1U);
}

struct queue_turn queue_look(const struct queue *queue, uint32_t depth)
{
	uint32_t tail = queue->tail;
	uint32_t next = entry_after(tail, depth);
	uint32_t full = next == LOAD_ACQUIRE(&queue->head);

	/* Arithmetic, not a branch: a sender must not be able to time what the receiver has done. */
	int32_t back = (int32_t)full * ((int32_t)tail - (int32_t)next);

	return (struct queue_turn){.entry = tail, .next = (uint32_t)((int32_t)next + back), .full = full};
}

void queue_publish(struct queue *queue, struct queue_turn turn)
{
	STORE_RELEASE(&queue->dropped, queue->dropped + turn.full);
	/* Publish the message before the index: the receiver may be on another core. */
	STORE_RELEASE(&queue->tail, turn.next);
}

bool queue_is_empty(const struct queue *queue)
{
	return queue->head == LOAD_ACQUIRE(&queue->tail);
}

uint32_t queue_length(const struct queue *queue, uint32_t depth)
{
	uint32_t head = LOAD_ACQUIRE(&queue->head);
	uint32_t tail = LOAD_ACQUIRE(&queue->tail);

	return (tail >= head) ? (tail - head) : (tail + ((depth + 1U) - head));
}

uint32_t queue_untold_drops(const struct queue *queue)
{
	return LOAD_ACQUIRE(&queue->dropped) - queue->dropped_and_told;
}

uint32_t queue_consume(struct queue *queue, uint32_t depth)
{
	uint32_t dropped = LOAD_ACQUIRE(&queue->dropped);
	uint32_t untold = dropped - queue->dropped_and_told;

	queue->dropped_and_told = dropped;
	STORE_RELEASE(&queue->head, entry_after(queue->head, depth));
	return untold;
}
