/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Address spaces, and chains made of frame-pointer words. No binary exists, so frames show paths.
 */
#include "stacks/spaces/spaces.h"

#include "rig.h"

enum {
	A = 0x400000,
	B = 0x800000
};

TEST_TIMES(trees_and_their_copies_agree_with_plain_arrays, 5)
{
	enum {
		TREES = 4,
		PAGES = 200
	};
	uint64_t seed = (uint64_t)turn, offsets[TREES][PAGES] = { 0 };
	struct wr_maps_store store = { 0 };
	struct wr_maps *trees[TREES] = { 0 };

	for (uint64_t step = 1; step < 2000; step++) {
		const uint32_t tree = random_below(&seed, TREES),
			       first = random_below(&seed, PAGES);
		const uint64_t end = wr_min(first + random_below(&seed, 20), PAGES);

		if (step % 50 == 0) {
			wr_maps_release(&store, trees[tree]);
			trees[tree] = wr_maps_copy(trees[(tree + 1) % TREES]);
			memcpy(offsets[tree], offsets[(tree + 1) % TREES], sizeof(offsets[tree]));
		}
		wr_maps_insert(&store, &trees[tree], (struct wr_region){ first, end, step * 1000 });
		for (uint64_t page = first; page < end; page++)
			offsets[tree][page] = step * 1000 + page - first;
		for (size_t i = 0; i < (size_t)TREES * PAGES; i++) {
			const struct wr_region *region = wr_maps_find(trees[i / PAGES], i % PAGES);

			if ((region ? wr_region_offset(region, i % PAGES) : 0) !=
			    offsets[i / PAGES][i % PAGES])
				ck_abort_msg("step %" PRIu64 " leaves page %zu wrong", step, i);
		}
	}
	for (size_t i = 0; i < TREES; i++)
		wr_maps_release(&store, trees[i]);
	ck_assert_uint_eq(store.nodes_in_use, 0);
	wr_maps_store_free(&store);
}

TEST(forks_share_a_large_space_and_exits_free_it)
{
	enum {
		MAPPINGS = 100000,
		CHILDREN = 20000
	};
	struct wr_spaces *spaces = keep(wr_new(struct wr_spaces));

	for (uint64_t i = MAPPINGS; i > 0; i--)
		wr_spaces_map(spaces, 1, (struct wr_region){ i * 10, i * 10 + 5 });
	for (int32_t pid = 2; pid < CHILDREN; pid++) {
		wr_spaces_fork(spaces, pid, 1);
		wr_spaces_map(spaces, pid,
			      (struct wr_region){ (uint64_t)pid * 10, (uint64_t)pid * 10 + 8 });
		wr_spaces_exit(spaces, pid, pid);
	}
	assert_between(spaces->all.count, WR_LINGERING_SPACES, WR_LINGERING_SPACES + 2);
	assert_between(spaces->store.nodes_in_use, MAPPINGS, MAPPINGS + WR_LINGERING_SPACES * 60);
	ck_assert_ptr_null(wr_maps_find(wr_spaces_get(spaces, 1)->maps, 1007));
	wr_spaces_free(spaces);
}

TEST(a_fork_copies_and_threads_share)
{
	start();
	map_code(1, A, "/parent");
	fork_task(1, 2, 2);
	fork_task(1, 1, 3);
	map_code(1, B, "/later");
	map_code(2, A, "/child");
	ck_assert_str_eq(user_frame(1, A)->binary, "/parent");
	ck_assert_str_eq(user_frame(2, A)->binary, "/child");
	ck_assert_str_eq(user_frame(2, B)->function, "[unknown]");
}

TEST(a_synthesized_fork_copies_nothing)
{
	start();
	map_code(1, A, "/parent");
	wr_stacks_apply(stacks, &(struct wr_event){ WR_EVENT_FORK, .pid = 2, .tid = 2,
						    .task = { 1, 1, .synthesized = true } });
	ck_assert_str_eq(user_frame(2, A)->function, "[unknown]");
}

TEST(the_same_words_follow_a_library_that_is_replaced)
{
	start();
	map_code(1, A, "/lib/old.so");
	ck_assert_str_eq(user_frame(1, A + 0x2000)->function, "[old.so]");
	map(1, (struct wr_mapping){ A + 0x2000, 0x1000, 0, "/lib/new.so", .executable = true });
	ck_assert_str_eq(user_frame(1, A + 0x2000)->function, "[new.so]");
	ck_assert_str_eq(user_frame(1, A + 0x3000)->function, "[old.so]");
	ck_assert_uint_eq(user_frame(1, A + 0x3000)->offset, 0x3000);
}

TEST(exec_leaves_the_old_program_only_to_samples_inside_execve)
{
	start();
	map_code(1, A, "/old");
	exec_task(1);
	map_code(1, B, "/new");
	ck_assert_str_eq(functions(wr_stacks_chain_of_words(stacks, 1, WORDS(B, A + 9))),
			 "[unknown];[new]");
	ck_assert_str_eq(user_frame(1, A)->binary, "/old");
}

static void pass_many_processes(void)
{
	for (int32_t pid = 1000; pid < 1000 + 3 * WR_LINGERING_SPACES; pid++) {
		fork_task(999, pid, pid);
		exit_task(pid, pid);
	}
}

