/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows each thread's syscalls, and takes in what other events tell of their files. */
#include "analysis/files/replay.h"

#include "analysis/files/dumps.h"
#include "analysis/files/effects.h"
#include "analysis/files/snapshot.h"
#include "analysis/files/targets.h"
#include "analysis/syscalls/waits.h"
#include "linux/constants.h"
#include "linux/syscall_classes.h"

struct wr_known_operation {
	bool known;
	struct wr_descriptor_syscall operation;
};

struct wr_known_clue {
	bool known;
	struct wr_file_clue clue;
};

void wr_replay_init(struct wr_replay *replay, struct wr_scope *scope)
{
	const struct wr_machine *machine = scope->description->machine;
	const char *arch = machine->arch;

	replay->scope = scope;
	replay->tables.forest.files = &replay->files;
	replay->tables.now = &scope->facts->end;
	replay->sockets = (struct wr_sockets){ &replay->files, scope->names };
	replay->abi = wr_architecture_of(arch)->abi;
	replay->cloexec_flag = wr_cloexec_flag(arch);
	replay->swap = machine->big_endian != WR_HOST_BIG_ENDIAN;
	replay->sees_all = wr_has_all_syscalls(scope->contents);
	replay->sees_closes = replay->sees_all;
	replay->not_open = wr_file_create(&replay->files, WR_FILE_UNKNOWN);
	replay->not_open->name = wr_name_table_add_text(scope->names, "not open");
	wr_file_for_list(&replay->files,
			 &(struct wr_member_list){ WR_FILE_SET, .incomplete = true },
			 &replay->unknown_list);
}

void wr_replay_free(struct wr_replay *replay)
{
	wr_fd_tables_free(&replay->tables);
	wr_sockets_free(&replay->sockets);
	wr_open_files_free(&replay->files);
	wr_map_free(&replay->asleep);
	wr_map_free(&replay->listeners);
	wr_vec_free(&replay->attempts);
	wr_vec_free(&replay->operations);
	wr_vec_free(&replay->clues);
	*replay = (struct wr_replay){ .files = replay->files };
}

static struct wr_attempt *attempt_of(struct wr_replay *replay, const struct wr_thread *thread)
{
	return wr_vec_at(&replay->attempts, thread->id);
}

static bool is_attempt_at(const struct wr_attempt *attempt, const struct wr_syscall *syscall)
{
	return attempt->start == syscall->start && attempt->syscall_name == syscall->resumes;
}

static void enter(struct wr_replay *replay, struct wr_attempt *attempt,
		  const struct wr_syscall *syscall)
{
	struct wr_known_operation *known = wr_vec_at(&replay->operations, syscall->resumes);

	if (wr_unlikely(!known->known))
		*known = (struct wr_known_operation){
			true, wr_descriptor_syscall_of(
				      wr_timeline_text(replay->scope->timeline, syscall->resumes))
		};
	attempt->operation = known->operation;
	attempt->start = syscall->start;
	attempt->syscall_name = syscall->resumes;
	attempt->has_args = syscall->has_args;
	attempt->narrow = wr_syscall_is_narrow(replay->scope->contents, syscall);
	attempt->glimpsed = syscall->glimpsed;
	attempt->inside = true;
	attempt->has_memory = attempt->doubtful = attempt->confirmed = attempt->unannounced = false;
	memcpy(attempt->args, syscall->args, sizeof(syscall->args));
	wr_replay_entry(replay, syscall->thread, attempt);
}

/** For a syscall that was under way as the recording began, the snapshot has a stack dump. */
static void read_snapshot_stack(struct wr_replay *replay, struct wr_attempt *attempt,
				const struct wr_thread *thread)
{
	const uint32_t place = wr_map_get(&replay->asleep, (uint32_t)thread->tid);

	if (!place || (attempt->operation.action != WR_ACTION_POLL &&
		       attempt->operation.action != WR_ACTION_SELECT))
		return;

	const struct wr_snapshot_thread *asleep =
		&replay->scope->description->snapshot->threads.data[place - 1];
	struct wr_dump dump = { asleep->sp, asleep->pc, asleep->stack, asleep->stack_size };

	if (asleep->has_polled)
		wr_replay_take_pointee(
			replay, thread, attempt,
			&(struct wr_pointee){ asleep->polled.data, asleep->polled.count });
	wr_stacks_dress(replay->scope->stacks, thread->pid, &dump);
	wr_replay_read_dump(replay, thread, attempt, &dump.sample, false);
}

