/*
 * The console of a system with a flow policy. How many steps a vCPU gives to the UART, when, and how long
 * each takes, follow from what it has itself printed. So it cannot tell what the others print.
 */
#ifndef PADDING_PADDING_H
#define PADDING_PADDING_H

#include "object/vcpu.h"
#include <profile.h>

#if !PROFILE_HAS_PADDING
#include "padding/absent.h"
#include <wcet.h>
#else

static inline bool padding_is_on(void)
{
	uint32_t pads = config()->pads_console;

	WCET_ZERO_UNLESS(pads, padding);
	return pads != 0U;
}

/* The tick until which putting a text into the ring must last, if it begins now. */
uint64_t padding_end_of_text(uint32_t length);
/* For a text that takes at most that size on the wire. */
void padding_owe(struct vcpu *vcpu, uint32_t size, uint32_t sent_in_a_step);
/* Waits out a step of draining. What it returns follows from what the vCPU owes alone. */
enum outcome padding_finish_step(struct vcpu *vcpu, uint64_t began);

#endif

#endif
