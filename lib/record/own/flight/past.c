/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/flight/past.h"

enum {
	/** Stale mappings are looked for each time that their number has doubled, from here on. */
	LEAST_TIDIED = 256,
	/** A descriptor with a higher number is not kept. */
	MOST_FDS = 1 << 20,
};

struct past_thread {
	int32_t tid;
	char name[16];
};

/** It has its texts to itself, so that none outlives it. */
struct past_descriptor {
	struct wr_snapshot_descriptor descriptor;
	char texts[];
};

struct wr_past_process {
	int32_t pid, parent;
	uint64_t birth;
	/** It is the command, or descends from it. */
	bool is_commands;
	WR_VEC(struct past_thread) threads;
	/** In the order in which they were made. */
	WR_VEC(struct wr_mapping) mappings;
	size_t tidied_count;
	WR_VEC(char) arguments;
	/** By number; NULL where none is known. */
	WR_VEC(struct past_descriptor *) descriptors;
};

static void drop_descriptor(struct past_descriptor **place)
{
	if (*place)
		wr_vec_free(&(*place)->descriptor.watched);
	free(*place);
	*place = NULL;
}

static void set_descriptor(struct wr_past_process *process,
			   const struct wr_snapshot_descriptor *descriptor)
{
	if (descriptor->fd >= MOST_FDS)
		return;

	struct past_descriptor **place = wr_vec_at(&process->descriptors, (size_t)descriptor->fd);

	drop_descriptor(place);
	*place = wr_alloc(sizeof(**place) + strlen(descriptor->kind) + strlen(descriptor->name) +
				  strlen(descriptor->peer) + 3,
			  1);

	char *kind = (*place)->texts, *name = stpcpy(kind, descriptor->kind) + 1,
	     *peer = stpcpy(name, descriptor->name) + 1;

	stpcpy(peer, descriptor->peer);
	(*place)->descriptor =
		(struct wr_snapshot_descriptor){ descriptor->fd, descriptor->closes_on_exec, kind,
						 name, peer };
	wr_vec_each(fd, &descriptor->watched)
		wr_vec_push(&(*place)->descriptor.watched, *fd);
}

static void destroy_process(struct wr_past_process *process)
{
	if (!process)
		return;
	wr_vec_each(descriptor, &process->descriptors)
		drop_descriptor(descriptor);
	wr_vec_free(&process->descriptors);
	wr_vec_free(&process->threads);
	wr_vec_free(&process->mappings);
	wr_vec_free(&process->arguments);
	free(process);
}

void wr_past_free(struct wr_past *past)
{
	wr_vec_each(process, &past->processes)
		destroy_process(*process);
	wr_vec_free(&past->processes);
	wr_map_free(&past->by_pid);
	wr_vec_free(&past->kernel);
	wr_pool_free(&past->paths);
}

static struct wr_past_process *find(const struct wr_past *past, int32_t pid)
{
	const uint32_t place = wr_map_get(&past->by_pid, (uint32_t)pid);

	return place ? past->processes.data[place - 1] : NULL;
}

static void forget(struct wr_past *past, int32_t pid)
{
	const uint32_t place = wr_map_get(&past->by_pid, (uint32_t)pid);

	if (!place)
		return;

	struct wr_past_process *gone = past->processes.data[place - 1],
			       *last = past->processes.data[--past->processes.count];

	past->processes.data[place - 1] = last;
	wr_map_set(&past->by_pid, (uint32_t)last->pid, place);
	wr_map_set(&past->by_pid, (uint32_t)pid, 0);
	destroy_process(gone);
}

static struct wr_past_process *get(struct wr_past *past, int32_t pid)
{
	if (find(past, pid))
		return find(past, pid);

	struct wr_past_process **place = wr_vec_add(&past->processes);

	*place = wr_new(struct wr_past_process);
	**place = (struct wr_past_process){ pid, .birth = past->births++,
					    .is_commands = pid == past->command_pid };
	wr_map_set(&past->by_pid, (uint32_t)pid, (uint32_t)past->processes.count);
	return *place;
}

