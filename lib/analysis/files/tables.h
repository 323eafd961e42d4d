/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Descriptor tables: shared by threads, copied by fork, and thinned by exec.
 *
 * A number is open, known to be closed, or has not been seen. One that is used without having been
 * seen was inherited from before the recording, and is the same file in all copies of its table.
 */
#pragma once

#include "analysis/files/fd_tree.h"
#include "model/span.h"

struct wr_fd_table;

/** Set `forest.files` and `now`, and zero the rest. */
struct wr_fd_tables {
	struct wr_fd_forest forest;
	/** The time of the latest event. */
	const uint64_t *now;

	/** Some entries are NULL; `unused` has their places. */
	WR_VEC(struct wr_fd_table *) all;
	WR_VEC(uint32_t) unused;
	WR_VEC(struct wr_fd_table *) by_thread;
	/** Places in `all`, plus one, for processes that were there before the recording. */
	struct wr_map by_pid, by_process;
	/** From a table's origin and a number to the id of a file. */
	struct wr_map inherited;
	uint32_t origins;
};

struct wr_fd_table *wr_fd_table_of(struct wr_fd_tables *tables, const struct wr_thread *thread);
/** Before the first event: the table that a process will start with. */
struct wr_fd_table *wr_fd_table_of_pid(struct wr_fd_tables *tables, int32_t pid);
/** A new thread gets its parent's table, or a copy of it. */
void wr_fd_tables_fork(struct wr_fd_tables *tables, const struct wr_thread *child, bool shares);
/** Gives the thread's table, which is now its own. */
struct wr_fd_table *wr_fd_tables_unshare(struct wr_fd_tables *tables,
					 const struct wr_thread *thread);
void wr_fd_tables_exec(struct wr_fd_tables *tables, const struct wr_thread *thread);
void wr_fd_tables_exit(struct wr_fd_tables *tables, const struct wr_thread *thread);
/** This releases no files. */
void wr_fd_tables_free(struct wr_fd_tables *tables);

/* A descriptor that these give is valid until the table's next change. */

/** NULL unless it is known to be open. */
const struct wr_descriptor *wr_fd_table_find(struct wr_fd_tables *tables, struct wr_fd_table *table,
					     int32_t fd);
/** A number that is being used, and so is taken to be open. */
const struct wr_descriptor *wr_fd_table_use(struct wr_fd_tables *tables, struct wr_fd_table *table,
					    int32_t fd);
/** The table takes a reference of its own to the file. */
void wr_fd_table_set(struct wr_fd_tables *tables, struct wr_fd_table *table,
		     struct wr_descriptor descriptor);
/** The same for a number that the kernel chose, which says that all below it are open. */
void wr_fd_table_allot(struct wr_fd_tables *tables, struct wr_fd_table *table,
		       struct wr_descriptor descriptor);
/** Say whether an exec closes a descriptor. This does nothing unless it is known to be open. */
void wr_fd_table_set_cloexec(struct wr_fd_tables *tables, struct wr_fd_table *table, int32_t fd,
			     bool cloexec);
void wr_fd_table_close(struct wr_fd_tables *tables, struct wr_fd_table *table, int32_t fd);
/** Close from `first` to `last`; or with `at_exec`, mark them for that. */
void wr_fd_table_close_range(struct wr_fd_tables *tables, struct wr_fd_table *table, uint32_t first,
			     uint32_t last, bool at_exec);
/** The lowest number from `from` up that seems to be free; -1 if there is none. */
int32_t wr_fd_table_guess_free(const struct wr_fd_table *table, uint32_t from);
/** Whether it was seen to be closed, and no syscall since can have opened it without saying so. */
bool wr_fd_table_is_free(const struct wr_fd_table *table, int32_t fd);
/** A syscall may have added descriptors whose numbers are not recorded. */
void wr_fd_table_blur(struct wr_fd_tables *tables, struct wr_fd_table *table);
