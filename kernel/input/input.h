/* What is typed on the console, for the one partition that is interactive. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "object/partition.h"
#include <profile.h>

#if !PROFILE_HAS_INPUT
#include "input/absent.h"
#else

static inline bool input_may_be_on(void)
{
	return true;
}

static inline bool input_is_on(const struct partition *partition)
{
	return partition->config->console == CONFIG_CONSOLE_INTERACTIVE;
}

bool input_is_waiting(const struct partition *partition);
/* For a driver's look at the flags. */
bool input_seems_empty(struct partition *partition);
/* 0 if nothing waits. */
uint8_t input_take(struct vcpu *vcpu);

/* The rest need the partition's lock. */
void input_reset(struct partition *partition);
/* Takes what the UART holds, and the ring has space for. */
void input_receive(struct partition *partition);
void input_expect_flush(struct partition *partition, bool expected);
/* Whether a byte of its output is part of line editing, and not to be shown. */
bool input_hides(struct partition *partition, uint8_t byte);

/* ---- The unfinished line that the terminal shows, such as a prompt. With the UART's lock held. ---- */

/* Whose it is, or NULL. */
const struct partition *input_open_line(void);
/* Begins it, or adds to it. The count is of printable ASCII characters. */
void input_extend_line(const struct partition *writer, uint32_t erasable);
void input_close_line(void);
/* Whether it is that partition's, and had a character to take back. */
bool input_shorten_line(const struct partition *writer);

#endif

#endif
