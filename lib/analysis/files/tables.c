/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/tables.h"

enum {
	STANDARD_DESCRIPTORS = 3
};

struct wr_fd_table {
	uint32_t place, references;
	/** Which table from before the recording it descends from. */
	uint32_t origin;
	/**
	 * About numbers that have not been seen: those below `floor` are open, and those from
	 * `cleared` up have been closed by close_range(), and so cannot be inherited.
	 */
	int32_t floor;
	uint32_t cleared;
	struct wr_fd_tree tree;
};

static struct wr_fd_table *create(struct wr_fd_tables *tables)
{
	const size_t place = tables->unused.count ? tables->unused.data[--tables->unused.count]
						  : tables->all.count;
	struct wr_fd_table **table = wr_vec_at(&tables->all, place);

	*table = wr_new(struct wr_fd_table);
	**table = (struct wr_fd_table){ (uint32_t)place, 1, ++tables->origins, STANDARD_DESCRIPTORS,
					UINT32_MAX };
	return *table;
}

static void release(struct wr_fd_tables *tables, struct wr_fd_table *table)
{
	if (!table || --table->references)
		return;
	wr_fd_tree_clear(&tables->forest, &table->tree);
	wr_vec_push(&tables->unused, table->place);
	tables->all.data[table->place] = NULL;
	free(table);
}

static struct wr_fd_table *copy(struct wr_fd_tables *tables, const struct wr_fd_table *from)
{
	struct wr_fd_table *table = create(tables);

	table->origin = from->origin;
	table->floor = from->floor;
	table->cleared = from->cleared;
	table->tree = wr_fd_tree_copy(from->tree);
	return table;
}

/** The table that a map has under a key, which is made if need be. */
static struct wr_fd_table *table_under(struct wr_fd_tables *tables, struct wr_map *list,
				       uint32_t key)
{
	if (!wr_map_get(list, key))
		wr_map_set(list, key, create(tables)->place + 1);
	return tables->all.data[wr_map_get(list, key) - 1];
}

struct wr_fd_table *wr_fd_table_of_pid(struct wr_fd_tables *tables, int32_t pid)
{
	return table_under(tables, &tables->by_pid, (uint32_t)pid);
}

static struct wr_fd_table *first_table(struct wr_fd_tables *tables, const struct wr_thread *thread)
{
	const struct wr_thread *parent = thread->parent;
	const uint32_t given = wr_map_get(&tables->by_pid, (uint32_t)thread->pid);

	// A thread that has made an exec goes on, without a fork, as the leader of its process.
	if (thread->forked && parent && parent->process == thread->process &&
	    *wr_vec_at(&tables->by_thread, parent->id))
		return tables->by_thread.data[parent->id];
	if (given && !wr_map_get(&tables->by_process, thread->process)) {
		wr_map_set(&tables->by_process, thread->process, given);
		wr_map_set(&tables->by_pid, (uint32_t)thread->pid, 0);
	}
	return table_under(tables, &tables->by_process, thread->process);
}

static void assign(struct wr_fd_tables *tables, const struct wr_thread *thread,
		   struct wr_fd_table *table)
{
	struct wr_fd_table **place = wr_vec_at(&tables->by_thread, thread->id), *old = *place;

	*place = table;
	release(tables, old);
}

struct wr_fd_table *wr_fd_table_of(struct wr_fd_tables *tables, const struct wr_thread *thread)
{
	struct wr_fd_table *table = *wr_vec_at(&tables->by_thread, thread->id);

	if (wr_unlikely(!table)) {
		table = first_table(tables, thread);
		table->references++;
		assign(tables, thread, table);
	}
	return table;
}

void wr_fd_tables_fork(struct wr_fd_tables *tables, const struct wr_thread *child, bool shares)
{
	if (!child->parent)
		return;

	struct wr_fd_table *table = wr_fd_table_of(tables, child->parent);

	table->references += shares;
	assign(tables, child, shares ? table : copy(tables, table));
}

struct wr_fd_table *wr_fd_tables_unshare(struct wr_fd_tables *tables,
					 const struct wr_thread *thread)
{
	struct wr_fd_table *table = wr_fd_table_of(tables, thread);

	if (table->references > 1)
		assign(tables, thread, table = copy(tables, table));
	return table;
}

/** The process's own hold on its first table is for threads that have yet to show up. */
static void forget_first_table(struct wr_fd_tables *tables, const struct wr_thread *thread)
{
	const uint32_t place = wr_map_get(&tables->by_process, thread->process);

	wr_map_set(&tables->by_process, thread->process, 0);
	if (place)
		release(tables, tables->all.data[place - 1]);
}

void wr_fd_tables_exec(struct wr_fd_tables *tables, const struct wr_thread *thread)
{
	wr_fd_table_of(tables, thread);
	forget_first_table(tables, thread);

	struct wr_fd_table *table = wr_fd_tables_unshare(tables, thread);

	wr_fd_tree_sweep(&tables->forest, &table->tree, WR_SWEEP_EXEC, 0, UINT64_MAX);
	// Any of those that have not been seen may have been closed too.
	table->floor = STANDARD_DESCRIPTORS;
}

void wr_fd_tables_exit(struct wr_fd_tables *tables, const struct wr_thread *thread)
{
	assign(tables, thread, NULL);
}

void wr_fd_tables_free(struct wr_fd_tables *tables)
{
	wr_vec_each(table, &tables->all)
		free(*table);
	wr_fd_forest_free(&tables->forest);
	wr_vec_free(&tables->all);
	wr_vec_free(&tables->unused);
	wr_vec_free(&tables->by_thread);
	wr_map_free(&tables->by_pid);
	wr_map_free(&tables->by_process);
	wr_map_free(&tables->inherited);
}

