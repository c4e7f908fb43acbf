/* A core that follows the cyclic plans. */
#ifndef DISPATCH_CYCLIC_H
#define DISPATCH_CYCLIC_H

#include "object/core.h"

/* At a window's end. It enters the next slot's guest itself, unless there is none or it has pending work. */
void cyclic_next_window(struct core *core, uint64_t now);
void cyclic_next_window_traced(struct core *core, uint64_t now);
/* Any core records the changes that it has followed. */
void cyclic_trace_plan(struct core *core);

#endif
