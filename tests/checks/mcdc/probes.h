/* Put before each source that is measured. probes.py explains it. */
__attribute__((unused)) static _Bool always_ = 1;

#include <base.h>

/* Clang would give every condition in a macro's argument the same place. */
#undef LIKELY
#undef UNLIKELY
#define LIKELY
#define UNLIKELY