static struct past_thread *find_thread(const struct wr_past_process *process, int32_t tid)
{
	wr_vec_each(thread, &process->threads)
		if (thread->tid == tid)
			return thread;
	return NULL;
}

static struct past_thread *get_thread(struct wr_past_process *process, int32_t tid)
{
	if (!find_thread(process, tid))
		wr_vec_push(&process->threads, (struct past_thread){ tid });
	return find_thread(process, tid);
}

static void inherit(struct wr_past_process *child, const struct wr_past_process *parent)
{
	child->is_commands |= parent->is_commands;
	wr_vec_each(mapping, &parent->mappings)
		wr_vec_push(&child->mappings, *mapping);
	wr_vec_each(byte, &parent->arguments)
		wr_vec_push(&child->arguments, *byte);
	wr_vec_each(kept, &parent->descriptors)
		if (*kept)
			set_descriptor(child, &(*kept)->descriptor);
}

static void take_fork(struct wr_past *past, const struct wr_event *event)
{
	const bool is_new_process = event->pid == event->tid && !event->task.synthesized;

	if (is_new_process)
		forget(past, event->pid);

	struct wr_past_process *process = get(past, event->pid);
	struct past_thread *thread = get_thread(process, event->tid);
	const struct wr_past_process *parent = find(past, event->task.parent_pid);
	const struct past_thread *maker =
		parent ? find_thread(parent, event->task.parent_tid) : NULL;

	if (event->pid == event->tid)
		process->parent = event->task.parent_pid;
	if (maker && maker != thread)
		memcpy(thread->name, maker->name, sizeof(thread->name));
	if (is_new_process && parent && parent != process)
		inherit(process, parent);
}

static void take_exit(struct wr_past *past, const struct wr_event *event)
{
	struct wr_past_process *process = find(past, event->pid);
	struct past_thread *thread = process ? find_thread(process, event->tid) : NULL;

	if (thread)
		*thread = process->threads.data[--process->threads.count];
	if (process && !process->threads.count)
		forget(past, event->pid);
}

static void take_comm(struct wr_past_process *process, const struct wr_event *event)
{
	if (event->comm.exec) {
		process->threads.count = process->mappings.count = process->arguments.count = 0;
		wr_vec_each(kept, &process->descriptors)
			if (*kept && (*kept)->descriptor.closes_on_exec)
				drop_descriptor(kept);
	}

	struct past_thread *thread = get_thread(process, event->tid);

	memset(thread->name, 0, sizeof(thread->name));
	memcpy(thread->name, event->comm.name, strnlen(event->comm.name, sizeof(thread->name) - 1));
}

/** No event tells of munmap(). But a mapping is gone once a later one from its start covers it. */
static void tidy(struct wr_past_process *process)
{
	struct wr_mapping *const all = process->mappings.data;
	struct wr_map longest = { 0 };
	size_t first_kept = process->mappings.count;

	for (size_t i = process->mappings.count; i--;) {
		const uint32_t later = wr_map_get(&longest, all[i].start);

		if (later && all[later - 1].size >= all[i].size)
			continue;
		all[--first_kept] = all[i];
		wr_map_set(&longest, all[first_kept].start, (uint32_t)first_kept + 1);
	}
	wr_map_free(&longest);
	process->tidied_count = process->mappings.count -= first_kept;
	memmove(all, all + first_kept, process->mappings.count * sizeof(*all));
}

static void take_mapping(struct wr_past *past, struct wr_past_process *process,
			 const struct wr_event *event)
{
	struct wr_mapping mapping = event->mmap;

	mapping.path = wr_pool_text(&past->paths, wr_intern_text(&past->paths, mapping.path));
	if (!process) {
		wr_vec_push(&past->kernel, mapping);
		return;
	}
	wr_vec_push(&process->mappings, mapping);
	if (process->mappings.count >= wr_max(2 * process->tidied_count, LEAST_TIDIED))
		tidy(process);
}

