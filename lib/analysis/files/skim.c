/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/skim.h"

#include "analysis/files/snapshot.h"
#include "linux/constants.h"
#include "linux/syscall_classes.h"

/** Keeps the path that most events and syscalls take short. */
#define NOT_INLINED __attribute__((noinline))

enum treatment {
	UNDECIDED,
	REPLAY,
	PASS_OVER,
	/** It only uses its descriptor, which may be a socket. */
	LOOK_UP,
	/** These depend on the command in their second argument. */
	FCNTL,
	EPOLL_CTL,
};

struct wr_skimmed {
	enum treatment treatment;
	struct wr_descriptor_syscall operation;
};

static enum treatment decide(const struct wr_descriptor_syscall *operation)
{
	if (operation->hides_descriptors)
		return REPLAY;
	switch (operation->action) {
	case WR_ACTION_NONE:
	case WR_ACTION_PATH:
	case WR_ACTION_POLL:
	case WR_ACTION_SELECT:
	case WR_ACTION_EPOLL_WAIT:
		return PASS_OVER;
	case WR_ACTION_USE:
		return operation->direction || operation->kind ? LOOK_UP : PASS_OVER;
	case WR_ACTION_FCNTL:
		return FCNTL;
	case WR_ACTION_EPOLL_CTL:
		return EPOLL_CTL;
	default:
		return REPLAY;
	}
}

/** Only where all syscalls are recorded is the replay sure to learn of each one's end. */
static NOT_INLINED void meet(struct wr_skim *skim, uint32_t name)
{
	struct wr_skimmed *known = wr_vec_at(&skim->syscalls, name);

	known->operation =
		wr_descriptor_syscall_of(wr_timeline_text(skim->replay.scope->timeline, name));
	known->treatment = skim->replay.sees_all ? decide(&known->operation) : REPLAY;
}

static inline enum treatment treatment_of(struct wr_skim *skim, const struct wr_syscall *syscall)
{
	const uint32_t name = syscall->resumes, command = (uint32_t)syscall->args[1];

	if (wr_unlikely(name >= skim->syscalls.count || !skim->syscalls.data[name].treatment))
		meet(skim, name);

	const enum treatment treatment = skim->syscalls.data[name].treatment;

	if (wr_unlikely(!syscall->has_args))
		return REPLAY;
	if (treatment == FCNTL)
		return command == WR_F_DUPFD || command == WR_F_DUPFD_CLOEXEC ||
				       command == WR_F_SETFD
			       ? REPLAY
			       : PASS_OVER;
	return treatment == EPOLL_CTL && command != WR_EPOLL_CTL_ADD ? PASS_OVER : treatment;
}

static bool concerns_sockets(const struct wr_attempt *attempt)
{
	return attempt->file && (attempt->file->kind == WR_FILE_SOCKET ||
				 attempt->operation.action == WR_ACTION_COPY);
}

/** NULL unless the descriptor is known to be open, and to be what the syscall works on. */
static inline struct wr_file *look_up(struct wr_skim *skim, const struct wr_syscall *syscall,
				      size_t argument, enum wr_file_kind kind)
{
	struct wr_fd_tables *tables = &skim->replay.tables;
	const int32_t fd = (int32_t)syscall->args[argument];
	const struct wr_descriptor *descriptor =
		fd < 0 ? NULL
		       : wr_fd_table_find(tables, wr_fd_table_of(tables, syscall->thread), fd);

	return descriptor && !descriptor->file->guessed && (!kind || descriptor->file->kind == kind)
		       ? descriptor->file
		       : NULL;
}

static NOT_INLINED void glance_at(struct wr_skim *skim, const struct wr_syscall *syscall,
				  struct wr_glance *ret)
{
	const bool is_plain = treatment_of(skim, syscall) == LOOK_UP && !skim->replay.lost_until;

	*ret = (struct wr_glance){ syscall->start,
				   is_plain ? look_up(skim, syscall, 0, WR_FILE_PIPE) : NULL };
}

/** Most waits and wake-ups on a known pipe have nothing to tell the replay. */
static inline bool uses_known_pipe(struct wr_skim *skim, const struct wr_syscall *syscall)
{
	struct wr_glance *glance = wr_vec_at(&skim->glances, syscall->thread->id);

	if (glance->start != syscall->start)
		glance_at(skim, syscall, glance);
	return glance->pipe;
}

/** A switch-out or a wake-up may tell of the syscall that its thread is in. */
static NOT_INLINED void take_scheduling(struct wr_skim *skim, const struct wr_event *event,
					const struct wr_thread *thread)
{
	const struct wr_syscall *syscall = wr_timeline_syscall(thread);

	if (!syscall || syscall->classes & WR_SYSCALL_FUTEX || uses_known_pipe(skim, syscall))
		return;

	const struct wr_attempt *attempt = wr_vec_at(&skim->replay.attempts, thread->id);
	const bool wakes = event->kind == WR_EVENT_WAKING || event->kind == WR_EVENT_WAKEUP;

	// The snapshot tells of a syscall that was under way at the start.
	if (attempt->start != syscall->start &&
	    syscall->start != skim->replay.scope->facts->start &&
	    treatment_of(skim, syscall) != REPLAY)
		wr_replay_event(
			&skim->replay,
			&(struct wr_event){ WR_EVENT_SYSCALL_ENTER, .sample = &wr_no_sample },
			thread);
	wr_replay_event(&skim->replay, event, thread);
	if (wakes && attempt->inside && concerns_sockets(attempt))
		skim->wakes(skim->arg,
			    &(struct wr_call){ syscall, &attempt->operation, attempt->file });
}

