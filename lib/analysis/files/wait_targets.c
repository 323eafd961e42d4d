/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/wait_targets.h"

#include "analysis/files/faults.h"
#include "analysis/files/targets.h"
#include "linux/syscall_classes.h"

/** All that a target is named by, and told from others by. It has no padding. */
struct meaning {
	uint32_t kind;
	/** Texts. For a peer, `remote` is never 0. */
	uint32_t name, local, remote, listener;
	/** The id of a file from before the recording, of which more may yet come out; or 0. */
	uint32_t inherited;
	/** For a connection, its thread. For any other file without a name, process and number. */
	uint32_t owner;
	int32_t fd;
	char protocol[12];
	uint8_t role;
	bool listening, guessed, doubtful;
};

static bool is_poll(const struct wr_attempt *attempt)
{
	const enum wr_descriptor_action action = attempt->operation.action;

	return action == WR_ACTION_EPOLL_WAIT || action == WR_ACTION_POLL ||
	       action == WR_ACTION_SELECT;
}

/** An epoll instance with one member is a poll of that; but a socket is there, awaited or not. */
static struct wr_file *polled_by(const struct wr_attempt *attempt)
{
	struct wr_file *file = attempt->file;

	if (!file || file->kind != WR_FILE_EPOLL || file->inherited || file->members.count != 1)
		return file;

	struct wr_file *member = file->members.data->file;

	return member->descriptors && member->kind != WR_FILE_SOCKET ? member : file;
}

static void take_wakeup(void *arg, const struct wr_call *call)
{
	struct wr_wait_targets *targets = arg;

	if (targets->observer.arg)
		targets->observer.wakes(targets->observer.arg, call);
	wr_exchanges_wake(&targets->talk, call);
}

static void take_call(void *arg, const struct wr_call *call)
{
	struct wr_wait_targets *targets = arg;

	if (targets->observer.arg)
		targets->observer.ends(targets->observer.arg, call);
	wr_exchanges_take(&targets->talk, call);
}

static void take_sleep(void *arg, const struct wr_span *span, const struct wr_attempt *attempt)
{
	struct wr_wait_targets *targets = arg;

	if (targets->observer.arg)
		targets->observer.slept(targets->observer.arg, span, attempt);
	if (is_poll(attempt))
		wr_exchanges_poll(&targets->talk, span, polled_by(attempt));
}

static void retire(void *arg, struct wr_file *socket)
{
	struct wr_wait_targets *targets = arg;

	if (targets->observer.arg)
		targets->observer.retires(targets->observer.arg, socket);
	wr_exchanges_retire(&targets->talk, socket);
}

void wr_wait_targets_attach(struct wr_wait_targets *targets, struct wr_scope *scope)
{
	targets->scope = scope;
	targets->talk = (struct wr_exchanges){ &targets->skim.replay, &targets->exchanges };
	targets->skim = (struct wr_skim){ take_wakeup, take_call, take_sleep, targets,
					  .replay.files = { retire, targets } };
	wr_skim_attach(&targets->skim, scope, WR_WANT_FAULTS);
}

static uint32_t number_of(struct wr_wait_targets *targets, const struct meaning *meaning)
{
	return wr_intern(&targets->meanings, meaning, sizeof(*meaning));
}

/** The same for what a thread is likely to wait on again and again. */
static inline uint32_t number_again(struct wr_wait_targets *targets, const struct wr_span *span,
				    const struct meaning *meaning)
{
	return wr_intern_again(&targets->meanings,
			       wr_vec_at(&targets->last_meanings, span->thread->id), meaning,
			       sizeof(*meaning));
}

static uint32_t number_of_path(struct wr_wait_targets *targets, uint32_t path)
{
	const uint32_t number = number_of(targets, &(struct meaning){ WR_FILE_REGULAR, path });

	wr_vec_at(&targets->named, number)->text = path;
	return number;
}

/** The ports that differ from one connection to the next are left out. */
static void describe_socket(struct wr_wait_targets *targets, const struct wr_span *span,
			    struct wr_file *socket, struct meaning *meaning)
{
	const enum wr_socket_side side = wr_exchanges_side(&targets->talk, socket);

