/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/effects.h"

#include "linux/constants.h"
#include "linux/sockets.h"

static void use_first(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt)
{
	if (!attempt->has_args) {
		wr_attempt_set_file(replay, attempt,
				    wr_file_create(&replay->files, WR_FILE_UNKNOWN), -1);
		return;
	}

	const struct wr_member member =
		wr_attempt_look_up(replay, thread, attempt, (int32_t)attempt->args[0]);

	wr_attempt_set_file(replay, attempt, wr_file_hold(member.file), member.fd);
}

static void close_one(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt)
{
	struct wr_fd_table *table = wr_fd_table_of(&replay->tables, thread);
	const int32_t fd = (int32_t)attempt->args[0];

	if (!attempt->has_args || fd < 0 || wr_fd_table_find(&replay->tables, table, fd))
		use_first(replay, thread, attempt);
	else
		wr_attempt_set_file(replay, attempt,
				    wr_file_create(&replay->files, WR_FILE_UNKNOWN), fd);
	if (attempt->fd >= 0)
		wr_fd_table_close(&replay->tables, table, fd);
	replay->sees_closes |= !attempt->glimpsed;
}

static void begin_copy(struct wr_replay *replay, const struct wr_thread *thread,
		       struct wr_attempt *attempt)
{
	const size_t places[] = { 0, attempt->operation.argument };
	struct wr_member_list list = { WR_FILE_SET, .incomplete = !attempt->has_args };

	for (size_t i = 0; attempt->has_args && i < WR_COUNT(places); i++)
		wr_member_list_add(&list, wr_attempt_look_up(replay, thread, attempt,
							     (int32_t)attempt->args[places[i]]));
	wr_attempt_set_list(replay, attempt, &list);
}

/** Without descriptors, poll and select are ways to sleep. */
static bool only_sleeps(const struct wr_attempt *attempt)
{
	const uint64_t *args = attempt->args;

	if (attempt->operation.action == WR_ACTION_POLL)
		return attempt->has_args && !(uint32_t)args[1];
	return attempt->has_args && ((int32_t)args[0] <= 0 || !(args[1] | args[2] | args[3]));
}

void wr_replay_entry(struct wr_replay *replay, const struct wr_thread *thread,
		     struct wr_attempt *attempt)
{
	const struct wr_descriptor_syscall *operation = &attempt->operation;

	wr_attempt_set_file(replay, attempt, NULL, -1);
	switch (operation->action) {
	case WR_ACTION_NONE:
	case WR_ACTION_PATH:
	case WR_ACTION_CREATE_PAIR:
	case WR_ACTION_CLOSE_RANGE:
	case WR_ACTION_CLONE:
	case WR_ACTION_UNSHARE:
	case WR_ACTION_EXEC:
		break;
	case WR_ACTION_OPEN:
	case WR_ACTION_CREATE:
	case WR_ACTION_SOCKETCALL:
		wr_attempt_set_file(replay, attempt,
				    wr_file_create(&replay->files, operation->kind), -1);
		if (operation->action == WR_ACTION_CREATE && operation->kind == WR_FILE_SOCKET &&
		    attempt->has_args)
			attempt->file->socket.protocol = wr_socket_protocol(attempt->args);
		break;
	case WR_ACTION_CLOSE:
		close_one(replay, thread, attempt);
		break;
	case WR_ACTION_COPY:
		begin_copy(replay, thread, attempt);
		break;
	case WR_ACTION_POLL:
	case WR_ACTION_SELECT:
		if (!only_sleeps(attempt))
			wr_attempt_set_file(replay, attempt, wr_file_hold(replay->unknown_list),
					    -1);
		break;
	default:
		use_first(replay, thread, attempt);
	}
}

static bool asks_cloexec(const struct wr_replay *replay, const struct wr_attempt *attempt)
{
	const struct wr_descriptor_syscall *operation = &attempt->operation;

	if (operation->cloexec < 0 || !attempt->has_args)
		return operation->cloexec == WR_CLOEXEC_ALWAYS;
	return attempt->args[operation->cloexec] &
	       (operation->own_flag ? operation->own_flag : replay->cloexec_flag);
}

/**
 * pipe() and socketpair() put their descriptors in memory. Without a stack dump, guess that they
 * are the lowest free numbers. `made` lacks only the number and the file.
 */