static NOT_INLINED void take_entry(struct wr_skim *skim, const struct wr_event *event,
				   const struct wr_thread *thread)
{
	const struct wr_syscall *syscall = wr_timeline_syscall(thread);

	if (!syscall || treatment_of(skim, syscall) == REPLAY)
		wr_replay_event(&skim->replay, event, thread);
}

static void take_event(void *arg, const struct wr_event *event, const struct wr_thread *thread)
{
	struct wr_skim *skim = arg;
	struct wr_replay *replay = &skim->replay;
	const enum wr_event_kind kind = event->kind;

	if (thread && kind == WR_EVENT_SYSCALL_ENTER) {
		take_entry(skim, event, thread);
	} else if (thread && kind == WR_EVENT_SYSCALL_EXIT) {
		// The replay heeds only the return of a syscall that it has entered.
		if (thread->id < replay->attempts.count && replay->attempts.data[thread->id].inside)
			wr_replay_event(replay, event, thread);
	} else if (thread && (kind == WR_EVENT_SWITCH || kind == WR_EVENT_SWITCH_OUT ||
			      kind == WR_EVENT_WAKING || kind == WR_EVENT_WAKEUP)) {
		take_scheduling(skim, event, thread);
	} else {
		wr_replay_event(replay, event, thread);
	}
}

/** False if it takes the replay after all. */
static NOT_INLINED bool use_descriptor(struct wr_skim *skim, const struct wr_syscall *syscall)
{
	const struct wr_descriptor_syscall *operation =
		&skim->syscalls.data[syscall->resumes].operation;
	struct wr_file *file = look_up(skim, syscall, 0, operation->kind);

	if (file && file->kind == WR_FILE_SOCKET)
		skim->ends(skim->arg, &(struct wr_call){ syscall, operation, file });
	return file;
}

/** The same. */
static NOT_INLINED bool add_member(struct wr_skim *skim, const struct wr_syscall *syscall)
{
	struct wr_file *epoll = look_up(skim, syscall, 0, WR_FILE_EPOLL);
	const struct wr_member member = { (int32_t)syscall->args[2],
					  look_up(skim, syscall, 2, WR_FILE_UNKNOWN) };

	if (!epoll || !member.file)
		return false;

	const uint32_t place = wr_map_get(&epoll->places, (uint32_t)member.fd);

	if (syscall->has_result && !syscall->result &&
	    (!place || epoll->members.data[place - 1].file != member.file))
		wr_epoll_add(&skim->replay.files, epoll, member);
	return true;
}

static NOT_INLINED void replay_syscall(struct wr_skim *skim, const struct wr_syscall *syscall)
{
	// Listing the members of an epoll instance takes time, and a poll changes nothing.
	if (syscall->classes & WR_SYSCALL_POLLS || !wr_replay_syscall(&skim->replay, syscall).file)
		return;

	const struct wr_attempt *attempt = &skim->replay.attempts.data[syscall->thread->id];

	if (concerns_sockets(attempt))
		skim->ends(skim->arg,
			   &(struct wr_call){ syscall, &attempt->operation, attempt->file });
}

static void take_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_skim *skim = arg;
	struct wr_attempt *attempt = wr_vec_at(&skim->replay.attempts, syscall->thread->id);
	const enum treatment treatment = treatment_of(skim, syscall);

	if (treatment == REPLAY || attempt->start == syscall->start) {
		replay_syscall(skim, syscall);
		attempt->inside &= treatment == REPLAY;
		return;
	}
	// What follows is no longer an effect of the latest syscall that was replayed.
	if (attempt->file)
		wr_attempt_set_file(&skim->replay, attempt, NULL, -1);
	if (treatment != PASS_OVER && !wr_skimmed_pipe(skim, syscall) &&
	    !(treatment == LOOK_UP ? use_descriptor(skim, syscall) : add_member(skim, syscall)))
		replay_syscall(skim, syscall);
}

static void take_span(void *arg, const struct wr_span *span)
{
	struct wr_skim *skim = arg;

	if (!span->syscall || !wr_is_asleep(span->state) ||
	    span->syscall->classes & WR_SYSCALL_FUTEX || wr_skimmed_pipe(skim, span->syscall))
		return;
	wr_replay_span(&skim->replay, span);

	const struct wr_attempt *attempt = wr_replay_attempt(&skim->replay, span->syscall);

	if (attempt->file)
		skim->slept(skim->arg, span, attempt);
}

static void end_thread(void *arg, const struct wr_thread *thread)
{
	wr_replay_thread_end(&((struct wr_skim *)arg)->replay, thread);
}

void wr_skim_attach(struct wr_skim *skim, struct wr_scope *scope, unsigned int wants)
{
	wr_replay_init(&skim->replay, scope);
	if (scope->description->snapshot)
		wr_replay_seed_snapshot(&skim->replay, scope->description->snapshot);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ skim, wants | WR_WANT_CHAINS, .span = take_span,
					       .syscall = take_syscall, .thread_end = end_thread,
					       .event = take_event, .events = WR_REPLAY_EVENTS });
}

void wr_skim_free(struct wr_skim *skim)
{
	wr_replay_free(&skim->replay);
	wr_vec_free(&skim->syscalls);
	wr_vec_free(&skim->glances);
}
