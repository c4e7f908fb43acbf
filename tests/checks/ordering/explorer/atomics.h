/* Comes before each file that is explored, and hands the compiler's atomic built-ins to the explorer. */
#ifndef EXPLORER_ATOMICS_H
#define EXPLORER_ATOMICS_H

#include "explorer/explorer.h"

/* barriers.py puts this around each barrier. One that it has missed has no `site`, and does not compile. */
#define AT_SITE(number, ...)          \
	({                            \
		enum {                \
			site = number \
		};                    \
		__VA_ARGS__;          \
	})

#define ORDER_OF(order, one_way)                                            \
	((order) == __ATOMIC_SEQ_CST                           ? SEQUENTIAL \
	 : (order) == (one_way) || (order) == __ATOMIC_ACQ_REL ? ONE_WAY    \
							       : RELAXED)
#define FENCE_OF(order)                                \
	((order) == __ATOMIC_SEQ_CST   ? FENCE_FULL    \
	 : (order) == __ATOMIC_RELEASE ? FENCE_RELEASE \
	 : (order) == __ATOMIC_RELAXED ? FENCE_NONE    \
				       : FENCE_LOADS)

#define __atomic_load_n(place, order)                                       \
	((__typeof__(*(place)))explorer_load(site, place, sizeof(*(place)), \
					     ORDER_OF(order, __ATOMIC_ACQUIRE)))
#define __atomic_store_n(place, value, order)                                        \
	explorer_store(site, place, sizeof(*(place)), (__typeof__(*(place)))(value), \
		       ORDER_OF(order, __ATOMIC_RELEASE))
/* The processor has loaded before it knows whether the comparison fails. */
#define __atomic_compare_exchange_n(place, expected, value, weak, order, failure_order) \
	explorer_compare_and_swap(site, place, sizeof(*(place)), expected, value,       \
				  ORDER_OF(order, __ATOMIC_ACQUIRE), ORDER_OF(order, __ATOMIC_RELEASE))
#define __atomic_thread_fence(order) explorer_fence(site, FENCE_OF(order))

#endif
