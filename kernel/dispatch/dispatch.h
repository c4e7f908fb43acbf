/* The kernel's main loop. Whenever it cannot return straight to a guest, it ends up here. */
#ifndef DISPATCH_DISPATCH_H
#define DISPATCH_DISPATCH_H

#include "object/core.h"

void cyclic_init(struct core *core);
/* Follows the plan, and does each vCPU's pending work in its own time, until there is a guest to enter. */
FOR_ASSEMBLY _Noreturn void dispatch(struct core *core);
/* The same, after an interrupt that has been acknowledged. */
FOR_ASSEMBLY _Noreturn void dispatch_interrupt(struct core *core, unsigned acknowledged);

#endif
