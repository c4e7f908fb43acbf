/* Physical interrupts that reach C. */
#ifndef DISPATCH_IRQ_H
#define DISPATCH_IRQ_H

#include "object/core.h"

/* Takes what gic_acknowledge has returned. */
void interrupt_take(struct core *core, unsigned acknowledged);
/* The same, with no short way for the kernel's timer. */
void interrupt_take_any(struct core *core, unsigned acknowledged);
/* Takes one that is pending, if any. */
void interrupt_poll(struct core *core);

/* May return early. The loaded guest's interrupts stay pending. */
void interrupt_sleep_until(struct core *core, uint64_t tick);

#endif
