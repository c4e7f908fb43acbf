/* Devices' registers. A read gives anything. An access must be aligned, and lie in a range that its proof has
 * named. */

#define MOST_RANGES 12

struct register_range {
	uint64_t address, size;
};

struct register_range the_ranges[MOST_RANGES] = {{0}};
unsigned the_range_count = 0;

void add_range(uint64_t address, uint64_t size)
{
	RELIES_ON("registers");
	the_ranges[the_range_count].address = address;
	the_ranges[the_range_count].size = size;
	the_range_count++;
}

bool lies_in(uint64_t address, uint64_t size, uint64_t first, uint64_t room)
{
	return address >= first && room >= size && address - first <= room - size;
}

bool is_register(uint64_t address, uint64_t size)
{
	bool found = false;

	for (unsigned index = 0; index < the_range_count; index++) {
		found |= lies_in(address, size, the_ranges[index].address, the_ranges[index].size);
	}
	return found && address % size == 0;
}

/* The accessors themselves are proved on memory of their own width. */
#define ACCESSORS(bits)                                                  \
	uint##bits##_t MODEL(read##bits)(uintptr_t address)              \
	{                                                                \
		CHECK(is_register(address, bits / 8));                   \
		return ANY_NUMBER();                                     \
	}                                                                \
	void MODEL(write##bits)(uintptr_t address, uint##bits##_t value) \
	{                                                                \
		CHECK(is_register(address, bits / 8));                   \
	}                                                                \
	CONTRACT(read##bits)                                             \
	{                                                                \
		address = (uintptr_t)NEW_BYTES(bits / 8);                \
		CALL;                                                    \
	}                                                                \
	CONTRACT(write##bits)                                            \
	{                                                                \
		address = (uintptr_t)NEW_BYTES(bits / 8);                \
		CALL;                                                    \
	}

ACCESSORS(8)
ACCESSORS(16)
ACCESSORS(32)
ACCESSORS(64)

/* In a contract: the function that names the ranges which it may reach. */
#define REACHES(ranges) \
	if (PROVING) {  \
		ranges; \
	}

/* A contract that says no more than that, and what the arguments must be. */
#define DRIVES(function, ranges, condition) \
	CONTRACT(function)                  \
	{                                   \
		REQUIRES(condition);        \
		REACHES(ranges);            \
		CALL;                       \
	}

/* An SMMUv3's is the least that a board file may give. */
#define SMMU_RANGES add_range(BOARD_SMMU_ADDRESS, BOARD_SMMU_VERSION == 3 ? 0x20000 : BOARD_SMMU_SIZE)