static void make_pair(struct wr_replay *replay, struct wr_fd_table *table,
		      const struct wr_attempt *attempt, struct wr_descriptor made)
{
	const enum wr_file_kind kind = attempt->operation.kind;
	int32_t fds[] = { attempt->pair[0], attempt->pair[1] };
	const bool known = attempt->has_memory;
	struct wr_file *ends[2];

	if (!known && ((fds[0] = wr_fd_table_guess_free(table, 0)) < 0 ||
		       (fds[1] = wr_fd_table_guess_free(table, (uint32_t)fds[0] + 1)) < 0))
		return;
	for (size_t i = 0; i < 2; i++) {
		// If a number that was surely free is used from here on, only this syscall can have
		// opened it.
		const bool is_certain = replay->sees_all && !replay->lost_until &&
					(!i || !ends[0]->guessed) &&
					wr_fd_table_is_free(table, fds[i]);

		made.fd = fds[i];
		made.file = ends[i] = wr_file_create(&replay->files, kind);
		ends[i]->guessed = !known && !is_certain;
		if (kind == WR_FILE_PIPE)
			ends[i]->direction = i ? WR_OUTWARD : WR_INWARD;
		else if (attempt->has_args)
			ends[i]->socket.protocol = wr_socket_protocol(attempt->args);
		(known ? wr_fd_table_allot : wr_fd_table_set)(&replay->tables, table, made);
	}
	// After a wrong guess, some other number is open.
	if (ends[1]->guessed)
		wr_fd_table_blur(&replay->tables, table);
	ends[0]->twin = ends[1];
	ends[1]->twin = ends[0];
	wr_file_release(&replay->files, ends[0]);
	wr_file_release(&replay->files, ends[1]);
}

static void accept_one(struct wr_replay *replay, struct wr_fd_table *table,
		       struct wr_file *listener, struct wr_descriptor made)
{
	made.file = wr_file_create(&replay->files, WR_FILE_SOCKET);
	if (listener->kind == WR_FILE_SOCKET)
		wr_socket_accept(listener, made.file,
				 replay->scope->facts->system_wide && !replay->lost_until);
	wr_fd_table_allot(&replay->tables, table, made);
	wr_file_release(&replay->files, made.file);
}

static void set_cloexec(struct wr_replay *replay, struct wr_fd_table *table, int32_t fd,
			bool cloexec)
{
	if (fd >= 0)
		wr_fd_table_set_cloexec(&replay->tables, table, fd, cloexec);
}

static void control(struct wr_replay *replay, struct wr_fd_table *table,
		    const struct wr_attempt *attempt, struct wr_descriptor made)
{
	const uint32_t command = (uint32_t)attempt->args[1];

	made.cloexec = command == WR_F_DUPFD_CLOEXEC;
	if (command == WR_F_DUPFD || command == WR_F_DUPFD_CLOEXEC)
		wr_fd_table_set(&replay->tables, table, made);
	else if (command == WR_F_SETFD)
		set_cloexec(replay, table, attempt->fd, attempt->args[2] & WR_FD_CLOEXEC);
}

static void control_device(struct wr_replay *replay, struct wr_fd_table *table,
			   const struct wr_attempt *attempt)
{
	const enum wr_ioctl request = wr_ioctl_of(replay->abi, attempt->args[1]);

	if (request == WR_IOCTL_SETS_CLOEXEC || request == WR_IOCTL_CLEARS_CLOEXEC)
		set_cloexec(replay, table, attempt->fd, request == WR_IOCTL_SETS_CLOEXEC);
	else if (request == WR_IOCTL_NEEDS_TERMINAL && attempt->fd >= 0)
		wr_file_learn(attempt->file, (struct wr_file_clue){ WR_FILE_TERMINAL },
			      WR_EITHER_WAY);
}

static void control_epoll(struct wr_replay *replay, const struct wr_thread *thread,
			  struct wr_attempt *attempt)
{
	const int32_t fd = (int32_t)attempt->args[2];

	if (attempt->fd < 0 || fd < 0)
		return;
	if ((uint32_t)attempt->args[1] == WR_EPOLL_CTL_DEL)
		wr_epoll_remove(&replay->files, attempt->file, fd);
	else
		wr_epoll_add(&replay->files, attempt->file,
			     wr_attempt_look_up(replay, thread, attempt, fd));
}