static const struct wr_descriptor *open_at(const struct wr_fd_table *table, int32_t fd)
{
	const struct wr_descriptor *descriptor;

	wr_fd_tree_get(table->tree, fd, &descriptor);
	return descriptor;
}

static enum wr_fd_state state_at(const struct wr_fd_table *table, int32_t fd)
{
	const struct wr_descriptor *descriptor;

	return wr_fd_tree_get(table->tree, fd, &descriptor);
}

/** Its number was used again before /proc was read, so what that described is a later file. */
static void forget_snapshot(struct wr_file *file)
{
	file->kind = WR_FILE_UNKNOWN;
	file->name = 0;
	file->snapshot_time = 0;
	file->inherited = true;
	memset(&file->socket, 0, sizeof(file->socket));
}

void wr_fd_table_set(struct wr_fd_tables *tables, struct wr_fd_table *table,
		     struct wr_descriptor descriptor)
{
	const struct wr_descriptor *old = open_at(table, descriptor.fd);

	if (old && wr_unlikely(*tables->now < old->file->snapshot_time))
		forget_snapshot(old->file);
	wr_fd_tree_set(&tables->forest, &table->tree, descriptor);
}

const struct wr_descriptor *wr_fd_table_find(struct wr_fd_tables *tables, struct wr_fd_table *table,
					     int32_t fd)
{
	const struct wr_descriptor *descriptor;

	if (wr_likely(wr_fd_tree_get(table->tree, fd, &descriptor) != WR_FD_UNSEEN))
		return descriptor;

	const uint32_t id = wr_map_get(&tables->inherited, wr_pair(table->origin, (uint32_t)fd));

	if (!id || (uint32_t)fd >= table->cleared)
		return NULL;
	wr_fd_table_set(
		tables, table,
		(struct wr_descriptor){ fd, .file = tables->forest.files->all.data[id - 1] });
	return open_at(table, fd);
}

const struct wr_descriptor *wr_fd_table_use(struct wr_fd_tables *tables, struct wr_fd_table *table,
					    int32_t fd)
{
	const struct wr_descriptor *descriptor = wr_fd_table_find(tables, table, fd);

	if (wr_likely(descriptor))
		return descriptor;

	struct wr_file *file = wr_file_create(tables->forest.files, WR_FILE_UNKNOWN);

	// If it was closed, then something that no event shows has opened it, such as recvmsg().
	file->inherited = state_at(table, fd) == WR_FD_UNSEEN && (uint32_t)fd < table->cleared;
	wr_fd_table_set(tables, table, (struct wr_descriptor){ fd, .file = file });
	if (file->inherited)
		wr_map_set(&tables->inherited, wr_pair(table->origin, (uint32_t)fd), file->id);
	else
		wr_file_release(tables->forest.files, file);
	return open_at(table, fd);
}

void wr_fd_table_allot(struct wr_fd_tables *tables, struct wr_fd_table *table,
		       struct wr_descriptor descriptor)
{
	const struct wr_descriptor *old = open_at(table, descriptor.fd);

	if (old && old->file->guessed)
		wr_file_refute(old->file);
	if (descriptor.fd > table->floor)
		table->floor = descriptor.fd;
	wr_fd_table_set(tables, table, descriptor);
}

void wr_fd_table_set_cloexec(struct wr_fd_tables *tables, struct wr_fd_table *table, int32_t fd,
			     bool cloexec)
{
	const struct wr_descriptor *old = wr_fd_table_find(tables, table, fd);

	if (old && old->cloexec != cloexec)
		wr_fd_tree_set(&tables->forest, &table->tree,
			       (struct wr_descriptor){ fd, cloexec, old->file, old->since });
}

void wr_fd_table_close(struct wr_fd_tables *tables, struct wr_fd_table *table, int32_t fd)
{
	// Some programs close every number there could be, and those need no place each.
	if (fd < table->floor || state_at(table, fd) != WR_FD_UNSEEN)
		wr_fd_table_set(tables, table, (struct wr_descriptor){ fd });
}

void wr_fd_table_close_range(struct wr_fd_tables *tables, struct wr_fd_table *table, uint32_t first,
			     uint32_t last, bool at_exec)
{
	const uint64_t end = (uint64_t)last + 1;

	wr_fd_tree_sweep(&tables->forest, &table->tree,
			 at_exec ? WR_SWEEP_MARK : WR_SWEEP_CLOSE_SEEN, first, end);
	if (at_exec)
		return;
	if (last >= INT32_MAX) {
		table->cleared = (uint32_t)wr_min(table->cleared, first);
		table->floor = (int32_t)wr_min((uint32_t)table->floor, first);
	}
	// Below the floor, those that have not been seen were open too.
	wr_fd_tree_sweep(&tables->forest, &table->tree, WR_SWEEP_CLOSE_ALL, first,
			 wr_min(end, (uint32_t)table->floor));
}

int32_t wr_fd_table_guess_free(const struct wr_fd_table *table, uint32_t from)
{
	const uint64_t closed = wr_fd_tree_first(table->tree, from, WR_FD_FREE | WR_FD_LIKELY_FREE);
	const uint64_t unseen =
		wr_fd_tree_first(table->tree, wr_max(from, (uint32_t)table->floor), WR_FD_UNSEEN);
	const uint64_t fd = wr_min(closed, unseen);

	return fd <= INT32_MAX ? (int32_t)fd : -1;
}

bool wr_fd_table_is_free(const struct wr_fd_table *table, int32_t fd)
{
	return state_at(table, fd) == WR_FD_FREE;
}

void wr_fd_table_blur(struct wr_fd_tables *tables, struct wr_fd_table *table)
{
	wr_fd_tree_sweep(&tables->forest, &table->tree, WR_SWEEP_BLUR, 0, UINT64_MAX);
}
