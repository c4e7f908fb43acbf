#include "object/guest_copy.h"
#include "areas/areas.h"
#include "object/continuation.h"
#include "object/partition.h"
#include <speculation.h>
#include <wcet.h>

#define UNCACHED_PIECE_SIZE 128
#define CHARACTERS_IN_A_PIECE 4U

/* Where the kernel can reach a byte of a guest's, and the rest of its page. */
struct reached {
	uint8_t *bytes;
	bool valid;
	bool write_back;
};

MEASURED_PATH static struct reached reach(const struct vcpu *vcpu, struct guest_address address, bool write)
{
	struct translation translation = machine_translate(address.value, write);

	if (!translation.valid) {
		return (struct reached){.valid = false};
	}

	struct guest_range ram = areas_ram(&vcpu->ram_range, vcpu->ram_size);
	uint64_t offset = translation.address - ram.address;

	if (offset >= ram.size) {
		return (struct reached){.valid = false};
	}
	return (struct reached){.bytes = vcpu->ram + CONFINED(offset, ram.size),
				.valid = true,
				.write_back = translation.write_back};
}

OUT_OF_LINE MEASURED_PATH static struct reached reach_area(const struct vcpu *vcpu,
							   struct guest_address address, bool write)
{
	struct translation translation = machine_translate(address.value, write);
	uint64_t offset = areas_offset(vcpu->partition->config, translation.address, write);

	if (!translation.valid || (offset >= vcpu->ram_size)) {
		return (struct reached){.valid = false};
	}
	return (struct reached){.bytes = vcpu->ram + CONFINED(offset, vcpu->ram_size),
				.valid = true,
				.write_back = translation.write_back};
}

/* The search is a piece of its own. */
OUT_OF_LINE static struct reached reach_further(const struct vcpu *vcpu, struct guest_address address,
						bool write)
{
	call_give_way(vcpu);

	struct reached guest = reach_area(vcpu, address, write);

	call_give_way(vcpu);
	return guest;
}

MEASURED_PATH static struct reached reach_any(const struct vcpu *vcpu, struct guest_address address,
					      bool write)
{
	struct reached guest = reach(vcpu, address, write);

	if (UNLIKELY(!guest.valid) && areas_exist(vcpu->partition->config)) {
		return reach_further(vcpu, address, write);
	}
	return guest;
}

static uint64_t rest_of_page(struct guest_address address)
{
	return CONFIG_PAGE_SIZE - (address.value % CONFIG_PAGE_SIZE);
}

static struct guest_address past(struct guest_address address, uint64_t size)
{
	return (struct guest_address){address.value + size};
}

bool guest_is_null(struct guest_address address)
{
	return address.value == 0U;
}

struct guest_buffer guest_part(struct guest_buffer buffer, uint64_t offset, uint64_t most)
{
	return (struct guest_buffer){past(buffer.start, offset), lesser(buffer.size - offset, most)};
}

static bool is_in_one_page(struct guest_address address, uint64_t size)
{
	return ((address.value % CONFIG_PAGE_SIZE) + size) <= CONFIG_PAGE_SIZE;
}

/* Returns how many bytes are left. */
static uint64_t copy(const struct vcpu *vcpu, void *destination, const void *source, uint64_t size)
{
	WCET_LOOP(burst_copied, CONFIG_PAGE_SIZE / MACHINE_COPY_BURST);
	AWAIT_CHECKS(); /* of the size, too */
	return machine_copy(&vcpu->context, destination, source, size);
}

bool guest_read_at_once(const struct vcpu *vcpu, void *destination, struct guest_address source,
			uint64_t size)
{
	if (UNLIKELY(!is_in_one_page(source, size))) {
		return false;
	}

	struct reached guest = reach(vcpu, source, false);

	return LIKELY(guest.valid && guest.write_back) && (copy(vcpu, destination, guest.bytes, size) == 0U);
}

bool guest_write_at_once(const struct vcpu *vcpu, struct guest_address destination, const void *source,
			 uint64_t size)
{
	if (UNLIKELY(!is_in_one_page(destination, size))) {
		return false;
	}

	struct reached guest = reach(vcpu, destination, true);

	return LIKELY(guest.valid && guest.write_back) && (copy(vcpu, guest.bytes, source, size) == 0U);
}

bool guest_fetch(const struct vcpu *vcpu, struct guest_address source, uint8_t *instruction)
{
	struct reached guest = reach(vcpu, source, false);

	if (!guest.valid && areas_exist(vcpu->partition->config)) {
		guest = reach_area(vcpu, source, false);
	}
	if (!guest.valid || !is_in_one_page(source, sizeof(uint32_t))) {
		return false;
	}
	AWAIT_CHECKS();
	if (!guest.write_back) {
		machine_flush(guest.bytes, sizeof(uint32_t));
	}
	return machine_copy(&vcpu->context, instruction, guest.bytes, sizeof(uint32_t)) == 0U;
}