/** The effects that depend on a syscall's arguments. */
static void apply_arguments(struct wr_replay *replay, const struct wr_thread *thread,
			    struct wr_attempt *attempt, struct wr_descriptor made)
{
	struct wr_fd_tables *tables = &replay->tables;
	struct wr_fd_table *table = wr_fd_table_of(tables, thread);
	const uint64_t *args = attempt->args;

	switch (attempt->operation.action) {
	case WR_ACTION_FCNTL:
		control(replay, table, attempt, made);
		break;
	case WR_ACTION_IOCTL:
		control_device(replay, table, attempt);
		break;
	case WR_ACTION_EPOLL_CTL:
		control_epoll(replay, thread, attempt);
		break;
	case WR_ACTION_SOCKETCALL:
		if (wr_socketcall_returns_descriptor(args[0]))
			wr_fd_table_allot(tables, table, made);
		break;
	case WR_ACTION_CLOSE_RANGE:
		wr_fd_table_close_range(
			tables,
			args[2] & WR_CLOSE_RANGE_UNSHARE ? wr_fd_tables_unshare(tables, thread)
							 : table,
			(uint32_t)args[0], (uint32_t)args[1], args[2] & WR_CLOSE_RANGE_CLOEXEC);
		break;
	case WR_ACTION_UNSHARE:
		if (args[0] & WR_CLONE_FILES)
			wr_fd_tables_unshare(tables, thread);
		break;
	default:
		break;
	}
}

static bool may_hide_descriptors(const struct wr_replay *replay, const struct wr_attempt *attempt,
				 int64_t result)
{
	const enum wr_descriptor_action action = attempt->operation.action;

	if (action == WR_ACTION_CLONE)
		return wr_clone_flags(replay->abi, attempt->args) & WR_CLONE_PIDFD;
	return attempt->operation.hides_descriptors || (action == WR_ACTION_IOCTL && result > 0);
}

void wr_replay_return(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt, int64_t result)
{
	const enum wr_descriptor_action action = attempt->operation.action;

	attempt->inside = false;
	if (result < 0 || result > INT32_MAX)
		return;
	if (may_hide_descriptors(replay, attempt, result))
		wr_fd_table_blur(&replay->tables, wr_fd_table_of(&replay->tables, thread));
	if (action == WR_ACTION_NONE || action == WR_ACTION_USE || action == WR_ACTION_PATH)
		return;

	struct wr_fd_tables *tables = &replay->tables;
	struct wr_fd_table *table = wr_fd_table_of(tables, thread);
	struct wr_descriptor made = { (int32_t)result, asks_cloexec(replay, attempt), attempt->file,
				      replay->scope->facts->end };

	// A copy of a doubtful descriptor is no better than it.
	if (attempt->doubtful && action != WR_ACTION_ACCEPT)
		made.since = 0;
	if (action == WR_ACTION_OPEN || action == WR_ACTION_CREATE || action == WR_ACTION_DUP)
		wr_fd_table_allot(tables, table, made);
	else if (action == WR_ACTION_DUP_TO && made.fd != attempt->fd)
		wr_fd_table_set(tables, table, made);
	else if (action == WR_ACTION_CREATE_PAIR)
		make_pair(replay, table, attempt, made);
	else if (action == WR_ACTION_ACCEPT)
		accept_one(replay, table, attempt->file, made);
	else if (action == WR_ACTION_EXEC)
		wr_fd_tables_exec(tables, thread);
	else if (attempt->has_args)
		apply_arguments(replay, thread, attempt, made);
}

void wr_replay_fork(struct wr_replay *replay, const struct wr_thread *child)
{
	if (!child->parent)
		return;

	const struct wr_attempt *attempt = wr_vec_at(&replay->attempts, child->parent->id);
	// clone3 has its flags in memory.
	const bool has_flags = attempt->inside && attempt->has_args &&
			       attempt->operation.action == WR_ACTION_CLONE;

	wr_fd_tables_fork(&replay->tables, child,
			  has_flags ? wr_clone_flags(replay->abi, attempt->args) & WR_CLONE_FILES
				    : child->process == child->parent->process);
}
