#include "decoding/decoding.h"
#include "devices/devices.h"

/* A device has whole pages, so the one that takes the first half takes the second. */
OUT_OF_LINE static enum outcome perform_next(struct vcpu *vcpu)
{
	struct pending_access *pending = &vcpu->pending_access;
	const struct access *access = &pending->access;
	unsigned index = pending->next % LENGTH(pending->values);
	uint64_t address = access->address + ((uint64_t)index * access->size);
	unsigned number = access->registers[index];
	uint64_t loaded = 0;

	if (access->is_write) {
		enum outcome outcome = devices_write(vcpu, address, access->size, pending->values[index]);

		if (outcome != DONE) {
			return outcome;
		}
	} else {
		(void)devices_read(vcpu, address, access->size, &loaded);
		if (number < LENGTH(vcpu->context.guest.x)) {
			vcpu->context.guest.x[number] = access_extend(access, loaded);
		}
	}
	pending->next++;
	return DONE;
}

static bool has_more(const struct vcpu *vcpu)
{
	return vcpu->pending_access.next < vcpu->pending_access.access.count;
}

enum outcome decoding_perform(struct vcpu *vcpu, const struct access *access, uint64_t first, uint64_t second)
{
	enum outcome outcome = DONE;

	vcpu->pending_access = (struct pending_access){.access = *access, .values = {first, second}};
	if (devices_may_give_way(access->address)) {
		outcome = perform_next(vcpu);
	}
	if ((outcome == DONE) && has_more(vcpu)) {
		work_add(vcpu, WORK(ACCESS));
	}
	return outcome;
}

enum outcome decoding_step(struct vcpu *vcpu)
{
	return ((perform_next(vcpu) == REPEAT) || has_more(vcpu)) ? REPEAT : DONE;
}
