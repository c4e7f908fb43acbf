/*
 * How a hypercall gives way: to an interrupt, and to the end of its vCPU's time.
 *
 * - A call does its work in pieces, with call_give_way between them. A piece and the way back to the guest
 *   are at most PIECE_INSTRUCTIONS of layout/costs.py long.
 * - To give way, it drops its stack and enters the guest at the HVC, with PART_CALL_RESUMED added in w0. The
 *   guest takes its interrupt there, may make any other call, and need never come back.
 * - So a call holds no lock between pieces, and changes nothing that others see until its last. Its subject
 *   keeps its progress, or else it begins again, which is a setback.
 * - After MOST_SETBACKS the guest's interrupts are masked until the call ends, so that it does end. It still
 *   gives way to the kernel's own.
 */
#ifndef OBJECT_CONTINUATION_H
#define OBJECT_CONTINUATION_H

#include "object/vcpu.h"
#include <wcet.h>

/* The upper half of x0 is no part of the function's number, and holds a ticket and the setbacks. */
#define CALL_TICKET_SHIFT 32
#define CALL_TICKET_BITS 30
#define CALL_SETBACKS_SHIFT 62
#define MOST_SETBACKS 3U

static inline void call_begin(struct vcpu *vcpu, uint32_t function)
{
	vcpu->context.guest.x[0] = function | PART_CALL_RESUMED;
}

/* For code that has first to drop a lock. */
IN_LINE static bool call_must_give_way(const struct vcpu *vcpu)
{
	if (UNLIKELY(machine_interrupt_pending() || (machine_counter() >= vcpu->context.last_piece))) {
		return true;
	}
	WCET_POINT(piece_fits);
	return false;
}

/* For work of several pieces that cannot give way. It is false if it should give way first. */
bool call_has_time(const struct vcpu *vcpu, uint64_t pieces);

static inline _Noreturn void call_pause(const struct vcpu *vcpu)
{
	machine_enter(&vcpu->context);
}

/* Pauses the call if it must. */
void call_give_way(const struct vcpu *vcpu);

/* A ticket names the progress that a subject keeps for the call. It begins as 0. */
static inline uint32_t call_ticket(const struct vcpu *vcpu)
{
	return (uint32_t)FIELD(vcpu->context.guest.x[0], CALL_TICKET_SHIFT, CALL_TICKET_BITS);
}

static inline void call_set_ticket(struct vcpu *vcpu, uint32_t ticket)
{
	vcpu->context.guest.x[0] ^= (uint64_t)(call_ticket(vcpu) ^ ticket) << CALL_TICKET_SHIFT;
}

void call_note_setback(struct vcpu *vcpu);

/* Undoes the masking, if there was any. */
IN_LINE static void call_unmask(struct vcpu *vcpu)
{
	struct guest_registers *guest = &vcpu->context.guest;

	guest->pstate &= ~guest->masked_for_call;
	guest->masked_for_call = 0;
}

/* For a call that has done a part of its work for good. */
static inline void call_forget_setbacks(struct vcpu *vcpu)
{
	vcpu->context.guest.x[0] &= LOW_BITS(CALL_SETBACKS_SHIFT);
	call_unmask(vcpu);
}

#endif