/** The thread's attempt at a syscall, whether or not its entry was seen. */
static struct wr_attempt *attempt_at(struct wr_replay *replay, const struct wr_syscall *syscall)
{
	struct wr_attempt *attempt = attempt_of(replay, syscall->thread);

	if (wr_likely(is_attempt_at(attempt, syscall)))
		return attempt;
	if (syscall->continued && attempt->syscall_name == syscall->resumes)
		attempt->start = syscall->start;
	else
		enter(replay, attempt, syscall);
	if (syscall->start == replay->scope->facts->start && replay->scope->description->snapshot)
		read_snapshot_stack(replay, attempt, syscall->thread);
	attempt->inside = false;
	attempt->unannounced = true;
	return attempt;
}

const struct wr_attempt *wr_replay_attempt(struct wr_replay *replay,
					   const struct wr_syscall *syscall)
{
	return attempt_at(replay, syscall);
}

/** The attempt's number has been given to something else unseen, so its old name must go. */
static void replace_file(struct wr_replay *replay, const struct wr_thread *thread,
			 struct wr_attempt *attempt, struct wr_file_clue clue)
{
	struct wr_file *old = attempt->file;

	attempt->file = wr_file_create(&replay->files, clue.kind);
	attempt->file->socket.protocol = clue.protocol;
	attempt->doubtful = false;
	wr_file_release(&replay->files, old);
	wr_fd_table_set(
		&replay->tables, wr_fd_table_of(&replay->tables, thread),
		(struct wr_descriptor){ attempt->fd, false, attempt->file, attempt->start });
}

/** Whether a clue is about another sort of thing than a file is known to be. */
static bool differs(const struct wr_file *file, struct wr_file_clue clue)
{
	// /proc shows a named pipe as it does a file.
	if (!clue.kind || !file->kind ||
	    (file->description && file->kind == WR_FILE_REGULAR && clue.kind == WR_FILE_PIPE))
		return false;
	return clue.kind != file->kind || (clue.protocol && file->socket.protocol &&
					   !wr_equal(clue.protocol, file->socket.protocol));
}

/** Take in a clue to the kind of the file that an attempt is about. */
static void learn(struct wr_replay *replay, const struct wr_thread *thread,
		  struct wr_attempt *attempt, struct wr_file_clue clue)
{
	struct wr_file *file = attempt->file;

	if (file == replay->not_open || file->is_list)
		return;

	// Where no open or close is seen, a number that is used again is the rule.
	const bool is_reused =
		!replay->scope->contents->syscalls && attempt->fd >= 0 && differs(file, clue);

	if (!is_reused && wr_file_learn(file, clue, attempt->operation.direction))
		return;
	// Some syscalls work on more than files, and a chain can pass through a file's code.
	if (is_reused || (clue.kind != WR_FILE_REGULAR && attempt->fd >= 0))
		replace_file(replay, thread, attempt, clue);
}

static void learn_from_chain(struct wr_replay *replay, const struct wr_thread *thread,
			     struct wr_attempt *attempt, uint32_t chain)
{
	struct wr_stacks *stacks = replay->scope->stacks;
	const uint32_t kernel_part = wr_stacks_kernel_part(stacks, chain);
	struct wr_known_clue *known = wr_vec_at(&replay->clues, kernel_part);

	if (wr_unlikely(!known->known))
		*known = (struct wr_known_clue){ true, wr_file_clue_of(wr_stacks_frames(
							       stacks, kernel_part)) };
	learn(replay, thread, attempt, known->clue);
}

