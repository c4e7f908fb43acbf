/* Types and helpers that all of the kernel uses. */
#ifndef BASE_H
#define BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BIT(number) (UINT64_C(1) << (number))
#define LOW_BITS(count) (BIT(count) - 1U)
#define FIELD(value, lowest, width) (((value) >> (lowest)) & LOW_BITS(width))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define NEVER UINT64_MAX

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A measured path is compiled as one piece, and what is rare is kept out of it. */
#define MEASURED_PATH __attribute__((flatten))
#define OUT_OF_LINE __attribute__((noinline))
#define IN_LINE __attribute__((always_inline)) inline
/* The compiler sees all of the C at once, and keeps no other name. */
#define FOR_ASSEMBLY __attribute__((used))

/*
 * All that cores use to talk to each other. On Armv8 a store-release is also ordered before a later
 * load-acquire, which the four-slot buffer and the requests between cores rely on.
 */
#define LOAD_ACQUIRE(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define STORE_RELEASE(place, value) __atomic_store_n(place, value, __ATOMIC_SEQ_CST)

void *memcpy(void *restrict destination, const void *restrict source, size_t size);
void *memset(void *destination, int byte, size_t size);

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
	return (a < b) ? a : b;
}

static inline uint64_t greater(uint64_t a, uint64_t b)
{
	return (a > b) ? a : b;
}

/* The set must not be empty. */
static inline unsigned lowest_member(uint64_t set)
{
	return (unsigned)__builtin_ctzll(set);
}

static inline bool is_member(uint64_t set, unsigned number)
{
	return ((set >> number) & 1U) != 0U;
}

/* There is no way to wait for a lock: who fails to take one looks at the clock and tries again. */
struct lock {
	uint32_t held;
};

static inline bool try_lock(struct lock *lock)
{
	uint32_t expected = 0;

	return __atomic_compare_exchange_n(&lock->held, &expected, 1, true, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

static inline void unlock(struct lock *lock)
{
	STORE_RELEASE(&lock->held, 0);
}

#endif
