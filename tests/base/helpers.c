/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The containers and helpers of lib/base. */
#include <errno.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/map.h"
#include "base/producer.h"
#include "support/suite.h"

static int compare_descending(const void *a, const void *b)
{
	return wr_compare(*(const uint64_t *)b, *(const uint64_t *)a);
}

TEST(a_vector_keeps_its_items_as_it_grows)
{
	WR_VEC(uint64_t) numbers = { 0 };
	uint64_t sum = 0;

	wr_vec_each(item, &numbers)
		ck_abort_msg("an empty vector has an item");
	for (uint64_t i = 1; i <= 1000; i++)
		wr_vec_push(&numbers, i);
	wr_vec_each(item, &numbers)
		sum += *item;
	ck_assert_uint_eq(sum, 500500);
	wr_vec_sort(&numbers, compare_descending);
	ck_assert_uint_eq(numbers.data[0], 1000);
	ck_assert_uint_eq(*wr_vec_last(&numbers), 1);
	wr_vec_free(&numbers);
	ck_assert_uint_eq(numbers.count, 0);
}

TEST(a_vector_can_be_given_its_own_item)
{
	WR_VEC(uint64_t) numbers = { 0 };

	wr_vec_push(&numbers, 7);
	for (int i = 0; i < 100; i++)
		wr_vec_push(&numbers, numbers.data[0]);
	ck_assert_uint_eq(*wr_vec_last(&numbers), 7);
	wr_vec_free(&numbers);
}

TEST(a_vector_fills_a_gap_with_zeroes)
{
	WR_VEC(int) numbers = { 0 };

	*wr_vec_at(&numbers, 3) = 1;
	numbers.count = 0;
	*wr_vec_at(&numbers, 50) = 2;
	ck_assert_uint_eq(numbers.count, 51);
	for (size_t i = 0; i < 50; i++)
		ck_assert_int_eq(numbers.data[i], 0);
	wr_vec_free(&numbers);
}

TEST_TIMES(a_map_agrees_with_an_array, 4)
{
	uint32_t model[500] = { 0 };
	uint64_t seed = (uint64_t)turn;
	struct wr_map map = { 0 };
	size_t used = 0;

	for (int step = 0; step < 20000; step++) {
		const uint32_t key = random_below(&seed, WR_COUNT(model));

		model[key] = random_below(&seed, 3);
		wr_map_set(&map, (uint64_t)key << 16 * turn, model[key]);
	}
	for (size_t key = 0; key < WR_COUNT(model); key++) {
		ck_assert_uint_eq(wr_map_get(&map, (uint64_t)key << 16 * turn), model[key]);
		used += model[key] != 0;
	}
	ck_assert_uint_eq(map.count, used);
	wr_map_free(&map);
}

TEST(an_empty_map_has_nothing_to_get_or_remove)
{
	struct wr_map map = { 0 };

	wr_map_set(&map, 5, 0);
	ck_assert_uint_eq(wr_map_get(&map, 5), 0);
	ck_assert_uint_eq(map.count, 0);
	wr_map_free(&map);
}

TEST(a_pool_numbers_strings_in_order_and_never_moves_them)
{
	struct wr_pool pool = { 0 };

	ck_assert_uint_eq(wr_intern_text(&pool, ""), 0);
	ck_assert_uint_eq(wr_pool_find(&pool, "first", 5), 0);
	const char *first = wr_pool_text(&pool, wr_intern_text(&pool, "first"));
	for (int pass = 0; pass < 2; pass++)
		for (uint32_t i = 2; i < 3000; i++)
			ck_assert_uint_eq(wr_intern_text(&pool, text("%0100u", i)), i);
	ck_assert_ptr_eq(wr_pool_text(&pool, 1), first);
	ck_assert_str_eq(first, "first");
	ck_assert_uint_eq(wr_pool_find(&pool, "first", 5), 1);
	wr_pool_free(&pool);
}

TEST(a_pool_takes_any_bytes_and_aligns_them)
{
	const uint8_t *zeroes = keep(wr_alloc(3, WR_MIB));
	const size_t sizes[] = { 1, 2, 3 * WR_MIB, 9 };
	struct wr_pool pool = { 0 };

	for (uint32_t i = 0; i < WR_COUNT(sizes); i++) {
		ck_assert_uint_eq(wr_intern(&pool, zeroes, sizes[i]), i + 1);
		ck_assert_uint_eq(wr_pool_size(&pool, i + 1), sizes[i]);
		ck_assert(((uintptr_t)wr_pool_bytes(&pool, i + 1) & 7) == 0);
	}
	wr_pool_free(&pool);
}