	if (socket->socket.protocol)
		strncpy(meaning->protocol, socket->socket.protocol, sizeof(meaning->protocol) - 1);
	meaning->listening = side == WR_SIDE_LISTENS;
	meaning->listener = socket->socket.listener;
	if (meaning->role == WR_ROLE_PEER || meaning->role == WR_ROLE_UNSETTLED)
		meaning->remote = wr_exchanges_peer(&targets->talk, socket);
	else if (side != WR_SIDE_ANSWERS)
		meaning->remote = socket->socket.remote;
	if (meaning->listening || (!side && meaning->role != WR_ROLE_PEER))
		meaning->local = socket->socket.local;
	if (side || meaning->role) {
		meaning->owner = meaning->listening ? 0 : span->thread->id;
		meaning->fd = 0;
	}
}

static uint32_t number_of_file(struct wr_wait_targets *targets, const struct wr_span *span,
			       const struct wr_attempt *attempt, struct wr_file *file,
			       enum wr_target_role role)
{
	struct meaning meaning = {
		file->kind, file->name, .role = (uint8_t)role, .guessed = file->guessed,
		.doubtful =
			attempt->doubtful || (!targets->skim.replay.sees_closes && !file->inherited)
	};

	if (file->name && file->kind == WR_FILE_REGULAR && !meaning.doubtful)
		return number_of_path(targets, file->name);
	if (file->inherited && !role)
		return number_of(targets, &(struct meaning){ .inherited = file->id,
							     .doubtful = meaning.doubtful });
	if (!file->name) {
		meaning.owner = span->thread->process;
		meaning.fd = attempt->fd;
	}
	if (file->kind == WR_FILE_SOCKET)
		describe_socket(targets, span, file, &meaning);
	return file->kind ? number_again(targets, span, &meaning) : 0;
}

static uint32_t number_of_poll(struct wr_wait_targets *targets, const struct wr_span *span,
			       const struct wr_attempt *attempt, const struct wr_file *polled)
{
	struct wr_file *client = wr_exchanges_awaited_client(&targets->talk, span->thread, polled);

	return client ? number_of_file(targets, span, attempt, client, WR_ROLE_CLIENTS) : 0;
}

static enum wr_target_role role_of(struct wr_wait_targets *targets, const struct wr_span *span,
				   const struct wr_attempt *attempt, struct wr_transfer transfer)
{
	const enum wr_descriptor_action action = attempt->operation.action;

	if (action == WR_ACTION_CONNECT)
		return WR_ROLE_PEER;
	if (action == WR_ACTION_ACCEPT)
		return WR_ROLE_CLIENTS;
	if (transfer.file->kind != WR_FILE_SOCKET || (!transfer.direction && !is_poll(attempt)) ||
	    span->state == WR_STATE_IOWAIT)
		return WR_ROLE_NONE;
	return wr_exchanges_role(&targets->talk, span, transfer);
}

/** Another thread may have closed the pipe during the wait. */
static uint32_t number_of_pipe(struct wr_wait_targets *targets, const struct wr_span *span,
			       const struct wr_file *pipe)
{
	const bool is_named = pipe->name && pipe->references && pipe->kind == WR_FILE_PIPE;
	const struct meaning meaning = { WR_FILE_PIPE, is_named ? pipe->name : 0,
					 .owner = is_named ? 0 : span->thread->process,
					 .fd = is_named ? 0 : (int32_t)span->syscall->args[0] };

	return number_again(targets, span, &meaning);
}