void wr_replay_span(struct wr_replay *replay, const struct wr_span *span)
{
	if (!span->syscall || !span->chain || span->follows)
		return;

	struct wr_attempt *attempt = attempt_at(replay, span->syscall);

	if (attempt->operation.direction && attempt->file)
		learn_from_chain(replay, span->thread, attempt, span->chain);
}

/** A switch-out has a stack dump, and may be all that shows the thread's syscall. */
static void on_switch_out(struct wr_replay *replay, const struct wr_thread *thread,
			  struct wr_attempt *attempt, const struct wr_event *event)
{
	const struct wr_syscall *syscall = wr_timeline_syscall(thread);
	const bool glimpsed = syscall && syscall->glimpsed;

	if (glimpsed && !is_attempt_at(attempt, syscall))
		enter(replay, attempt, syscall);
	if (attempt->inside)
		wr_replay_read_dump(replay, thread, attempt, event->sample, false);
	// No event will tell when it is over.
	attempt->inside &= !glimpsed;
}

/** A writer seldom waits, but its chain is recorded as it wakes the reader. */
static void on_wakeup(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt, const struct wr_event *event)
{
	if (attempt->inside && attempt->operation.direction && attempt->file &&
	    (!attempt->file->kind || attempt->file->guessed) && event->context == WR_IN_TASK &&
	    event->sample->chain.count)
		learn_from_chain(replay, thread, attempt,
				 wr_stacks_chain_of_words(replay->scope->stacks, event->pid,
							  event->sample->chain));
}

static void on_entry(struct wr_replay *replay, const struct wr_thread *thread,
		     struct wr_attempt *attempt, const struct wr_event *event)
{
	const struct wr_syscall *syscall = wr_timeline_syscall(thread);

	// If its return is not recorded, it is replayed when the timeline gives it out.
	if (!syscall) {
		attempt->inside = false;
		return;
	}
	if (!attempt->inside || !is_attempt_at(attempt, syscall))
		enter(replay, attempt, syscall);
	attempt->number = event->syscall.number;
	wr_replay_read_dump(replay, thread, attempt, event->sample, false);
}

static void on_return(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt, const struct wr_event *event)
{
	if (attempt->inside && attempt->number == event->syscall.number) {
		wr_replay_read_dump(replay, thread, attempt, event->sample, true);
		wr_replay_return(replay, thread, attempt,
				 attempt->narrow ? (int32_t)event->syscall.result
						 : event->syscall.result);
	}
	attempt->inside = false;
}

static void on_pointee(struct wr_replay *replay, const struct wr_thread *thread,
		       struct wr_attempt *attempt, const struct wr_event *event)
{
	const struct wr_syscall *syscall = wr_timeline_syscall(thread);

	if (syscall && is_attempt_at(attempt, syscall))
		wr_replay_take_pointee(replay, thread, attempt, &event->pointee);
}

static void on_thread_event(struct wr_replay *replay, const struct wr_event *event,
			    const struct wr_thread *thread)
{
	struct wr_attempt *attempt = attempt_of(replay, thread);

	switch (event->kind) {
	case WR_EVENT_SYSCALL_ENTER:
		on_entry(replay, thread, attempt, event);
		break;
	case WR_EVENT_SYSCALL_EXIT:
		on_return(replay, thread, attempt, event);
		break;
	case WR_EVENT_POINTEE:
		on_pointee(replay, thread, attempt, event);
		break;
	case WR_EVENT_DESCRIPTOR:
		wr_replay_describe(replay, thread, attempt, event->descriptor);
		break;
	case WR_EVENT_SWITCH:
	case WR_EVENT_SWITCH_OUT:
		on_switch_out(replay, thread, attempt, event);
		break;
	case WR_EVENT_WAKING:
	case WR_EVENT_WAKEUP:
		on_wakeup(replay, thread, attempt, event);
		break;
	case WR_EVENT_FORK:
		wr_replay_fork(replay, thread);
		break;
	case WR_EVENT_COMM:
		if (event->comm.exec)
			wr_fd_tables_exec(&replay->tables, thread);
		break;
	default:
		break;
	}
}

