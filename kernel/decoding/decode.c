/* The A64 encodings, with the field names of the Arm Architecture Reference Manual. */
#include "decoding/decoding.h"

#define RT(instruction) FIELD(instruction, 0, 5)
#define RN(instruction) FIELD(instruction, 5, 5)
#define RT2(instruction) FIELD(instruction, 10, 5)
#define STACK_POINTER 31U

/* Load/store register (immediate post-indexed and pre-indexed), of general registers. */
#define SINGLE_MASK 0x3f200400U
#define SINGLE 0x38000400U
#define SINGLE_IS_PRE_INDEXED BIT(11)
#define OPC_STORE 0U
#define OPC_LOAD_SIGNED_64 2U
#define OPC_LOAD_SIGNED_32 3U

/* Load/store register pair, in all four forms, of general registers. */
#define PAIR_MASK 0x3e000000U
#define PAIR 0x28000000U
#define PAIR_IS_LOAD BIT(22)
#define PAIR_NO_ALLOCATE 0U
#define PAIR_POST_INDEXED 1U
#define PAIR_PRE_INDEXED 3U
#define OPC_PAIR_32 0U
#define OPC_PAIR_SIGNED_WORDS 1U
#define OPC_PAIR_64 2U

static int64_t signed_field(uint64_t instruction, unsigned lowest, unsigned width)
{
	return (int64_t)(instruction << (64U - lowest - width)) >> (64U - width);
}

static bool spares_its_base(const struct decoded *decoded)
{
	return (decoded->base == STACK_POINTER) || ((decoded->base != decoded->access.registers[0]) &&
						    (decoded->base != decoded->access.registers[1]));
}

static bool decode_single(uint64_t instruction, struct decoded *decoded)
{
	struct access *access = &decoded->access;
	uint64_t opc = FIELD(instruction, 22, 2);

	access->size = (uint8_t)BIT(FIELD(instruction, 30, 2));
	access->count = 1;
	access->registers[1] = access->registers[0];
	access->is_write = opc == OPC_STORE;
	access->sign_extends = opc >= OPC_LOAD_SIGNED_64;
	access->is_wide = opc != OPC_LOAD_SIGNED_32;
	decoded->advance = signed_field(instruction, 12, 9);
	decoded->offset = ((instruction & SINGLE_IS_PRE_INDEXED) != 0U) ? decoded->advance : 0;
	if (access->sign_extends &&
	    (access->size >= (access->is_wide ? sizeof(uint64_t) : sizeof(uint32_t)))) {
		return false;
	}
	return spares_its_base(decoded);
}

static bool decode_pair(uint64_t instruction, struct decoded *decoded)
{
	struct access *access = &decoded->access;
	uint64_t opc = FIELD(instruction, 30, 2);
	uint64_t form = FIELD(instruction, 23, 2);
	bool writes_back = (form == PAIR_POST_INDEXED) || (form == PAIR_PRE_INDEXED);

	access->size = (opc == OPC_PAIR_64) ? sizeof(uint64_t) : sizeof(uint32_t);
	access->count = 2;
	access->registers[1] = (uint8_t)RT2(instruction);
	access->is_write = (instruction & PAIR_IS_LOAD) == 0U;
	access->sign_extends = opc == OPC_PAIR_SIGNED_WORDS;
	access->is_wide = opc != OPC_PAIR_32;

	int64_t distance = signed_field(instruction, 15, 7) * access->size;

	decoded->advance = writes_back ? distance : 0;
	decoded->offset = (form == PAIR_POST_INDEXED) ? 0 : distance;
	if ((opc > OPC_PAIR_64) ||
	    (access->sign_extends && (access->is_write || (form == PAIR_NO_ALLOCATE)))) {
		return false;
	}
	return !writes_back || spares_its_base(decoded);
}

bool decode_access(uint32_t instruction, struct decoded *decoded)
{
	decoded->base = (unsigned)RN(instruction);
	decoded->access.registers[0] = (uint8_t)RT(instruction);
	if ((instruction & SINGLE_MASK) == SINGLE) {
		return decode_single(instruction, decoded);
	}
	return ((instruction & PAIR_MASK) == PAIR) && decode_pair(instruction, decoded);
}