OUT_OF_LINE bool guest_check(const struct vcpu *vcpu, struct guest_buffer buffer, uint64_t *done, bool write)
{
	if ((buffer.size - 1U) > (UINT64_MAX - buffer.start.value)) {
		return false; /* it wraps around */
	}
	/*@ loop assigns *done;
	    loop variant buffer.size - *done; */
	for (call_give_way(vcpu); *done < buffer.size; call_give_way(vcpu)) {
		struct guest_address address = past(buffer.start, *done);

		if (!reach_any(vcpu, address, write).valid) {
			return false;
		}
		*done += lesser(rest_of_page(address), buffer.size - *done);
	}
	return true;
}

/* Copies some of the bytes, and says how many. */
static uint64_t copy_some(const struct vcpu *vcpu, struct reached guest, uint8_t *ours, uint64_t size,
			  bool write)
{
	if (!guest.write_back) {
		/* The guest goes past the caches, so they must hold none of its bytes before or after. */
		size = lesser(size, UNCACHED_PIECE_SIZE);
		AWAIT_CHECKS();
		machine_flush(guest.bytes, size);
	}

	uint64_t left = write ? copy(vcpu, guest.bytes, ours, size) : copy(vcpu, ours, guest.bytes, size);

	if (!guest.write_back) {
		machine_flush(guest.bytes, size);
	}
	return size - left;
}

/* It ends by giving way, so that its caller begins a whole piece. */
OUT_OF_LINE static bool copy_rest(const struct vcpu *vcpu, struct guest_buffer buffer, uint64_t *done,
				  uint8_t *ours, bool write)
{
	call_give_way(vcpu);
	/*@ loop assigns copied, *done, ((char *)ours)[0 .. (write != 0 ? 0 : buffer.size) - 1];
	    loop assigns ((char *)vcpu->ram)[0 .. (write != 0 ? vcpu->ram_size : 0) - 1];
	    loop variant buffer.size - copied; */
	for (uint64_t copied = *done; copied < buffer.size;) {
		struct guest_address address = past(buffer.start, copied);
		struct reached guest = reach_any(vcpu, address, write);

		if (!guest.valid) {
			return false;
		}
		call_give_way(vcpu);
		copied += copy_some(vcpu, guest, ours + copied,
				    lesser(rest_of_page(address), buffer.size - copied), write);
		*done = copied;
		call_give_way(vcpu);
	}
	return true;
}

bool guest_read(const struct vcpu *vcpu, struct guest_buffer source, uint64_t *done, uint8_t *destination)
{
	return copy_rest(vcpu, source, done, destination, false);
}

bool guest_write(const struct vcpu *vcpu, struct guest_buffer destination, uint64_t *done,
		 const uint8_t *source)
{
	return copy_rest(vcpu, destination, done, (uint8_t *)source, true);
}

OUT_OF_LINE int64_t guest_write_record(const struct vcpu *vcpu, struct guest_address destination,
				       const void *record, uint64_t size)
{
	struct guest_buffer buffer = {.start = destination, .size = size};
	uint64_t checked = 0;
	uint64_t copied = 0;

	call_give_way(vcpu);
	if (!is_in_one_page(destination, size) && !guest_check(vcpu, buffer, &checked, true)) {
		return PART_E_ADDRESS;
	}
	return guest_write(vcpu, buffer, &copied, record) ? 0 : PART_E_ADDRESS;
}

OUT_OF_LINE int64_t guest_read_text(const struct vcpu *vcpu, char *text, struct guest_address source,
				    uint64_t most)
{
	uint64_t copied = 0;
	uint64_t length = 0;

	WCET_LOOP(character_read, CHARACTERS_IN_A_PIECE);
	/*@ loop invariant length <= most;
	    loop assigns length, copied, text[0 .. most - 1];
	    loop variant most - length; */
	for (; length < most; length++) {
		WCET_TURN(character_read);
		/* A page is touched only if the text reaches into it. */
		if (length == copied) {
			struct guest_buffer page = {
				source, lesser(most, copied + rest_of_page(past(source, copied)))};

			if (!guest_read(vcpu, page, &copied, (uint8_t *)text)) {
				call_give_way(vcpu);
				return -1;
			}
		}
		if (text[length] == '\0') {
			break;
		}
		if ((length % CHARACTERS_IN_A_PIECE) == 0U) {
			WCET_LOOP(character_read, CHARACTERS_IN_A_PIECE);
			call_give_way(vcpu);
		}
	}
	call_give_way(vcpu);

	uint64_t rest = most - length;

	WCET_AT_MOST(rest, PART_ERROR_MESSAGE_MAX);
	(void)memset(&text[length], 0, rest);
	return (int64_t)length;
}
