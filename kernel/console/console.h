/*
 * The console. A vCPU writes a line, the finished line waits in its partition's buffer, and
 * whichever core gets the UART's lock drains it from there. Nothing here waits while a plan runs.
 */
#ifndef CONSOLE_CONSOLE_H
#define CONSOLE_CONSOLE_H

#include "lib/line.h"
#include "object/core.h"
#include "object/guest_copy.h"
#include "object/vcpu.h"

#define KERNEL_PREFIX "[partita] "
#define STATUS_FAILED 1

void console_init(struct partition *partition);

/* ---- From a guest's bytes to lines. With the partition's lock held. ---- */

/* Returns false if it gives way, and must be given the byte again. */
bool console_put(struct vcpu *vcpu, uint8_t byte);
/* Shows the line if it has stopped growing, as a prompt has. Returns whether it did. */
bool console_show_unfinished(struct vcpu *vcpu);
void console_drop_unfinished(struct vcpu *vcpu);
/* A line of the kernel's about the vCPU. It is emptied. */
void console_report(struct vcpu *vcpu, struct line *line);

/* ---- The hypercall ---- */

enum outcome console_print(struct vcpu *vcpu, struct guest_buffer text);

/* ---- From the buffers to the UART ---- */

bool console_buffer_is_filling(const struct partition *partition);
/* The steps of WORK_DRAIN, for the vCPU's own lines, and of WORK_RETRY_DRAIN, for anyone's too. */
enum outcome console_drain_step(struct vcpu *vcpu);
enum outcome console_retry_step(struct vcpu *vcpu);
/* Has WORK_RETRY_DRAIN come soon. */
void console_look_again(struct vcpu *vcpu);
/* A sweep goes round the partitions, if any had to leave lines behind. BLOCKED means a full UART. */
bool console_sweep_is_due(const struct core *core);
enum outcome console_sweep_step(struct core *core, bool gives_way);

/* ---- For the system's start and end only. They wait for the UART, and take no lock. ---- */

void console_flush(void);
void console_finish_line(void);
void console_send_and_wait(struct line *line);
void console_boot_notice(const char *text);
_Noreturn void console_power_off(unsigned status);

/* For an image that cannot run here. They work with the MMU off, and without the blob. */
_Noreturn void panic(const char *reason);
_Noreturn void panic_about(const char *reason, const char *name);
_Noreturn void panic_with_value(const char *label, uint64_t found, uint64_t expected, unsigned base);
_Noreturn void panic_without_core(unsigned index);

static inline void panic_on(const char *problem)
{
	if (problem != NULL) {
		panic(problem);
	}
}

#endif