uint32_t wr_wait_target_of(struct wr_wait_targets *targets, const struct wr_span *span)
{
	const struct wr_syscall *syscall = span->syscall;
	const struct wr_fault_target fault = wr_fault_target_of(targets->scope, span);

	// A fault within a syscall waits for the mapped file, and not for the syscall's.
	if (fault.text)
		return fault.is_unknown ? 0 : number_of_path(targets, fault.text);
	if (!syscall || syscall->classes & (WR_SYSCALL_FUTEX | WR_SYSCALL_SLEEPS))
		return 0;
	if (wr_skimmed_pipe(&targets->skim, syscall))
		return number_of_pipe(targets, span, wr_skimmed_pipe(&targets->skim, syscall));

	const struct wr_attempt *attempt = wr_replay_attempt(&targets->skim.replay, syscall);
	const struct wr_call call = { syscall, &attempt->operation, attempt->file };
	struct wr_transfer transfer = { attempt->file, attempt->operation.direction };
	const uint32_t path = wr_replay_path(&targets->skim.replay, attempt, syscall);

	if (path)
		return number_of_path(targets, path);
	if (is_poll(attempt))
		transfer.file = polled_by(attempt);
	// A copy that waits for no disk waits for its socket.
	else if (attempt->operation.action == WR_ACTION_COPY && span->state == WR_STATE_SLEEP &&
		 !(transfer = wr_transfer_of(&call, WR_OUTWARD)).file)
		transfer = wr_transfer_of(&call, WR_INWARD);
	if (!transfer.file || transfer.file == targets->skim.replay.not_open)
		return 0;
	if (transfer.file->is_list || transfer.file->kind == WR_FILE_EPOLL)
		return is_poll(attempt) ? number_of_poll(targets, span, attempt, transfer.file) : 0;
	return number_of_file(targets, span, attempt, transfer.file,
			      role_of(targets, span, attempt, transfer));
}

uint32_t wr_wait_target_of_fd(struct wr_wait_targets *targets, const struct wr_thread *thread,
			      int32_t fd)
{
	struct wr_fd_tables *tables = &targets->skim.replay.tables;
	const struct wr_descriptor *descriptor =
		fd < 0 ? NULL : wr_fd_table_find(tables, wr_fd_table_of(tables, thread), fd);

	return descriptor && descriptor->file->kind == WR_FILE_REGULAR && descriptor->file->name
		       ? number_of_path(targets, descriptor->file->name)
		       : 0;
}

static struct wr_wait_target name(struct wr_wait_targets *targets, const struct meaning *meaning)
{
	const enum wr_target_role role =
		meaning->role == WR_ROLE_UNSETTLED
			? wr_exchanges_settle(&targets->talk, meaning->owner, meaning->remote)
			: (enum wr_target_role)meaning->role;
	const struct wr_file described = {
		.kind = (enum wr_file_kind)meaning->kind,
		.name = meaning->name,
		.guessed = meaning->guessed,
		.socket = { *meaning->protocol ? meaning->protocol : NULL, meaning->local,
			    meaning->remote, meaning->listener, meaning->listening },
	};
	const struct wr_file *file =
		meaning->inherited ? targets->skim.replay.files.all.data[meaning->inherited - 1]
				   : &described;

	if (role == WR_ROLE_PEER || meaning->role == WR_ROLE_UNSETTLED)
		return (struct wr_wait_target){ meaning->remote, role };
	if (!file->kind)
		return (struct wr_wait_target){ 0, role };
	return (struct wr_wait_target){
		wr_name_target(targets->scope->names, file, meaning->doubtful).target, role
	};
}

void wr_wait_targets_close(struct wr_wait_targets *targets)
{
	wr_exchanges_close(&targets->talk);
	for (uint32_t number = 1; number <= wr_pool_count(&targets->meanings); number++)
		if (!wr_vec_at(&targets->named, number)->text)
			targets->named.data[number] =
				name(targets, wr_pool_bytes(&targets->meanings, number));
	wr_pool_free(&targets->meanings);
}

void wr_wait_targets_free(struct wr_wait_targets *targets)
{
	targets->observer.arg = NULL;
	wr_skim_free(&targets->skim);
	wr_exchanges_free(&targets->talk);
	wr_vec_free(&targets->exchanges);
	wr_pool_free(&targets->meanings);
	wr_vec_free(&targets->named);
	wr_vec_free(&targets->last_meanings);
	*targets = (struct wr_wait_targets){ 0 };
}

struct wr_wait_target wr_wait_target(const struct wr_wait_targets *targets, uint32_t target)
{
	return target < targets->named.count ? targets->named.data[target]
					     : (struct wr_wait_target){ 0 };
}

bool wr_wait_targets_serves(const struct wr_wait_targets *targets, uint32_t thread)
{
	return wr_exchanges_serves(&targets->talk, thread);
}
