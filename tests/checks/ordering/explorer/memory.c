/*
 * Meets every access, and learns which bytes the cores share. Those that are stored atomically, or that
 * change in a listed race, become cells of the model. All others are used in place, which is right while they
 * do not race.
 */
#include "explorer/internal.h"
#include <string.h>

#define TABLE_SIZE 65536
#define MOST_CELLS 96
#define MOST_EXEMPT 8
#define CALLER ((uintptr_t)__builtin_return_address(0))

/* Masks have a bit for each byte. */
static struct word {
	uint8_t *bytes;
	/* Of all executions so far: */
	bool is_exempt, is_written, is_shared;
	uint8_t users;
	uint8_t writers[WORD];
	uint8_t atomic, raced, changed;
	uint8_t cuts;     /* some access begins there, or ends before */
	uint8_t modelled; /* they are in cells */
	/* Of this one: */
	bool is_saved;
	uint8_t cells[WORD]; /* 1 more than the number of the cell that begins there */
	unsigned history;
	uint64_t saved;
} table[TABLE_SIZE];
static unsigned word_count;

static struct word *saved[TABLE_SIZE];
static unsigned saved_count;
static struct cell all_cells[MOST_CELLS];
static unsigned cell_count;

static struct {
	uintptr_t start, size;
} exempt[MOST_EXEMPT];
static unsigned exempt_count;

/* A hook runs before its store, so the value is known only at the next. */
static struct word *stored;
static uint64_t before_store;

void explorer_exempt(const void *bytes, size_t size)
{
	if (exempt_count == MOST_EXEMPT)
		search_give_up("too much is exempt");
	exempt[exempt_count].start = (uintptr_t)bytes;
	exempt[exempt_count++].size = size;
}

static struct word *word_at(uintptr_t address)
{
	uint8_t *bytes = (uint8_t *)(address - address % WORD);
	unsigned index = (unsigned)(address / WORD * UINT64_C(0x9e3779b97f4a7c15) >> 32) % TABLE_SIZE;

	for (; table[index].bytes != bytes; index = (index + 1) % TABLE_SIZE) {
		if (table[index].bytes != NULL)
			continue;
		if (++word_count > TABLE_SIZE / 2)
			search_give_up("the cores touch too much memory");
		table[index].bytes = bytes;
		for (unsigned each = 0; each < exempt_count; each++)
			table[index].is_exempt |= address - exempt[each].start < exempt[each].size;
		break;
	}
	return &table[index];
}

static void save(struct word *word)
{
	if (word->is_saved)
		return;
	word->is_saved = true;
	memcpy(&word->saved, word->bytes, WORD);
	saved[saved_count++] = word;
}

static _Noreturn void begin_again(void)
{
	search_note_lesson();
	search_abandon();
}

static void update_cells(struct word *word)
{
	uint8_t modelled = word->atomic | ((word->raced & word->changed) != 0 ? word->raced : 0);

	if (modelled != word->modelled) {
		word->modelled = modelled;
		begin_again();
	}
}

static void learn(struct word *word, struct access access)
{
	uint8_t core = (uint8_t)(1 << this_core);
	uint8_t cuts = word->cuts | (uint8_t)(access.bytes ^ access.bytes << 1);
	bool is_news = ((cuts ^ word->cuts) & word->modelled) != 0;

	word->cuts = cuts;
	word->users |= core;
	if (access.is_write) {
		word->is_written = true;
		word->atomic |= access.is_atomic || access.is_mutant ? access.bytes : 0;
		for (unsigned left = access.bytes; left != 0; left &= left - 1) {
			is_news |= (word->writers[__builtin_ctz(left)] & core) == 0 &&
				   (word->modelled >> __builtin_ctz(left) & 1) != 0;
			word->writers[__builtin_ctz(left)] |= core;
		}
	}
	if (!word->is_shared && word->is_written && word->users != core) {
		word->is_shared = true;
		search_note_lesson();
	}
	if (word->is_shared)
		update_cells(word);
	if (is_news)
		begin_again();
}

static struct cell *cell_at(struct word *word, unsigned first)
{
	if (word->cells[first] != 0)
		return &all_cells[word->cells[first] - 1];
	if (cell_count == MOST_CELLS)
		search_give_up("an execution has too many cells");

	struct cell *cell = &all_cells[cell_count++];