void wr_past_take(struct wr_past *past, const struct wr_event *event)
{
	struct wr_past_process *process = find(past, event->pid);

	if (event->kind == WR_EVENT_FORK) {
		take_fork(past, event);
	} else if (event->kind == WR_EVENT_EXIT) {
		take_exit(past, event);
	} else if (event->kind == WR_EVENT_COMM) {
		take_comm(get(past, event->pid), event);
	} else if (event->kind == WR_EVENT_MMAP && (process || event->mode == WR_MODE_KERNEL)) {
		take_mapping(past, process, event);
	} else if (event->kind == WR_EVENT_DESCRIPTOR && process) {
		set_descriptor(process, event->descriptor);
	} else if (event->kind == WR_EVENT_ARGUMENTS && process) {
		process->arguments.count = 0;
		for (size_t i = 0; i < event->arguments.size; i++)
			wr_vec_push(&process->arguments, event->arguments.bytes[i]);
	}
}

void wr_past_close(struct wr_past *past, int32_t pid, struct wr_fd_range fds)
{
	struct wr_past_process *process = find(past, pid);

	for (size_t fd = fds.first; process && fd <= fds.last && fd < process->descriptors.count;
	     fd++)
		drop_descriptor(&process->descriptors.data[fd]);
}

static void tell_threads(const struct wr_past *past, const struct wr_past_process *process,
			 struct wr_prologue_reader reader)
{
	// An orphan must still be known for the command's.
	const bool is_orphan = process->is_commands && process->pid != past->command_pid &&
			       !find(past, process->parent);

	wr_vec_each(thread, &process->threads) {
		const int32_t parent = thread->tid != process->pid ? process->pid
				       : is_orphan                 ? past->command_pid
								   : process->parent;
		struct wr_event event = wr_prologue_event(WR_EVENT_FORK, process->pid, thread->tid);

		event.task = (struct wr_parentage){ parent, parent, .synthesized = true };
		reader.take(reader.arg, &event);
		event.kind = WR_EVENT_COMM;
		event.comm = (struct wr_renaming){ thread->name };
		reader.take(reader.arg, &event);
	}
}

static void tell_process(const struct wr_past *past, const struct wr_past_process *process,
			 struct wr_prologue_reader reader)
{
	struct wr_event event = wr_prologue_event(WR_EVENT_MMAP, process->pid, process->pid);

	tell_threads(past, process, reader);
	wr_vec_each(mapping, &process->mappings) {
		event.mmap = *mapping;
		reader.take(reader.arg, &event);
	}
	event.kind = WR_EVENT_ARGUMENTS;
	event.arguments = (struct wr_text){ process->arguments.data, process->arguments.count };
	if (process->arguments.count)
		reader.take(reader.arg, &event);
}

static int by_birth(const void *left, const void *right)
{
	const struct wr_past_process *const *a = left, *const *b = right;

	return wr_compare((*a)->birth, (*b)->birth);
}

void wr_past_tell(struct wr_past *past, struct wr_prologue_reader reader)
{
	struct wr_event event = wr_prologue_event(WR_EVENT_MMAP, -1, 0);

	event.mode = WR_MODE_KERNEL;
	wr_vec_each(mapping, &past->kernel) {
		event.mmap = *mapping;
		reader.take(reader.arg, &event);
	}
	wr_vec_sort(&past->processes, by_birth);
	for (size_t i = 0; i < past->processes.count; i++)
		wr_map_set(&past->by_pid, (uint32_t)past->processes.data[i]->pid, (uint32_t)i + 1);
	wr_vec_each(process, &past->processes)
		tell_process(past, *process, reader);
}

void wr_past_add_descriptors(const struct wr_past *past, struct wr_snapshot *snapshot)
{
	wr_vec_each(process, &past->processes) {
		if (!(*process)->descriptors.count)
			continue;
		wr_vec_push(&snapshot->processes,
			    (struct wr_snapshot_process){ (*process)->pid, snapshot->start });
		wr_vec_each(kept, &(*process)->descriptors)
			if (*kept)
				wr_snapshot_descriptor_copy(
					&(*kept)->descriptor, &snapshot->pool,
					wr_vec_add(
						&wr_vec_last(&snapshot->processes)->descriptors));
	}
}