void wr_replay_event(struct wr_replay *replay, const struct wr_event *event,
		     const struct wr_thread *thread)
{
	if (event->kind == WR_EVENT_SOCKET_STATE) {
		// Before Linux 6.6, close() does its work only after its return has been recorded.
		const struct wr_attempt none = { 0 },
					*attempt = thread ? attempt_of(replay, thread) : &none;

		wr_sockets_note(&replay->sockets, event, attempt->operation.action,
				attempt->fd >= 0 ? attempt->file : NULL);
	} else if (event->kind == WR_EVENT_HOLE && !event->hole.suspected) {
		replay->lost_until = wr_max(replay->lost_until, event->hole.end);
	} else if (event->kind == WR_EVENT_UNTHROTTLE && event->throttle.makes_hole) {
		replay->lost_until = wr_max(replay->lost_until, event->time);
	} else if (thread) {
		on_thread_event(replay, event, thread);
	}
}

void wr_replay_thread_end(struct wr_replay *replay, const struct wr_thread *thread)
{
	struct wr_attempt *attempt = attempt_of(replay, thread);

	wr_file_release(&replay->files, attempt->file);
	wr_file_release(&replay->files, attempt->list);
	*attempt = (struct wr_attempt){ 0 };
	// One that ends without an exit has made an exec, and its successor needs the table.
	if (thread->exited)
		wr_fd_tables_exit(&replay->tables, thread);
}

/** A text: the syscall's path, from its folder's if that is known. */
static uint32_t whole_path(struct wr_replay *replay, const struct wr_syscall *syscall,
			   bool has_folder)
{
	struct wr_scope *scope = replay->scope;
	const char *path = wr_timeline_text(scope->timeline, syscall->path);
	const int32_t fd =
		has_folder && syscall->has_args ? (int32_t)syscall->args[0] : WR_AT_FDCWD;

	if (fd < 0 || *path == '/')
		return wr_scope_text(scope, syscall->path);

	const struct wr_descriptor *folder = wr_fd_table_find(
		&replay->tables, wr_fd_table_of(&replay->tables, syscall->thread), fd);
	const char *start = wr_name_table_text(scope->names, folder ? folder->file->name : 0);
	WR_AUTO_FREE char *whole =
		wr_format("%s%s%s", *start && strlen(start) < WR_PATH_MAX ? start : "...",
			  wr_ends_with(start, "/") ? "" : "/", path);

	return wr_name_table_add_text(scope->names, whole);
}

uint32_t wr_replay_path(struct wr_replay *replay, const struct wr_attempt *attempt,
			const struct wr_syscall *syscall)
{
	return syscall->path ? whole_path(replay, syscall, attempt->operation.has_folder) : 0;
}

/** The C library does fstat() as fstatat() with an empty path, and says so in the flags. */
static bool is_about_folder(const struct wr_attempt *attempt)
{
	const size_t flags = attempt->operation.path_flags;

	return flags && attempt->has_args && (int32_t)attempt->args[0] >= 0 &&
	       attempt->args[flags] & WR_AT_EMPTY_PATH;
}

static void take_path(struct wr_replay *replay, struct wr_attempt *attempt,
		      const struct wr_syscall *syscall)
{
	const struct wr_descriptor_syscall *operation = &attempt->operation;

	if (operation->action == WR_ACTION_OPEN) {
		if (syscall->path)
			attempt->file->name = whole_path(replay, syscall, operation->has_folder);
	} else if (syscall->path && !attempt->file) {
		attempt->file = wr_file_create(&replay->files, WR_FILE_REGULAR);
		attempt->file->name = whole_path(replay, syscall, operation->has_folder);
	} else if (!attempt->file && is_about_folder(attempt)) {
		const struct wr_member member = wr_attempt_look_up(replay, syscall->thread, attempt,
								   (int32_t)syscall->args[0]);

		attempt->file = wr_file_hold(member.file);
		attempt->fd = member.fd;
	}
}

