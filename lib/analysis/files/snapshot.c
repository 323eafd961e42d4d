/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/snapshot.h"

void wr_replay_seed(struct wr_replay *replay, const struct wr_descriptor_seed *seed)
{
	if (seed->fd < 0 || seed->kind == WR_FILE_SET || seed->kind > WR_FILE_OTHER)
		return;

	struct wr_fd_tables *tables = &replay->tables;
	struct wr_fd_table *table = wr_fd_table_of_pid(tables, seed->pid);
	struct wr_file *file = wr_fd_table_use(tables, table, seed->fd)->file;

	wr_fd_table_set_cloexec(tables, table, seed->fd, seed->cloexec);
	file->kind = seed->kind;
	file->inherited = !seed->kind;
	file->name = seed->target ? wr_name_table_add_text(replay->scope->names, seed->target) : 0;
	for (size_t i = 0; i < seed->member_count; i++)
		if (seed->members[i] >= 0)
			wr_epoll_add(
				&replay->files, file,
				(struct wr_member){
					seed->members[i],
					wr_fd_table_use(tables, table, seed->members[i])->file });
}

static enum wr_file_kind kind_of(const struct wr_snapshot_descriptor *descriptor)
{
	if (wr_equal(descriptor->kind, "tcp") || wr_equal(descriptor->kind, "udp") ||
	    wr_equal(descriptor->kind, "unix"))
		return WR_FILE_SOCKET;
	if (wr_starts_with(descriptor->name, "/dev/pts/") ||
	    wr_starts_with(descriptor->name, "/dev/tty"))
		return WR_FILE_TERMINAL;
	for (enum wr_file_kind kind = 0; kind < WR_FILE_SET; kind++)
		if (wr_equal(descriptor->kind, wr_file_kind_name(kind)))
			return kind;
	return WR_FILE_OTHER;
}

static char *target_of(const struct wr_snapshot_descriptor *descriptor, enum wr_file_kind kind)
{
	if (kind == WR_FILE_REGULAR || kind == WR_FILE_TERMINAL)
		return wr_strdup(descriptor->name);
	// As /proc and lsof show it, so that a pipe's other end can be found.
	if (kind != WR_FILE_SOCKET && *descriptor->name)
		return wr_format("%s:[%s]", descriptor->kind, descriptor->name);
	return wr_strdup(kind == WR_FILE_OTHER ? descriptor->kind : "");
}

/** `listeners` has the texts of the process's listening TCP sockets, by port. */
static void describe_socket(struct wr_replay *replay, struct wr_file *file,
			    const struct wr_snapshot_descriptor *descriptor,
			    const struct wr_map *listeners)
{
	struct wr_name_table *names = replay->scope->names;
	const bool is_tcp = wr_equal(descriptor->kind, "tcp");

	if (wr_equal(descriptor->kind, "socket"))
		return;
	file->socket.protocol = is_tcp ? "tcp" : wr_equal(descriptor->kind, "udp") ? "udp" : "unix";
	file->socket.local = wr_name_table_add_text(names, descriptor->name);
	file->socket.listening = wr_is_listening(descriptor);
	if (file->socket.listening) {
		// Connections from before the recording may be queued ahead of those that it shows.
		file->incomplete = true;
		wr_map_set(&replay->sockets.listening, file->socket.local, file->id);
	} else if (wr_equal(descriptor->peer, WR_PEER_NAMELESS)) {
		file->socket.listener = file->socket.local;
	} else {
		file->socket.remote = wr_name_table_add_text(names, descriptor->peer);
		file->socket.listener =
			is_tcp ? wr_map_get(listeners, wr_port_of(descriptor->name)) : 0;
		file->socket.connected_out = file->socket.remote && !file->socket.listener;
	}
}

static uint64_t hash_of(const struct wr_snapshot_descriptor *descriptor)
{
	WR_AUTO_FREE char *text =
		wr_format("%s %s %s", descriptor->kind, descriptor->name, descriptor->peer);

	return wr_hash(text, strlen(text)) | 1;
}

static void note_listener(struct wr_replay *replay, const struct wr_snapshot_descriptor *descriptor,
			  struct wr_map *listeners)
{
	if (wr_is_listening(descriptor) && wr_equal(descriptor->kind, "tcp"))
		wr_map_set(listeners, wr_port_of(descriptor->name),
			   wr_name_table_add_text(replay->scope->names, descriptor->name));
}

