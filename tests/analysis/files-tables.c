/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Descriptor tables share their memory, and behave as if each had its own. */
#include "analysis/files/fd_tree.h"
#include "support/file-calls.h"

enum {
	TREES = 5,
	NUMBERS = 600,
	FILES = 200,
};

/** What a tree must hold, kept in the plainest way. */
struct plain_table {
	enum wr_fd_state states[NUMBERS];
	struct wr_file *files[NUMBERS];
};

static void sweep_plainly(struct plain_table *table, enum wr_fd_sweep sweep, size_t fd)
{
	enum wr_fd_state *state = &table->states[fd];

	if (sweep == WR_SWEEP_MARK && *state == WR_FD_OPEN) {
		*state = WR_FD_OPEN_UNTIL_EXEC;
	} else if (sweep == WR_SWEEP_BLUR && *state == WR_FD_FREE) {
		*state = WR_FD_LIKELY_FREE;
	} else if (sweep == WR_SWEEP_CLOSE_ALL ||
		   (sweep == WR_SWEEP_CLOSE_SEEN && *state != WR_FD_UNSEEN) ||
		   (sweep == WR_SWEEP_EXEC && *state == WR_FD_OPEN_UNTIL_EXEC)) {
		*state = WR_FD_FREE;
		table->files[fd] = NULL;
	}
}

static void clear_plainly(struct plain_table *table)
{
	for (size_t fd = 0; fd < NUMBERS; fd++) {
		table->states[fd] = WR_FD_UNSEEN;
		table->files[fd] = NULL;
	}
}

static void assert_same(struct wr_fd_tree tree, const struct plain_table *table,
			unsigned int states)
{
	uint64_t first = states & WR_FD_UNSEEN ? NUMBERS : UINT64_MAX;

	for (int32_t fd = NUMBERS; fd--;) {
		const struct wr_descriptor *descriptor;
		const enum wr_fd_state state = wr_fd_tree_get(tree, fd, &descriptor);

		if (table->states[fd] & states)
			first = (uint64_t)fd;
		if (state != table->states[fd] ||
		    (descriptor ? descriptor->file : NULL) != table->files[fd] ||
		    (descriptor && descriptor->cloexec != (state == WR_FD_OPEN_UNTIL_EXEC)))
			ck_abort_msg("fd %d is wrong", fd);
		if (fd % 23 == 0 && wr_fd_tree_first(tree, (uint64_t)fd, states) != first)
			ck_abort_msg("the search from fd %d is wrong", fd);
	}
}

/** A file must close as its last descriptor does, whatever the nodes remember. */
static void assert_open_files(const struct wr_open_files *files, const struct plain_table *tables)
{
	bool is_open[FILES + 1] = { false };

	for (size_t i = 0; i < TREES; i++)
		for (size_t fd = 0; fd < NUMBERS; fd++)
			if (tables[i].files[fd])
				is_open[tables[i].files[fd]->id] = true;
	wr_vec_each(file, &files->all)
		if (is_open[(*file)->id] != ((*file)->descriptors > 0))
			ck_abort_msg("file %u has %u descriptors", (*file)->id,
				     (*file)->descriptors);
}

TEST_TIMES(trees_agree_with_plain_tables_under_random_changes, 8)
{
	static struct plain_table tables[TREES];
	struct wr_open_files files = { 0 };
	struct wr_fd_forest forest = { &files };
	struct wr_fd_tree trees[TREES] = { 0 };
	uint64_t seed = (uint64_t)turn + 1;

	for (size_t i = 0; i < FILES; i++)
		wr_file_create(&files, WR_FILE_PIPE);
	for (size_t i = 0; i < TREES; i++)
		clear_plainly(&tables[i]);
	for (int step = 0; step < 3000; step++) {
		const size_t i = random_below(&seed, TREES), other = random_below(&seed, TREES);
		const uint32_t choice = random_below(&seed, 20);
		const uint32_t first = choice % 2 ? 0 : random_below(&seed, NUMBERS);
		const uint32_t end =
			choice % 3 ? first + random_below(&seed, NUMBERS - first) : NUMBERS;

		if (choice < 5 && other != i) {
			wr_fd_tree_clear(&forest, &trees[i]);
			trees[i] = wr_fd_tree_copy(trees[other]);
			tables[i] = tables[other];
		} else if (choice < 5) {
			wr_fd_tree_clear(&forest, &trees[i]);
			clear_plainly(&tables[i]);
		} else if (choice < 13) {
			for (uint32_t fd = first; fd < end;
			     fd += 1 + random_below(&seed, 1U << turn)) {
				const uint32_t kind = random_below(&seed, 5);
				struct wr_file *file =
					kind ? files.all.data[random_below(&seed, FILES)] : NULL;

				wr_fd_tree_set(
					&forest, &trees[i],
					(struct wr_descriptor){ (int32_t)fd, kind > 2, file });
				tables[i].files[fd] = file;
				tables[i].states[fd] = !kind      ? WR_FD_FREE
						       : kind > 2 ? WR_FD_OPEN_UNTIL_EXEC
								  : WR_FD_OPEN;
			}
		} else {
			const enum wr_fd_sweep sweep = random_below(&seed, WR_SWEEP_COUNT);

			wr_fd_tree_sweep(&forest, &trees[i], sweep, first,
					 end == NUMBERS && sweep != WR_SWEEP_CLOSE_ALL ? UINT64_MAX
										       : end);
			for (size_t fd = first; fd < end; fd++)
				sweep_plainly(&tables[i], sweep, fd);
		}
		assert_same(trees[i], &tables[i], 1 + random_below(&seed, 31));
		assert_same(trees[other], &tables[other], 1 + random_below(&seed, 31));
		assert_open_files(&files, tables);
	}
	for (size_t i = 0; i < TREES; i++)
		wr_fd_tree_clear(&forest, &trees[i]);
	ck_assert_uint_eq(forest.spare.count, forest.all.count);
	wr_vec_each(file, &files.all)
		ck_assert_uint_eq((*file)->references, 1);
	wr_fd_forest_free(&forest);
	wr_open_files_free(&files);
}