	word->cells[first] = (uint8_t)cell_count;
	cell->bytes = word->bytes + first;
	cell->size = (unsigned)__builtin_ctz((word->cuts | 1 << WORD) >> (first + 1)) + 1;
	cell->writers = word->writers[first];
	cell->count = 1;
	cell->writes[0] = (struct write){.event = -1, .core = EXPLORED_CORES};
	cell->order[0] = 0;
	memset(cell->seen, 0, sizeof(cell->seen));
	memcpy(&cell->writes[0].value, cell->bytes, cell->size);
	return cell;
}

/* A load of what only its own core writes has no choice, and constrains nothing. */
static struct cells cells_of(struct word *word, struct access access, bool all)
{
	struct cells cells = {0};

	for (unsigned left = access.bytes & word->modelled & word->cuts; left != 0; left &= left - 1) {
		struct cell *cell = cell_at(word, (unsigned)__builtin_ctz(left));

		if (all || cell->writers != 1U << this_core)
			cells.each[cells.count++] = cell;
		else
			memcpy(cell->bytes, &cell_last(cell)->value, cell->size);
	}
	return cells;
}

void memory_catch_up(void)
{
	struct word *word = stored;

	if (word == NULL)
		return;
	stored = NULL;
	model_take_value();
	for (unsigned byte = 0; byte < WORD; byte++)
		word->changed |= (word->bytes[byte] != (uint8_t)(before_store >> 8 * byte)) << byte;
	update_cells(word);
}

/* Returns the word, or NULL if only the barrier in the access matters. */
static struct word *meet(const volatile void *place, unsigned size, struct access *access)
{
	uintptr_t address = (uintptr_t)place;

	memory_catch_up();
	if (search_is_stack(place))
		return NULL;
	if (address % WORD + size > WORD)
		search_give_up("an access is not aligned");

	struct word *word = word_at(address);

	if (access->is_write)
		save(word);
	if (word->is_exempt || phase == PHASE_JUDGE)
		return NULL;
	access->bytes = (uint8_t)(((1U << size) - 1) << address % WORD);
	learn(word, *access);
	if (!word->is_shared)
		return NULL;
	save(word);
	return word;
}

static void check_races(struct word *word, struct access access)
{
	word->raced |= races_check(&word->history, access);
	update_cells(word);
}

/* Leaves in memory what the load is to find. */
static void load(const volatile void *place, unsigned size, enum order order, struct access access)
{
	struct word *word = meet(place, size, &access);

	if (word == NULL && order <= RELAXED)
		return;

	struct cells cells = word != NULL ? cells_of(word, access, false) : (struct cells){0};

	model_load(&cells, order, access.pc);
	if (word != NULL)
		check_races(word, access);
}

static void store(const volatile void *place, unsigned size, enum order order, bool is_swap,
		  struct access access)
{
	access.is_write = true;

	struct word *word = meet(place, size, &access);
	struct cells cells = {0};

	if (word != NULL) {
		check_races(word, access);
		cells = cells_of(word, access, true);
	}
	model_store(&cells, order, is_swap, access.pc);
	if (word != NULL) {
		stored = word;
		memcpy(&before_store, word->bytes, WORD);
	}
}

void memory_settle(void)
{
	for (const struct cell *cell = all_cells; cell < all_cells + cell_count; cell++)
		memcpy(cell->bytes, &cell_last(cell)->value, cell->size);
}

void memory_restore(void)
{
	while (saved_count > 0) {
		struct word *word = saved[--saved_count];

		memcpy(word->bytes, &word->saved, WORD);
		memset(word->cells, 0, sizeof(word->cells));
		word->is_saved = false;
		word->history = 0;
	}
	cell_count = 0;
	stored = NULL;
}

/* ---- Atomic accesses ---- */

static struct access atomic_access(enum order order, uintptr_t pc)
{
	return (struct access){.pc = pc, .is_atomic = order != PLAIN, .is_mutant = order == PLAIN};
}

uint64_t explorer_load(uint32_t site, const volatile void *place, unsigned size, enum order order)
{
	uint64_t value = 0;

	if (phase == PHASE_CORES) {
		order = orders_limit(site, order);
		load(place, size, order, atomic_access(order, CALLER));
	}
	memcpy(&value, (const void *)place, size);
	return value;
}

void explorer_store(uint32_t site, volatile void *place, unsigned size, uint64_t value, enum order order)
{
	if (phase == PHASE_CORES)
		order = orders_limit(site, order);
	if (phase != PHASE_OFF)
		store(place, size, order, false, atomic_access(order, CALLER));
	memcpy((void *)place, &value, size);
}