static void seed_process(struct wr_replay *replay, const struct wr_snapshot_process *process)
{
	struct wr_map listeners = { 0 };

	wr_vec_each(descriptor, &process->descriptors) {
		note_listener(replay, descriptor, &listeners);
		note_listener(replay, descriptor, &replay->listeners);
	}
	wr_vec_each(descriptor, &process->descriptors) {
		const enum wr_file_kind kind = kind_of(descriptor);
		WR_AUTO_FREE char *target = target_of(descriptor, kind);

		wr_replay_seed(replay,
			       &(struct wr_descriptor_seed){
				       process->pid, descriptor->fd, kind, target,
				       descriptor->closes_on_exec, descriptor->watched.data,
				       kind == WR_FILE_EPOLL ? descriptor->watched.count : 0 });

		struct wr_file *file =
			wr_fd_table_use(&replay->tables,
					wr_fd_table_of_pid(&replay->tables, process->pid),
					descriptor->fd)
				->file;

		file->snapshot_time = process->time;
		file->description = hash_of(descriptor);
		if (kind == WR_FILE_SOCKET)
			describe_socket(replay, file, descriptor, &listeners);
	}
	wr_map_free(&listeners);
}

void wr_replay_seed_snapshot(struct wr_replay *replay, const struct wr_snapshot *snapshot)
{
	wr_vec_each(process, &snapshot->processes)
		seed_process(replay, process);
	wr_vec_each(asleep, &snapshot->threads)
		wr_map_set(&replay->asleep, (uint32_t)asleep->tid,
			   (uint32_t)(asleep - snapshot->threads.data) + 1);
}

/** Whether a description says more of a file than is known. */
static bool is_vague(const struct wr_replay *replay, const struct wr_file *file)
{
	return !file->guessed && !file->socket.local && !file->socket.remote &&
	       (!file->name ||
		wr_ends_with(wr_name_table_text(replay->scope->names, file->name), WR_CUT_MARK));
}

void wr_replay_describe(struct wr_replay *replay, const struct wr_thread *thread,
			struct wr_attempt *attempt, const struct wr_snapshot_descriptor *descriptor)
{
	struct wr_fd_tables *tables = &replay->tables;
	struct wr_fd_table *table = wr_fd_table_of(tables, thread);
	struct wr_file *file = wr_fd_table_use(tables, table, descriptor->fd)->file;
	const struct wr_syscall *syscall = wr_timeline_syscall(thread);
	const enum wr_file_kind kind = kind_of(descriptor);
	const uint64_t description = hash_of(descriptor);

	// Where no close is recorded, another description is all that shows a number used again.
	if (!replay->sees_all && file->description && file->description != description) {
		file = wr_file_create(&replay->files, kind);
		wr_fd_table_set(tables, table,
				(struct wr_descriptor){ descriptor->fd, descriptor->closes_on_exec,
							file, *tables->now });
		wr_file_release(&replay->files, file);
	}
	if (syscall && syscall->start == attempt->start && attempt->fd == descriptor->fd &&
	    attempt->file) {
		wr_attempt_set_file(replay, attempt, wr_file_hold(file), descriptor->fd);
		attempt->confirmed = true;
	}
	note_listener(replay, descriptor, &replay->listeners);
	if (file->description != description && is_vague(replay, file)) {
		WR_AUTO_FREE char *target = target_of(descriptor, kind);

		// /proc shows a named pipe as it does a file.
		file->kind = kind == WR_FILE_REGULAR && file->kind ? file->kind : kind;
		file->name = wr_name_table_add_text(replay->scope->names, target);
		file->inherited = false;
		if (kind == WR_FILE_SOCKET)
			describe_socket(replay, file, descriptor, &replay->listeners);
	}
	file->description = description;
	for (size_t i = 0; file->kind == WR_FILE_EPOLL && i < descriptor->watched.count; i++) {
		const int32_t fd = descriptor->watched.data[i];

		wr_epoll_add(&replay->files, file,
			     (struct wr_member){ fd, wr_fd_table_use(tables, table, fd)->file });
	}
}
