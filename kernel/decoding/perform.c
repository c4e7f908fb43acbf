#include "decoding/decoding.h"
#include "devices/devices.h"

OUT_OF_LINE static enum outcome perform_half(struct vcpu *vcpu, const struct access *access, unsigned index,
					     uint64_t value)
{
	uint64_t address = access->address + ((uint64_t)index * access->size);
	unsigned number = access->registers[index];
	uint64_t loaded = 0;

	if (access->is_write) {
		return devices_write(vcpu, address, access->size, value);
	}
	(void)devices_read(vcpu, address, access->size, &loaded);
	if (number < LENGTH(vcpu->context.guest.x)) {
		vcpu->context.guest.x[number] = access_extend(access, loaded);
	}
	return DONE;
}

enum outcome decoding_perform(struct vcpu *vcpu, const struct access *access, uint64_t first, uint64_t second)
{
	enum outcome outcome = perform_half(vcpu, access, 0, first);

	if ((outcome == DONE) && (access->count > 1U)) {
		vcpu->second_half = (struct second_half){.access = *access, .value = second};
		work_add(vcpu, WORK(SECOND_HALF));
	}
	return outcome;
}

/* A device has whole pages, so the one that took the first half takes this. */
enum outcome decoding_step(struct vcpu *vcpu)
{
	return perform_half(vcpu, &vcpu->second_half.access, 1, vcpu->second_half.value);
}