TEST(a_space_lasts_a_while_longer_than_its_last_thread)
{
	start();
	exec_task(1);
	map_code(1, A, "/program");
	fork_task(1, 1, 2);
	exit_task(1, 1);
	pass_many_processes();
	exit_task(1, 2);
	ck_assert_str_eq(user_frame(1, A)->binary, "/program");
	pass_many_processes();
	ck_assert_str_eq(user_frame(1, A)->binary, "");
}

TEST(a_thread_that_calls_exec_lives_on_as_the_leader)
{
	start();
	exec_task(1);
	fork_task(1, 1, 2);
	exit_task(1, 1);
	exec_task(1);
	map_code(1, A, "/program");
	pass_many_processes();
	ck_assert_str_eq(user_frame(1, A)->binary, "/program");
	exit_task(1, 1);
	pass_many_processes();
	ck_assert_str_eq(user_frame(1, A)->binary, "");
}

TEST(a_chain_is_the_same_wherever_its_code_is_mapped)
{
	start();
	map_code(1, A, "/program");
	map_code(2, B, "/program");

	const uint32_t chain = wr_stacks_chain_of_words(stacks, 1, WORDS(A + 1, A + 50));

	ck_assert_uint_eq(wr_stacks_chain_of_words(stacks, 2, WORDS(B + 1, B + 50)), chain);
	ck_assert_uint_ne(wr_stacks_chain_of_words(stacks, 2, WORDS(B + 1, B + 51)), chain);
	ck_assert_uint_eq(wr_stacks_frames(stacks, chain).frames[0]->offset, 49);
	ck_assert(wr_stacks_has_chain(stacks, chain) && !wr_stacks_has_chain(stacks, chain + 2));
}

TEST(a_deferred_user_part_joins_its_kernel_part)
{
	const struct wr_sample sample = { .chain = WORDS(WR_CONTEXT_KERNEL, 77,
							 WR_CONTEXT_USER_DEFERRED, A) };
	uint64_t cookie;

	start();
	map_code(1, A, "/program");

	const uint32_t kernel = wr_stacks_chain(stacks, 1, &sample, &cookie);
	const uint32_t both =
		wr_stacks_join(stacks, kernel, wr_stacks_chain_of_words(stacks, 1, WORDS(A)));

	ck_assert_uint_eq(cookie, A);
	ck_assert_str_eq(functions(kernel), "[kernel]");
	ck_assert_str_eq(functions(both), "[program];[kernel]");
	ck_assert_uint_eq(wr_stacks_kernel_part(stacks, both), kernel);
	ck_assert_uint_eq(wr_stacks_chain(stacks, 1, &(struct wr_sample){ .ip = A }, &cookie), 0);
	ck_assert_uint_eq(cookie, 0);
}

TEST(guests_are_skipped_and_junk_is_one_frame)
{
	const uint64_t guest_kernel = (uint64_t)-2176;

	start();
	map_code(1, A, "/program");

	const uint32_t chain = wr_stacks_chain_of_words(
		stacks, 1, WORDS(guest_kernel, A, A + 1, WR_CONTEXT_USER, A, 5, 6, 7));

	ck_assert_str_eq(functions(chain), "[unknown];[program]");
	ck_assert_int_eq(wr_stacks_chain_end(stacks, chain), WR_CHAIN_BROKEN);
	assert_contains(notes(), "-fno-omit-frame-pointer");
}

TEST(depth_is_capped)
{
	uint64_t words[3000];

	for (size_t i = 0; i < WR_COUNT(words); i++)
		words[i] = A + 8;
	start();
	map_code(1, A, "/program");

	const uint32_t chain = wr_stacks_chain_of_words(
		stacks, 1, (struct wr_words){ (const uint8_t *)words, WR_COUNT(words) });

	ck_assert_uint_eq(wr_stacks_frames(stacks, chain).count, 1024);
	ck_assert_int_eq(wr_stacks_chain_end(stacks, chain), WR_CHAIN_TOO_DEEP);
}

TEST(a_shared_mapping_is_one_object_in_every_process)
{
	start();
	map(1, (struct wr_mapping){ A, 0x2000, 0, "/dev/shm/x", .inode = 7, .shared = true });
	map(2, (struct wr_mapping){ B, 0x1000, 0x1000, "/dev/shm/x", .inode = 7, .shared = true });
	map(2, (struct wr_mapping){ A, 0x1000, 0, "/dev/shm/x", .inode = 8, .shared = true });

	const struct wr_datum one = wr_stacks_datum(stacks, 1, A + 0x1010);
	const struct wr_datum two = wr_stacks_datum(stacks, 2, B + 0x10);

	ck_assert(one.shared_object && one.shared_object == two.shared_object);
	ck_assert(one.shared_offset == 0x1010 && two.shared_offset == 0x1010);
	ck_assert_uint_ne(wr_stacks_datum(stacks, 2, A).shared_object, one.shared_object);
	ck_assert_uint_eq(wr_stacks_datum(stacks, 1, B).shared_object, 0);
}

TEST(a_low_vdso_means_32_bits)
{
	start();
	map_code(1, 0xf7f00000, "[vdso]");
	map_code(2, A, "/program");
	map_code(2, 0x7f0000000000, "[vdso]");
	ck_assert(wr_stacks_is_32bit(stacks, 1));
	ck_assert(!wr_stacks_is_32bit(stacks, 2) && !wr_stacks_is_32bit(stacks, 3));
}
