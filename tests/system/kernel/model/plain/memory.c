/* The kernel's own drivers/mmio.h, on ordinary memory. Each width is written, and read back. */
#include "drivers/mmio.h"

uint64_t model_write_and_read(uintptr_t place, unsigned width, uint64_t value)
{
	switch (width) {
	case 1:
		write8(place, (uint8_t)value);
		return read8(place);
	case 2:
		write16(place, (uint16_t)value);
		return read16(place);
	case 4:
		write32(place, (uint32_t)value);
		return read32(place);
	default:
		write64(place, value);
		return read64(place);
	}
}
