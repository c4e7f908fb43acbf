/* What QEMU cannot be made to show of decoded accesses. tests/system/kernel/test_decoding.py has the rest. */
#include "decoding/decoding.h"
#include "cases/cases.h"
#include <gic_registers.h>

#define PRIORITIES (PART_GICR_ADDRESS + GIC_FRAME_SIZE + GIC_IPRIORITYR)

TEST(a_pair_that_finds_the_lock_taken_repeats_only_the_half_that_is_not_done, twins)
{
	const struct access pair = {.address = PRIORITIES, .size = 4, .count = 2, .is_write = true};

	guest_boot();
	CHECK_EQUAL(decoding_perform(A, &pair, 0x10, 0x20), DONE);
	CHECK(work_has(A, WORK(ACCESS)));
	work_remove(A, WORK(ACCESS));
	CHECK(try_lock(&A->partition->lock));
	CHECK_EQUAL(decoding_step(A), REPEAT);
	unlock(&A->partition->lock);
	CHECK_EQUAL(guest_load(PRIORITIES, 4), 0);

	CHECK_EQUAL(decoding_step(A), REPEAT);
	CHECK(try_lock(&A->partition->lock));
	CHECK_EQUAL(decoding_step(A), REPEAT);
	unlock(&A->partition->lock);
	CHECK_EQUAL(guest_load(PRIORITIES, 4), 0x10);

	guest_store(PRIORITIES, 4, 0x30);
	CHECK_EQUAL(decoding_step(A), DONE);
	CHECK_EQUAL(guest_load(PRIORITIES, 4), 0x30);
	CHECK_EQUAL(guest_load(PRIORITIES + 4, 4), 0x20);
}

TEST(a_store_to_the_uart_that_finds_the_lock_taken_is_repeated_by_the_guest, twins)
{
	const struct access byte = {.address = PART_CONSOLE_ADDRESS, .size = 1, .count = 1, .is_write = true};

	guest_boot();
	CHECK(try_lock(&A->partition->lock));
	CHECK_EQUAL(decoding_perform(A, &byte, 'x', 0), REPEAT);
	unlock(&A->partition->lock);
	CHECK_EQUAL(decoding_perform(A, &byte, 'x', 0), DONE);
	CHECK(!work_has(A, WORK(ACCESS)));
	CHECK_EQUAL(A->writer.line.length, 1);
}

TEST(an_unallocated_or_unpredictable_encoding_is_no_access, pair)
{
	static const uint32_t others[] = {
		0xf8804401, /* a signed load of 64 bits */
		0xb8c04401, /* a signed load of 32 bits to 32 */
		0xe9400801, /* a pair with opc 3 */
		0x69000801, /* stgp x1, x2, [x0] */
		0x68400801, /* ldpsw, without allocation */
		0xa8c10001, /* ldp x1, x0, [x0], #16 */
		0xf8200401, /* ldraa x1, [x0] */
		0xd503201f, /* nop */
	};
	struct decoded decoded;

	for (unsigned index = 0; index < LENGTH(others); index++)
		CHECK_EQUAL(decode_access(others[index], &decoded) ? others[index] : 0, 0);
	CHECK(decode_access(0xa9400001, &decoded)); /* ldp x1, x0, [x0] */
}

static bool decodes(uint32_t instruction)
{
	struct decoded decoded;

	return decode_access(instruction, &decoded);
}

TEST(an_access_with_write_back_is_decoded_unless_it_loads_or_stores_its_own_base, pair)
{
	CHECK(decodes(0xb8404441) && !decodes(0xb8404442)); /* ldr w1 or w2, [x2], #4 */
	CHECK(decodes(0x29810c41) && !decodes(0x29810841)); /* stp w1, w3 or w2, [x2, #8]! */
	CHECK(decodes(0xb80047ff) && decodes(0x28810c41));  /* str wzr, [sp], #4; stp w1, w3, [x2], #8 */
	CHECK(decodes(0x29400841));                         /* ldp w1, w2, [x2] */
}

TEST(only_a_load_that_widens_is_signed, pair)
{
	CHECK(decodes(0xb8804441) && !decodes(0xf8804441));  /* ldrsw, and the same of 64 bits */
	CHECK(decodes(0x78c04441) && !decodes(0xb8c04441));  /* ldrsh to 32 bits, and the same of 32 */
	CHECK(decodes(0x69400c41));                          /* ldpsw */
	CHECK(!decodes(0x69000c41) && !decodes(0x68400c41)); /* as a store, and without allocation */
}