static void learn_from_result(struct wr_replay *replay, struct wr_attempt *attempt,
			      const struct wr_syscall *syscall)
{
	const struct wr_descriptor_syscall *operation = &attempt->operation;

	if (syscall->has_result && syscall->result == -WR_EBADF) {
		if (attempt->file->guessed)
			wr_file_refute(attempt->file);
		return;
	}
	// One that was interrupted, or is still waiting, has got past the test of its descriptor.
	if (syscall->has_result
		    ? syscall->result < 0 && wr_syscall_outcome(syscall) != WR_INTERRUPTED
		    : syscall->bound != WR_BOUND_AT_LEAST && !syscall->glimpsed)
		return;
	if (operation->kind)
		learn(replay, syscall->thread, attempt, (struct wr_file_clue){ operation->kind });

	struct wr_file *file = attempt->file;

	// Each end of a pipe works in one direction only.
	if (file->guessed && file->direction && operation->direction &&
	    operation->direction != file->direction)
		wr_file_refute(file);
}

/** Apply the effects of a syscall whose entry or return no event showed. */
static void catch_up(struct wr_replay *replay, struct wr_attempt *attempt,
		     const struct wr_syscall *syscall)
{
	attempt->unannounced = false;
	if (syscall->has_result)
		wr_replay_return(replay, syscall->thread, attempt, syscall->result);
	else if (attempt->operation.action == WR_ACTION_DUP_TO && syscall->has_args &&
		 (int32_t)syscall->args[1] >= 0)
		wr_fd_table_close(&replay->tables, wr_fd_table_of(&replay->tables, syscall->thread),
				  (int32_t)syscall->args[1]);
}

/** Whether the descriptor was not open. Other syscalls give EBADF for a wrong access mode too. */
static bool was_not_open(const struct wr_attempt *attempt, const struct wr_syscall *syscall)
{
	const enum wr_descriptor_action action = attempt->operation.action;

	return syscall->has_result && syscall->result == -WR_EBADF && !attempt->file->kind &&
	       (action == WR_ACTION_CLOSE || action == WR_ACTION_FCNTL || action == WR_ACTION_DUP);
}

struct wr_subject wr_replay_syscall(struct wr_replay *replay, const struct wr_syscall *syscall)
{
	struct wr_attempt *attempt = attempt_at(replay, syscall);

	if (wr_unlikely(attempt->unannounced))
		catch_up(replay, attempt, syscall);

	const enum wr_descriptor_action action = attempt->operation.action;

	if (action == WR_ACTION_OPEN || action == WR_ACTION_PATH || action == WR_ACTION_EXEC)
		take_path(replay, attempt, syscall);
	if (!attempt->file)
		return (struct wr_subject){ NULL };
	learn_from_result(replay, attempt, syscall);

	struct wr_subject subject = { attempt->file, attempt->fd, attempt->doubtful,
				      attempt->operation.returns_bytes, attempt->confirmed };

	if (was_not_open(attempt, syscall)) {
		subject = (struct wr_subject){ replay->not_open, -1 };
		if (attempt->fd >= 0 && action != WR_ACTION_CLOSE)
			wr_fd_table_close(&replay->tables,
					  wr_fd_table_of(&replay->tables, syscall->thread),
					  attempt->fd);
	} else if (action == WR_ACTION_OPEN || action == WR_ACTION_CREATE) {
		subject.fd =
			syscall->has_result && syscall->result >= 0 && syscall->result <= INT32_MAX
				? (int32_t)syscall->result
				: -1;
	} else if (action == WR_ACTION_EPOLL_WAIT && attempt->file->kind == WR_FILE_EPOLL) {
		struct wr_member_list list;

		// Its members on return: another thread may have added the one that ended the wait.
		wr_epoll_list(&replay->files, attempt->file, &list);
		list.incomplete |= !attempt->has_args;
		wr_file_for_list(&replay->files, &list, &attempt->list);
		if (list.crowded)
			wr_take_census(replay->scope->names, attempt->list, attempt->file);
		subject.file = attempt->list;
	}
	return subject;
}