TEST_TIMES(a_cursor_reads_either_byte_order, 2)
{
	static const uint8_t bytes[] = { 9, 1, 2, 1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 7, 8, 'h', 'i', 0 };
	const bool big = turn;
	struct wr_cursor cursor = wr_cursor_over(bytes, sizeof(bytes), big != WR_HOST_BIG_ENDIAN);

	ck_assert_uint_eq(wr_take8(&cursor), 9);
	ck_assert_uint_eq(wr_take16(&cursor), big ? 0x0102 : 0x0201);
	ck_assert_uint_eq(wr_take32(&cursor), big ? 0x01020304 : 0x04030201);
	ck_assert_uint_eq(wr_take64(&cursor), big ? 0x0102030405060708 : 0x0807060504030201);
	ck_assert_str_eq(wr_take_text(&cursor), "hi");
	ck_assert(!cursor.failed && cursor.left == 0);
}

TEST(a_cursor_that_overran_stays_failed)
{
	const struct wr_cursor start = wr_cursor_over("abcdef", 6, false);
	struct wr_cursor cursor = start;

	ck_assert_uint_eq(wr_take64(&cursor), 0);
	ck_assert_uint_eq(wr_take8(&cursor), 0);
	ck_assert(cursor.failed);

	cursor = start;
	ck_assert_str_eq(wr_take_text(&cursor), "");
	ck_assert(cursor.failed);

	cursor = start;
	ck_assert_ptr_null(wr_take_array(&cursor, UINT64_C(1) << 61, 8));

	cursor = start;
	ck_assert(wr_take_cursor(&cursor, 7).failed && cursor.failed);
}

static struct wr_error *exhaust_memory(void *arg)
{
	(void)arg;
	wr_out_of_memory();
}

static struct wr_error *exhaust_memory_twice(void *inner_result)
{
	*(struct wr_error **)inner_result = wr_guard(exhaust_memory, NULL);
	wr_out_of_memory();
}

TEST(the_innermost_guard_catches_a_lack_of_memory)
{
	struct wr_error *inner = NULL;

	ck_assert_ptr_eq(wr_guard(exhaust_memory_twice, &inner), &wr_error_no_memory);
	ck_assert_ptr_eq(inner, &wr_error_no_memory);
}

TEST(warnings_are_kept_once_and_only_so_many)
{
	struct wr_diag diag = { 0 };

	wr_warn(&diag, "%d events were lost", 3);
	wr_warn(&diag, "3 events were lost");
	ck_assert_uint_eq(wr_pool_count(&diag.warnings), 1);
	ck_assert_str_eq(wr_pool_text(&diag.warnings, 1), "3 events were lost");
	for (int i = 0; i < 500; i++)
		wr_warn(&diag, "warning %d", i);
	assert_between(wr_pool_count(&diag.warnings), 100, 101);
	ck_assert_uint_eq(wr_pool_count(&diag.notes), 0);
	wr_diag_free(&diag);
}

TEST(only_regular_files_are_opened)
{
	const char *const others[] = { "fifo", ".", "/dev/zero" };

	ck_assert(mkfifo("fifo", 0600) == 0);
	for (size_t i = 0; i < WR_COUNT(others); i++) {
		const int fd = wr_open_regular(others[i]);

		ck_assert(fd == -1 && errno == EINVAL);
	}
}

TEST(a_file_is_read_up_to_a_limit)
{
	size_t size;

	write_file("file", "12345", 5);
	ck_assert_str_eq(keep(wr_read_file("file", 5, &size)), "12345");
	ck_assert_uint_eq(size, 5);
	ck_assert(!wr_read_file("file", 4, NULL) && errno == EFBIG);
	assert_contains(read_file("/proc/self/status", NULL), "Pid:");
}

struct belt {
	struct wr_producer producer;
	uint64_t slots[4], made, last;
	/** The taker's count of what it has finished with. The maker reads it only after a drain.
	 */
	uint64_t used;
	bool was_overtaken;
};

static bool make_number(void *arg, size_t slot)
{
	struct belt *belt = arg;

	if (belt->made % 100 == 99) {
		wr_producer_drain(&belt->producer);
		belt->was_overtaken |= belt->used != belt->made && !belt->producer.stopping;
	}
	belt->slots[slot] = ++belt->made;
	return belt->made < belt->last;
}

static const struct {
	bool threaded;
	uint64_t taken;
} belts[] = { { false, 5000 }, { true, 5000 }, { true, 98 }, { true, 1 } };

TEST_EACH(a_producer_keeps_order_and_can_be_stopped, belts)
{
	struct belt belt = { { WR_COUNT(belt.slots), make_number, &belt }, .last = 5000 };

	if (row->threaded)
		wr_producer_start(&belt.producer);
	for (; belt.used < row->taken; belt.used++)
		ck_assert_uint_eq(belt.slots[wr_producer_next(&belt.producer)], belt.used + 1);
	wr_producer_stop(&belt.producer);
	ck_assert(!belt.was_overtaken);
	ck_assert_uint_le(belt.made, row->taken + WR_COUNT(belt.slots));
}
