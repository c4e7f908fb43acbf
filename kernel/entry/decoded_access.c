/*
 * A data abort without a valid syndrome. The instruction is read once from the guest's RAM, where another
 * vCPU may have changed it since, so it is believed only if it would have caused this very abort.
 */
#include "arch/arch.h"
#include "arch/registers.h"
#include "companion/companion.h"
#include "decoding/decoding.h"
#include "devices/devices.h"
#include "entry/entry.h"
#include "object/guest_copy.h"
#include <wcet.h>

#define SCTLR_E0E BIT(24)
#define SCTLR_EE BIT(25)
#define UNTAGGED_BITS 56
#define TLBI_PAGE(address) FIELD(address, 12, 44)

static bool is_little_endian_a64(const struct context *context)
{
	return ((context->guest.pstate & PSTATE_AARCH32) == 0U) &&
	       ((READ_REGISTER(sctlr_el1) & (came_from_el0(context) ? SCTLR_E0E : SCTLR_EE)) == 0U);
}

/* The guest's stack pointers stay in their registers while it is loaded. */
static uint64_t read_base(const struct vcpu *vcpu, unsigned number)
{
	if (number < LENGTH(vcpu->context.guest.x)) {
		return vcpu->context.guest.x[number];
	}
	return ((vcpu->context.guest.pstate & PSTATE_SP) != 0U) ? READ_REGISTER(sp_el1)
								: READ_REGISTER(sp_el0);
}

static void write_back(struct vcpu *vcpu, const struct decoded *decoded)
{
	uint64_t value = read_base(vcpu, decoded->base) + (uint64_t)decoded->advance;

	if (decoded->base < LENGTH(vcpu->context.guest.x)) {
		vcpu->context.guest.x[decoded->base] = value;
	} else if ((vcpu->context.guest.pstate & PSTATE_SP) != 0U) {
		WRITE_REGISTER(sp_el1, value);
	} else {
		WRITE_REGISTER(sp_el0, value);
	}
}

/* The abort vouches for one page and one direction, and may name any byte of the access. */
static bool matches_abort(const struct access *access, uint64_t start, uint64_t far, uint64_t esr)
{
	uint64_t size = (uint64_t)access->size * access->count;

	return (access->is_write == ((esr & ESR_WNR) != 0U)) &&
	       (FIELD(far - start, 0, UNTAGGED_BITS) < size) && ((start & (access->size - 1U)) == 0U) &&
	       (((start % CONFIG_PAGE_SIZE) + size) <= CONFIG_PAGE_SIZE);
}

/* The guest ran the instruction by a translation that it has since withdrawn. Without it, it takes its own
 * abort. */
static enum outcome fetch_again(uint64_t pc)
{
	__asm__ volatile("tlbi vaae1, %0; dsb nsh" : : "r"(TLBI_PAGE(pc)) : "memory");
	return REPEAT;
}

OUT_OF_LINE enum outcome emulate_decoded_access(struct vcpu *vcpu, uint64_t esr)
{
	uint64_t far = READ_REGISTER(far_el2);
	uint64_t page = HPFAR_PAGE(READ_REGISTER(hpfar_el2));
	bool is_handed_over = companion_claims(vcpu, page);
	struct decoded decoded;
	uint32_t instruction = 0;

	if (!is_unmapped_access(esr) || !is_little_endian_a64(&vcpu->context) || companion_is_inside(vcpu) ||
	    (!is_handed_over && !devices_claim(vcpu, page))) {
		return REFUSED;
	}
	WCET_POINT(decodes);
	if (!guest_fetch(vcpu, (struct guest_address){vcpu->context.guest.pc}, (uint8_t *)&instruction)) {
		return fetch_again(vcpu->context.guest.pc);
	}
	if (!decode_access(instruction, &decoded)) {
		return REFUSED;
	}

	uint64_t start = read_base(vcpu, decoded.base) + (uint64_t)decoded.offset;
	uint64_t first = guest_register(vcpu, decoded.access.registers[0]);
	uint64_t second = guest_register(vcpu, decoded.access.registers[1]);

	if (!matches_abort(&decoded.access, start, far, esr)) {
		return REFUSED;
	}
	decoded.access.address = page | (start % CONFIG_PAGE_SIZE);
	if (is_handed_over) {
		if (companion_take(vcpu)) {
			write_back(vcpu, &decoded);
			step_past(vcpu);
			companion_hand_over(vcpu, &decoded.access, first, second);
		}
		return REPEAT;
	}

	enum outcome outcome = decoding_perform(vcpu, &decoded.access, first, second);

	if (outcome == DONE) {
		write_back(vcpu, &decoded);
	}
	return outcome;
}
