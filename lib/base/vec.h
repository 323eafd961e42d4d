/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Typed, growable arrays. All zeroes is an empty one. The macros evaluate `vec` several times. */
#pragma once

#include "base/alloc.h"

#define WR_VEC(type)                                                                               \
	struct {                                                                                   \
		type *data;                                                                        \
		size_t count, capacity;                                                            \
	}

void *wr_vec_enlarge(void *data, size_t *capacity, size_t wanted, size_t item_size) WR_NEVER_NULL;

#define wr_vec_item_size(vec) sizeof(__typeof__(*(vec)->data))

/** Make room for `wanted` items in all. */
#define wr_vec_reserve(vec, wanted)                                                                \
	((void)(wr_unlikely((wanted) > (vec)->capacity) &&                                         \
		((vec)->data = wr_vec_enlarge((vec)->data, &(vec)->capacity, (wanted),             \
					      wr_vec_item_size(vec)))))

/** Add an item at the end. */
#define wr_vec_push(vec, ...)                                                                      \
	do {                                                                                       \
		__typeof__(*(vec)->data) const pushed_ = __VA_ARGS__;                              \
		wr_vec_reserve(vec, (vec)->count + 1);                                             \
		(vec)->data[(vec)->count++] = pushed_;                                             \
	} while (0)

/** The address of an item. The array first grows, with zeroes, if it is too short. */
#define wr_vec_at(vec, index)                                                                      \
	__extension__({                                                                            \
		const size_t at_ = (index);                                                        \
		if (wr_unlikely(at_ >= (vec)->count)) {                                            \
			wr_vec_reserve(vec, at_ + 1);                                              \
			memset((vec)->data + (vec)->count, 0,                                      \
			       (at_ + 1 - (vec)->count) * wr_vec_item_size(vec));                  \
			(vec)->count = at_ + 1;                                                    \
		}                                                                                  \
		&(vec)->data[at_];                                                                 \
	})

/** Add a zeroed item and give its address. */
#define wr_vec_add(vec) wr_vec_at(vec, (vec)->count)

#define wr_vec_last(vec) (&(vec)->data[(vec)->count - 1])

/** Loop with `item` pointing at each. The array must not grow meanwhile. */
#define wr_vec_each(item, vec)                                                                     \
	for (__auto_type item = (vec)->data; item && item < (vec)->data + (vec)->count; item++)

/** The index of the first item that meets a condition, which all later ones meet too; or the count.
 */
#define wr_vec_first(item, vec, condition)                                                         \
	__extension__({                                                                            \
		size_t low_ = 0, high_ = (vec)->count;                                             \
		while (low_ < high_) {                                                             \
			const size_t middle_ = low_ + (high_ - low_) / 2;                          \
			const __auto_type item = &(vec)->data[middle_];                            \
			if (condition)                                                             \
				high_ = middle_;                                                   \
			else                                                                       \
				low_ = middle_ + 1;                                                \
		}                                                                                  \
		low_;                                                                              \
	})

/** Take out the items that do not meet a condition. The others stay in their order. */
#define wr_vec_keep(item, vec, condition)                                                          \
	do {                                                                                       \
		size_t kept_ = 0;                                                                  \
		wr_vec_each(item, vec)                                                             \
			if (condition)                                                             \
				(vec)->data[kept_++] = *item;                                      \
		(vec)->count = kept_;                                                              \
	} while (0)

#define wr_vec_sort(vec, compare)                                                                  \
	((vec)->count > 1 ? qsort((vec)->data, (vec)->count, wr_vec_item_size(vec), compare)       \
			  : (void)0)

#define wr_vec_free(vec) (free((vec)->data), (vec)->data = NULL, (vec)->count = (vec)->capacity = 0)
