/* The statements of world/ and subjects/, and of the generated proofs. language.h has the rest. */

/* One text is assumed on one side of a contract, an invariant or a loop, and asserted on the other. */
_Bool proof_assuming;
#define ASSUMING proof_assuming
#define CHECK(condition) __CPROVER_assert(condition, #condition)
#define HOLDS(condition)                                         \
	({                                                       \
		if (proof_assuming)                              \
			__CPROVER_assume(condition);             \
		else                                             \
			__CPROVER_assert(condition, #condition); \
	})
#define REQUIRES HOLDS
#define ENSURES HOLDS

/* Never asserted. The name is one of docs/proof-assumptions.md. */
#define ASSUME(name, condition) __CPROVER_assume(condition)
#define RELIES_ON(name) ((void)0)

/* In a contract: prove it so many times, with CASE counting from 0. */
#define CASES(count) ((void)0)
unsigned proof_case;
#define CASE proof_case

/* ---- Values ---- */

#define ANY_NUMBER()                     \
	({                               \
		unsigned long proof_any; \
		proof_any;               \
	})
#define ANY_TRUTH() (ANY_NUMBER() % 2 != 0)
/* Not of an array. */
#define ARBITRARY(place)                     \
	({                                   \
		__typeof__(place) proof_any; \
		(place) = proof_any;         \
	})
#define ARBITRARY_OBJECT(pointer) __CPROVER_havoc_object(pointer)
/* Memory from NEW_BYTES keeps its values, so nothing may be concluded from those. */
#define ARBITRARY_BYTES(pointer, size)                                  \
	({                                                              \
		if (!__CPROVER_DYNAMIC_OBJECT(pointer))                 \
			__CPROVER_havoc_slice((void *)(pointer), size); \
	})
/* After CALL, or in a LOOP. */
#define CHANGES(place)                    \
	({                                \
		if (proof_assuming)       \
			ARBITRARY(place); \
	})
#define CHANGES_BYTES(pointer, size)                    \
	({                                              \
		if (proof_assuming)                     \
			ARBITRARY_BYTES(pointer, size); \
	})
/* For a pointer to what it leaves alone, to a member of the world's, or to memory that nothing reads. */
#define CHANGES_NOTHING_READ(pointer) ((void)0)

/* ---- Pointers. CBMC follows only one that was assigned, so each of these assigns it when it is assumed.
 * ---- */

#define NEW_BYTES(size) __CPROVER_allocate(size, 0)
#define IS_VALID(pointer, size) __CPROVER_r_ok(pointer, size)
#define OFFSET_OF(pointer) ((unsigned long)__CPROVER_POINTER_OFFSET(pointer))
#define SIZE_OF_OBJECT(pointer) __CPROVER_OBJECT_SIZE(pointer)
#define SAME_OBJECT(pointer, other) __CPROVER_same_object(pointer, other)

#define POINTS(pointer, target)               \
	({                                    \
		HOLDS((pointer) == (target)); \
		if (proof_assuming)           \
			(pointer) = (target); \
	})
/* Up to four. */
#define ONE_OF(pointer, first, ...) PROOF_ONE_OF(pointer, first, ##__VA_ARGS__, first, first, first, )
#define PROOF_ONE_OF(p, a, b, c, d, ...)                                                    \
	({                                                                                  \
		HOLDS((p) == (a) || (p) == (b) || (p) == (c) || (p) == (d));                \
		if (proof_assuming)                                                         \
			(p) = (p) == (b) ? (b) : (p) == (c) ? (c) : (p) == (d) ? (d) : (a); \
	})
/* To one of so many elements, or just past them. */
#define WITHIN(pointer, first, count)                                                                 \
	({                                                                                            \
		if (proof_assuming) {                                                                 \
			unsigned long proof_index;                                                    \
			__CPROVER_assume(proof_index <= (count));                                     \
			(pointer) = (first) + proof_index;                                            \
		} else                                                                                \
			CHECK(SAME_OBJECT(pointer, first) &&                                          \
			      (OFFSET_OF(pointer) - OFFSET_OF(first)) % sizeof(*(pointer)) == 0 &&    \
			      OFFSET_OF(pointer) - OFFSET_OF(first) <= (count) * sizeof(*(pointer))); \
	})
/* The same in a LOOP, without a division. `turns` is a variable from before the loop, and begins as 0. */
#define WALKS(pointer, first, count, turns)         \
	({                                          \
		HOLDS((turns) <= (count));          \
		POINTS(pointer, (first) + (turns)); \
		if (proof_assuming)                 \
			(turns)++;                  \
	})
#define OBJECT(pointer)                                                        \
	({                                                                     \
		if (proof_assuming)                                            \
			(pointer) = __CPROVER_allocate(sizeof(*(pointer)), 0); \
		else                                                           \
			CHECK(IS_VALID(pointer, sizeof(*(pointer))));          \
	})
#define ROOM(pointer, size)                             \
	({                                              \
		HOLDS((size) <= 1UL << 48);             \
		if (proof_assuming)                     \
			(pointer) = NEW_BYTES(size);    \
		else                                    \
			CHECK(IS_VALID(pointer, size)); \
	})
/* It has a NUL: at the end of its object, or where a name of the blob's has. */
#define TEXT(pointer)                                                                              \
	({                                                                                         \
		if (proof_assuming) {                                                              \
			unsigned proof_size;                                                       \
			char *proof_text = NEW_BYTES(proof_size + 1UL);                            \
			__CPROVER_assume(proof_text[proof_size] == 0);                             \
			(pointer) = proof_text;                                                    \
		} else                                                                             \
			CHECK(IS_VALID(pointer, 1) &&                                              \
			      ((IS_VALID(pointer, 40) && (pointer)[39] == 0) ||                    \
			       (pointer)[SIZE_OF_OBJECT(pointer) - OFFSET_OF(pointer) - 1] == 0)); \
	})

/* ---- A table of the blob is no memory, but its offset and count in a pointer that only a subscript can use.
 * ---- */

#define TABLE(table) ((const void *)((unsigned long)(table).offset << 32 | (table).count))
#define COUNT_OF(table) ((unsigned)(unsigned long)(table))
/* Any record, but the same as last time for the same place. */
#define PROOF_ELEMENT(record, table, index, slack)                               \
	({                                                                       \
		static const void *proof_table;                                  \
		static unsigned long proof_index = -1;                           \
		static __typeof__(*record) *proof_last;                          \
		__CPROVER_assert(index < COUNT_OF(table) + (unsigned long)slack, \
				 "the index is within the table");               \
		record = __CPROVER_allocate(sizeof(*record), 0);                 \
		if (table == proof_table && index == proof_index && proof_last)  \
			__CPROVER_assume(*record == *proof_last);                \
		proof_table = table;                                             \
		proof_index = index;                                             \
		proof_last = record;                                             \
	})

/* ---- For generated text alone ---- */

#define PROOF_REACHED(mark) __CPROVER_assert(0, "reached " mark)
#define PROOF_STOP() __CPROVER_assume(0)
#define PROOF_CALL(...)                   \
	({                                \
		proof_assuming = 0;       \
		PROOF_ENTRY(__VA_ARGS__); \
	})
#define PROOF_ENTER()                       \
	_Bool proof_outer = proof_assuming; \
	proof_assuming = 0
#define PROOF_EXIT() proof_assuming = proof_outer
#define PROOF_LOOP(number) unsigned proof_turns_##number = 0
#define PROOF_HEAD() proof_assuming = 0
#define PROOF_RESUME() proof_assuming = 0
#define PROOF_TURN_ENDS(number)          \
	if (proof_turns_##number++ != 0) \
	PROOF_STOP()
#define PROOF_TURN(number, most)                                       \
	if (proof_turns_##number++ == (most)) {                        \
		__CPROVER_assert(0, "the loop ends within its turns"); \
		PROOF_STOP();                                          \
	}
/* CBMC checks an index only against the whole object, if a pointer leads to the array. */
#define PROOF_INDEX(index, array, slack)                                              \
	({                                                                            \
		unsigned long proof_at = (index);                                     \
		__CPROVER_assert(proof_at < sizeof(array) / sizeof(array[0]) + slack, \
				 "the index is within the array");                    \
		proof_at;                                                             \
	})
#define PROOF_AT_MOST(size, room)                                                       \
	({                                                                              \
		unsigned long proof_size = (size);                                      \
		__CPROVER_assert(proof_size <= (room), "the size is within the array"); \
		proof_size;                                                             \
	})

/* Another core may have stored anything that the field's SHARED allows. */
#define PROOF_UNCONSTRAINED(value, present, place) ((void)(present))
#define __atomic_load_n(place, hook)                                                        \
	({                                                                                  \
		__typeof__(*(place)) *proof_place = (place), proof_value;                   \
		_Bool proof_mode = proof_assuming;                                          \
		proof_assuming = 1;                                                         \
		hook((unsigned long)proof_value, (unsigned long)*proof_place, proof_place); \
		proof_assuming = proof_mode;                                                \
		proof_value;                                                                \
	})
#define __atomic_store_n(place, value, hook)                                                   \
	({                                                                                     \
		__typeof__(*(place)) proof_stored = (value), *proof_target = (place);          \
		hook((unsigned long)proof_stored, (unsigned long)*proof_target, proof_target); \
		*proof_target = proof_stored;                                                  \
	})
#define __atomic_compare_exchange_n(place, expected, value, ...) \
	({                                                       \
		_Bool proof_won = ANY_TRUTH();                   \
		if (proof_won)                                   \
			*(place) = (value);                      \
		else                                             \
			ARBITRARY(*(expected));                  \
		proof_won;                                       \
	})
#define PROOF_LOADED(place, hook)                        \
	({                                               \
		__typeof__(place) proof_value = (place); \
		_Bool proof_mode = proof_assuming;       \
		proof_assuming = 1;                      \
		hook(proof_value, proof_value, 0);       \
		proof_assuming = proof_mode;             \
		proof_value;                             \
	})
#define PROOF_STORED(value, hook)                         \
	({                                                \
		__typeof__(value) proof_stored = (value); \
		hook(proof_stored, proof_stored, 0);      \
		proof_stored;                             \
	})
#define __atomic_thread_fence(order) ((void)0)
#define __builtin_expect(value, expected) (value)
#define __builtin_unreachable() CHECK(0)
void *memcpy(void *destination, const void *source, unsigned long size);
void *memset(void *destination, int byte, unsigned long size);