/* The address sanitizer takes far more memory than any such limit allows. */
#ifdef __SANITIZE_ADDRESS__
#define CAPPED ""
#else
#define CAPPED "ulimit -d 200000; "
#endif

enum {
	DESCRIPTORS = 20000,
	CHILDREN = 2000,
	FIRST_CHILD = 1000,
	/** Of the parent's descriptors, the even ones are closed by an exec. */
	EVEN = 5000,
	ODD = 5001,
	CLOSE_RANGE_CLOEXEC_FLAG = 4,
};

static const struct {
	/** Each child forks the next. */
	bool chained;
	bool closes, marks, execs;
	/** How many of EVEN and ODD each child still has. */
	uint64_t kept;
} broods[] = {
	{ .kept = 2 },      { .chained = true, .kept = 2 },   { .execs = true, .kept = 1 },
	{ .closes = true }, { .marks = true, .execs = true },
};

/** No child exits, so a table for each would take gigabytes. */
TEST_EACH(many_children_of_a_process_with_many_descriptors_fit_in_200_mb, broods)
{
	start();
	for (int fd = 3; fd < DESCRIPTORS; fd++)
		call(SYS_EVENTFD, ARGS(0, fd % 2 ? 0 : CLOEXEC), fd);
	for (int32_t child = FIRST_CHILD; child < FIRST_CHILD + CHILDREN; child++) {
		if (!row->chained)
			current = APP;
		// The parent's table differs at each fork.
		call(SYS_RECVMSG, ARGS(0), 1);
		call(SYS_CLOSE, ARGS((uint64_t)child + 10000), 0);
		start_child(child, child);
		call(SYS_DUP2, ARGS(7, 1), 1);
		if (row->closes || row->marks)
			call(SYS_CLOSE_RANGE,
			     ARGS(10, DESCRIPTORS - 10, row->marks ? CLOSE_RANGE_CLOEXEC_FLAG : 0),
			     0);
		if (row->execs)
			call(SYS_EXECVE, ARGS(0), 0);
		write_to(EVEN);
		write_to(ODD);
	}
	read_in(0, READ);
	save(b, "perf.data");

	const struct run run = shell(CAPPED "waitreport -o page.html " BUILT
					    " && waitreport files --by name --csv " BUILT);

	ck_assert_msg(run.status == 0, "%s", run.err);

	const struct table writes = where(parse_csv(run.out), "syscall", "write");

	ck_assert_uint_eq(total(writes, "calls"), 2 * CHILDREN);
	ck_assert_uint_eq(total(where(writes, "target", "eventfd"), "calls"), row->kept * CHILDREN);
}

TEST(a_pipe_is_guessed_above_any_number_of_descriptors)
{
	start();
	call(SYS_EVENTFD, ARGS(0), 1000000);
	call(SYS_CLOSE_RANGE, ARGS(900000, 900000), 0);
	call(SYS_PIPE, ARGS(0), 0);
	write_to(1000001);
	ck_assert_str_eq(finish_with("write"), "1000001=pipe (guessed)");
}

TEST(no_pipe_is_guessed_above_the_highest_number)
{
	start();
	call(SYS_EVENTFD, ARGS(0), INT32_MAX);
	call(SYS_PIPE, ARGS(0), 0);
	write_to(INT32_MAX);
	ck_assert_str_eq(finish_with("write"), "2147483647=eventfd");
}
