/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A tree holds the descriptors of one table, by number. Trees share their nodes, so a copy costs
 * nothing, and a change copies only the nodes on the way to the number that it changes.
 *
 * Each branch knows which states occur below it. A search or a sweep so skips what is of no concern
 * to it, and a run of numbers that are all unseen or all closed needs no nodes. A shared node also
 * remembers what each sweep made of it: of a thousand children that exec, only the first does the
 * work.
 */
#pragma once

#include "analysis/files/open_files.h"

/** An open descriptor. */
struct wr_descriptor {
	int32_t fd;
	bool cloexec;
	struct wr_file *file;
	/** When it was last set. */
	uint64_t since;
};

/** What is known of a number. Each is a bit, so that several can be asked for at once. */
enum wr_fd_state {
	WR_FD_UNSEEN = 1 << 0,
	/** Open, and an exec leaves it so. */
	WR_FD_OPEN = 1 << 1,
	WR_FD_OPEN_UNTIL_EXEC = 1 << 2,
	/** Seen to be closed, and no syscall since can have opened it without saying so. */
	WR_FD_FREE = 1 << 3,
	/** Seen to be closed, but there has been such a syscall. */
	WR_FD_LIKELY_FREE = 1 << 4,
};

/** A change to all the numbers of a range that are in certain states. */
enum wr_fd_sweep {
	/** Close those that are open until an exec. */
	WR_SWEEP_EXEC,
	/** Mark those that are open, so that an exec closes them. */
	WR_SWEEP_MARK,
	/** Close those that have been seen. */
	WR_SWEEP_CLOSE_SEEN,
	WR_SWEEP_CLOSE_ALL,
	/** Those that were free are only likely to be. */
	WR_SWEEP_BLUR,
	WR_SWEEP_COUNT,
};

/** The owner of the nodes of all trees. Set `files`, and zero the rest. */
struct wr_fd_forest {
	struct wr_open_files *files;
	WR_VEC(struct wr_fd_node *) all, spare, dying;
};

/** All zeroes is a tree in which no number has been seen. */
struct wr_fd_tree {
	struct wr_fd_node *root;
	/** How many levels of nodes there are below the root. */
	unsigned int height;
};

/** This releases no files. */
void wr_fd_forest_free(struct wr_fd_forest *forest);

struct wr_fd_tree wr_fd_tree_copy(struct wr_fd_tree tree);
/** Empty it, and release the files that no other tree has. */
void wr_fd_tree_clear(struct wr_fd_forest *forest, struct wr_fd_tree *tree);

/** The state of a number. *ret is NULL unless it is open, and valid until the next change. */
enum wr_fd_state wr_fd_tree_get(struct wr_fd_tree tree, int32_t fd,
				const struct wr_descriptor **ret);
/** The lowest number from `from` up that is in one of the states. It may exceed INT32_MAX. */
uint64_t wr_fd_tree_first(struct wr_fd_tree tree, uint64_t from, unsigned int states);

/** The tree takes a reference of its own to the file. Without a file, the number becomes free. */
void wr_fd_tree_set(struct wr_fd_forest *forest, struct wr_fd_tree *tree,
		    struct wr_descriptor descriptor);
/** Apply a sweep to the numbers from `first` up to, but not including, `end`. */
void wr_fd_tree_sweep(struct wr_fd_forest *forest, struct wr_fd_tree *tree, enum wr_fd_sweep sweep,
		      uint64_t first, uint64_t end);
