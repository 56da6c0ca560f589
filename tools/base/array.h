/* SPDX-License-Identifier: GPL-2.0 */
/* Typed arrays that grow at the end. A zeroed one is empty; free() its @at when done. */
#ifndef BRTYPE_TOOLS_BASE_ARRAY_H
#define BRTYPE_TOOLS_BASE_ARRAY_H

#include <stdlib.h>

#include "tools/base/alloc.h"

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
#define DEFINE_ARRAY(tag, type) \
	struct tag {            \
		type *at;       \
		size_t nr;      \
		size_t room;    \
	}

#define ARRAY_OF(type) DEFINE_ARRAY(, type)

#define array__push(array, ...)                                                    \
	do {                                                                       \
		typeof(array) _a = (array);                                        \
		if (!_a->at || _a->nr == _a->room) {                               \
			_a->room = 2 * _a->room + 1;                               \
			_a->at = xreallocarray(_a->at, _a->room, sizeof(*_a->at)); \
		}                                                                  \
		_a->at[_a->nr++] = (__VA_ARGS__);                                  \
	} while (0)

#define array__sort(array, compare)                                                     \
	do {                                                                            \
		if ((array)->nr)                                                        \
			qsort((array)->at, (array)->nr, sizeof(*(array)->at), compare); \
	} while (0)

#define array__sort_with(array, compare, context)                                                  \
	do {                                                                                       \
		if ((array)->nr)                                                                   \
			qsort_r((array)->at, (array)->nr, sizeof(*(array)->at), compare, context); \
	} while (0)

#define array__for_each(item, array)                                                             \
	for (typeof(*(array)->at) *item = (array)->at; item && item < (array)->at + (array)->nr; \
	     item++)

/* The number of leading items for which @test, an expression of @item, is true. */
#define array__partition(item, array, test)                         \
	({                                                          \
		size_t _low = 0, _high = (array)->nr;               \
		while (_low < _high) {                              \
			size_t _middle = _low + (_high - _low) / 2; \
			__auto_type item = &(array)->at[_middle];   \
			if (test)                                   \
				_low = _middle + 1;                 \
			else                                        \
				_high = _middle;                    \
		}                                                   \
		_low;                                               \
	})
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

/* For sorting: -1, 0 or 1 */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif /* BRTYPE_TOOLS_BASE_ARRAY_H */
