/* Device registers, in the model. */
#ifndef MODEL_MMIO_H
#define MODEL_MMIO_H

#include "model.h"
#include <base.h>

static inline uint32_t read32(uintptr_t place)
{
	return model_access("read", "", place, 0);
}

static inline uint64_t read64(uintptr_t place)
{
	return model_access("read", "", place, 0);
}

static inline void write8(uintptr_t place, uint8_t value)
{
	(void)model_access("write", "", place, value);
}

static inline void write32(uintptr_t place, uint32_t value)
{
	(void)model_access("write", "", place, value);
}

static inline void write64(uintptr_t place, uint64_t value)
{
	(void)model_access("write", "", place, value);
}

#endif