bool explorer_compare_and_swap(uint32_t site, void *place, unsigned size, void *expected, uint64_t value,
			       enum order load_order, enum order store_order)
{
	if (phase == PHASE_CORES) {
		load_order = orders_limit(site, load_order);
		store_order = orders_limit(site, store_order);
		load(place, size, load_order, atomic_access(load_order, CALLER));
	}
	if (memcmp(place, expected, size) != 0) {
		memcpy(expected, place, size);
		return false;
	}
	if (phase != PHASE_OFF)
		store(place, size, store_order, true, atomic_access(store_order, CALLER));
	memcpy(place, &value, size);
	return true;
}

void explorer_fence(uint32_t site, enum fence fence)
{
	if (phase == PHASE_CORES && fence != FENCE_NONE && orders_limit(site, ONE_WAY) == ONE_WAY)
		model_fence(fence);
}

void explorer_await(uint8_t *place)
{
	struct access access = atomic_access(ONE_WAY, CALLER);
	struct word *word = meet(place, 1, &access);
	struct cells cells = word != NULL ? cells_of(word, access, true) : (struct cells){0};

	if (cells.count != 0)
		model_await(cells.each[0], access.pc);
	else if (*place == 0)
		search_wait(NULL, true);
	store(place, 1, RELAXED, true, access);
	*place = 0;
}

/* ---- Plain accesses, by the hooks that Clang calls before each ---- */

static void load_by_hook(const void *place, unsigned size, bool is_volatile, uintptr_t pc)
{
	if (phase == PHASE_CORES)
		load(place, size, PLAIN, (struct access){.pc = pc, .is_atomic = is_volatile});
}

static void store_by_hook(const void *place, unsigned size, bool is_volatile, uintptr_t pc)
{
	if (phase != PHASE_OFF)
		store(place, size, PLAIN, false, (struct access){.pc = pc, .is_atomic = is_volatile});
}

static unsigned rest_of_word(const void *place, size_t size)
{
	size_t rest = WORD - (uintptr_t)place % WORD;

	return (unsigned)(rest < size ? rest : size);
}

/* As of a structure of two halves, which is passed in one register. */
static void load_in_parts(const uint8_t *place, unsigned size, bool is_volatile, uintptr_t pc)
{
	unsigned first = rest_of_word(place, size);

	load_by_hook(place, first, is_volatile, pc);
	if (first < size)
		load_by_hook(place + first, size - first, is_volatile, pc);
}

#define HOOK(name, action, size, is_volatile)             \
	void __tsan_##name##size(const void *place);      \
	void __tsan_##name##size(const void *place)       \
	{                                                 \
		action(place, size, is_volatile, CALLER); \
	}
#define HOOKS(size)                                       \
	HOOK(read, load_by_hook, size, false)             \
	HOOK(unaligned_read, load_in_parts, size, false)  \
	HOOK(unaligned_write, store_by_hook, size, false) \
	HOOK(write, store_by_hook, size, false)           \
	HOOK(volatile_read, load_by_hook, size, true)     \
	HOOK(volatile_write, store_by_hook, size, true)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)

void __tsan_init(void);
void *explorer_memcpy(void *destination, const void *source, size_t size);
void *explorer_memset(void *destination, int byte, size_t size);

void __tsan_init(void)
{
}

/* building.py gives these the calls of memcpy and memmove, and of memset. No word waits for another. */
void *explorer_memcpy(void *destination, const void *source, size_t size)
{
	if (phase == PHASE_OFF || size == 0)
		return memmove(destination, source, size);

	uint8_t copy[size];

	for (size_t done = 0, part; done < size; done += part) {
		part = rest_of_word((const uint8_t *)source + done, size - done);
		load_by_hook((const uint8_t *)source + done, (unsigned)part, false, CALLER);
		memcpy(copy + done, (const uint8_t *)source + done, part);
	}
	for (size_t done = 0, part; done < size; done += part) {
		part = rest_of_word((uint8_t *)destination + done, size - done);
		store_by_hook((uint8_t *)destination + done, (unsigned)part, false, CALLER);
		memcpy((uint8_t *)destination + done, copy + done, part);
	}
	return destination;
}

void *explorer_memset(void *destination, int byte, size_t size)
{
	if (phase == PHASE_OFF)
		return memset(destination, byte, size);
	for (size_t done = 0, part; done < size; done += part) {
		part = rest_of_word((uint8_t *)destination + done, size - done);
		store_by_hook((uint8_t *)destination + done, (unsigned)part, false, CALLER);
		memset((uint8_t *)destination + done, byte, part);
	}
	return destination;
}
