/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/wakers.h"

#include "base/name_list.h"
#include "linux/futexes.h"
#include "linux/syscall_classes.h"

/** How long an exit may take to wake someone: a task unmaps its memory before it closes files. */
#define LONGEST_EXIT (20 * WR_MS)
/** Without wake-ups, every wait lacks a waker, and a chance exit must not be taken for it. */
#define LONGEST_EXIT_WITHOUT_WAKEUPS (2 * WR_MS)
/** A socket counts its time limit in ticks of the kernel's clock, and none is shorter. */
#define SHORTEST_TICK WR_MS

static const struct wr_waker inferred_timer = { WR_WAKER_TIMER, .inferred = true };

static struct wr_waker interrupt_waker(struct wr_timeline *timeline, const struct wr_event *event,
				       struct wr_kernel_clues clues)
{
	const struct wr_interrupt *open = wr_cpu_interrupt(wr_cpu_at(&timeline->cpus, event->cpu));
	const bool soft = event->context == WR_IN_SOFTIRQ;

	if (open && (open->kind == WR_INTERRUPT_SOFTIRQ) != soft)
		open = NULL;
	if (clues.timer_fired ||
	    (open && strcasestr(wr_pool_text(&timeline->names, open->name), "timer")))
		return (struct wr_waker){ WR_WAKER_TIMER };
	return (struct wr_waker){ soft ? WR_WAKER_SOFTIRQ : WR_WAKER_DEVICE,
				  .name = open ? open->name : clues.handler };
}

static struct wr_waker thread_waker(const struct wr_thread *thread, bool inferred)
{
	return (struct wr_waker){ WR_WAKER_THREAD, inferred, thread->comm, .thread = thread };
}

struct wr_wakeup wr_wakeup_of(struct wr_timeline *timeline, const struct wr_event *event,
			      const struct wr_tracked_thread *current)
{
	struct wr_wakeup wakeup = { event->time, event->kind == WR_EVENT_WAKING };
	struct wr_kernel_clues clues = { 0 };

	if (!(timeline->sinks.wants & WR_WANT_WAKERS))
		return wakeup;
	if (event->context != WR_IN_TASK || !wakeup.from_waking)
		clues = wr_clues_of(timeline,
				    wr_chain_of_words(timeline, event, event->sample->chain));
	// The later events of a wake-up may run on the sleeper's CPU, in an interrupt that the
	// waker sent there. They say nothing of the waker.
	if (clues.relayed ||
	    (!wakeup.from_waking && event->context == WR_IN_HARDIRQ && !event->sample->chain.count))
		return wakeup;
	if (event->context != WR_IN_TASK && !(clues.loopback && event->context == WR_IN_SOFTIRQ)) {
		wakeup.waker = interrupt_waker(timeline, event, clues);
	} else if (current) {
		wakeup.waker = thread_waker(&current->info, false);
		if (timeline->sinks.wants & WR_WANT_WAKER_CHAINS) {
			const struct wr_open_chain chain = wr_chain_of(timeline, event, current);

			wakeup.waker.chain = chain.chain;
			wakeup.cookie = chain.cookie;
		}
	}
	return wakeup;
}

const struct wr_thread *wr_joined_thread(const struct wr_timeline *timeline,
					 const struct wr_syscall *syscall)
{
	if (!(syscall->classes & WR_SYSCALL_FUTEX) || !syscall->has_args)
		return NULL;

	const int32_t tid = wr_futex_joined_tid(syscall->args[WR_FUTEX_ARG_OPERATION],
						syscall->args[WR_FUTEX_ARG_VALUE]);
	const struct wr_thread *other =
		tid ? wr_info_of(wr_thread_table_find(&timeline->threads, tid)) : NULL;

	return other && other != syscall->thread && other->process == syscall->thread->process
		       ? other
		       : NULL;
}

static bool exited_during(const struct wr_thread *other, const struct wr_span *span)
{
	// An exit wakes others after its EXIT event, which may thus be before the wait.
	return other && other->exited && other->end + LONGEST_EXIT >= span->start &&
	       other->end <= span->end;
}

static bool exited_just_now(const struct wr_timeline *timeline, const struct wr_thread *other,
			    const struct wr_span *span)
{
	const uint64_t longest =
		timeline->contents->wakeups ? LONGEST_EXIT : LONGEST_EXIT_WITHOUT_WAKEUPS;

	return exited_during(other, span) && other->end >= span->start &&
	       span->end - other->end <= longest;
}

/** Whose exit can end a wait. */
enum {
	/** The kernel wakes the futex of a join. */
	BY_OWN_THREAD = 1 << 0,
	/** It sends SIGCHLD. */
	BY_CHILD = 1 << 1,
	/** Its descriptors are closed and its locks given back. */
	BY_SIBLING = 1 << 2,
	BY_ANY_PROCESS = BY_CHILD | BY_SIBLING,
};

/** The futexes that the kernel wakes for a thread that exits are never private. */
static bool is_private_futex(const struct wr_syscall *syscall)
{
	return syscall && syscall->has_args && syscall->classes & WR_SYSCALL_FUTEX &&
	       syscall->args[WR_FUTEX_ARG_OPERATION] & WR_FUTEX_PRIVATE;
}

static unsigned int exits_that_end(const struct wr_timeline *timeline, const struct wr_span *span,
				   const struct wr_syscall *syscall, struct wr_kernel_clues clues)
{
	const uint32_t name = syscall ? syscall->resumes : clues.syscall_name;
	const char *text = wr_pool_text(&timeline->names, name);
	const bool chain_tells = clues.subsystem && clues.subsystem != WR_SUBSYSTEM_OTHER;

	if (clues.waits_for_holder)
		return BY_ANY_PROCESS;
	switch (chain_tells ? clues.subsystem : wr_subsystem_of_syscall(text)) {
	case WR_SUBSYSTEM_FUTEX:
		return is_private_futex(syscall) ? 0 : BY_OWN_THREAD;
	case WR_SUBSYSTEM_CHILD:
	case WR_SUBSYSTEM_SIGNAL:
		return BY_CHILD;
	case WR_SUBSYSTEM_NETWORK:
		return wr_syscall_is_in(text, WR_SYSCALL_WAITS_FOR_WORK) ? 0 : BY_ANY_PROCESS;
	case WR_SUBSYSTEM_PIPE:
	case WR_SUBSYSTEM_TERMINAL:
	case WR_SUBSYSTEM_POLL:
		return BY_ANY_PROCESS;
	default:
		break;
	}
	if (chain_tells || span->state == WR_STATE_BLOCKED)
		return 0;
	// With neither a chain nor a syscall, it may be any of those waits.
	if (!name)
		return BY_OWN_THREAD | BY_ANY_PROCESS;
	return wr_syscall_is_in(text, WR_SYSCALL_MOVES_DATA) || wr_name_in(text, "flock fcntl*")
		       ? BY_ANY_PROCESS
		       : 0;
}

/** Among some kinds of exit, the thread whose own came just before a wait's end; or NULL. */
static const struct wr_thread *recent_exit(const struct wr_timeline *timeline,
					   const struct wr_span *span, unsigned int kinds)
{
	const struct wr_thread_table *threads = &timeline->threads;
	const struct wr_process *process = wr_process_of(threads, wr_tracked(span->thread));
	const struct wr_thread *own = wr_info_of(process->last_exit);
	const struct wr_thread *child = wr_info_of(process->last_child_exit);
	const struct wr_thread *any = wr_info_of(threads->last_exit);

	if (kinds & BY_OWN_THREAD && exited_just_now(timeline, own, span))
		return own;
	if (kinds & BY_CHILD && exited_just_now(timeline, child, span))
		return child;
	if (!(kinds & BY_SIBLING) || !exited_just_now(timeline, any, span))
		return NULL;

	const struct wr_process *other = wr_process_of(threads, threads->last_exit);

	return !other->live_threads && process->parent && other->parent == process->parent ? any
											   : NULL;
}

/** The thread whose exit is likeliest to have ended a wait, or NULL. */
static const struct wr_thread *find_exit(const struct wr_timeline *timeline,
					 const struct wr_span *span,
					 const struct wr_syscall *syscall,
					 struct wr_kernel_clues clues)
{
	const struct wr_process *process =
		wr_process_of(&timeline->threads, wr_tracked(span->thread));
	const struct wr_thread *joined = syscall ? wr_joined_thread(timeline, syscall) : NULL;
	const struct wr_thread *child = wr_info_of(process->last_child_exit);

	if (exited_during(joined, span))
		return joined;
	if (clues.waits_for_child || (syscall && syscall->classes & WR_SYSCALL_WAITS_FOR_CHILD))
		return exited_during(child, span) ? child : NULL;
	// Few waits end near any exit, and telling the kind of a wait costs more than this.
	if (!recent_exit(timeline, span, BY_OWN_THREAD | BY_ANY_PROCESS))
		return NULL;
	return recent_exit(timeline, span, exits_that_end(timeline, span, syscall, clues));
}

void wr_infer_waker(struct wr_timeline *timeline, struct wr_span *span)
{
	const bool unnamed_interrupt = wr_is_unnamed_interrupt(&span->waker);

	if (wr_likely(span->waker.kind && !unnamed_interrupt))
		return;

	const struct wr_syscall *syscall = wr_current_syscall(wr_tracked(span->thread));
	const wr_syscall_classes classes = syscall ? syscall->classes : 0;
	const struct wr_kernel_clues clues = wr_clues_of(timeline, span->chain);
	const struct wr_thread *exited;

	if (clues.waits_for_timer || (classes & WR_SYSCALL_SLEEPS && !clues.in_fault))
		span->waker = inferred_timer;
	else if (unnamed_interrupt)
		return;
	else if (span->state == WR_STATE_IOWAIT)
		span->waker = (struct wr_waker){ WR_WAKER_DEVICE, .inferred = true };
	else if (!clues.in_fault && (exited = find_exit(timeline, span, syscall, clues)))
		span->waker = thread_waker(exited, true);
}

/**
 * Whether a syscall's time limit ended its last sleep. A call that is not to wait can still sleep
 * on the way, for a lock or a page, and then fails just as one that has timed out does.
 */
static bool ran_out_of_time(const struct wr_span *span, const struct wr_syscall *syscall,
			    struct wr_kernel_clues clues)
{
	if (wr_syscall_timed_out(syscall->classes, syscall->result))
		return true;
	if (!wr_syscall_gave_up(syscall->classes, syscall->result) ||
	    (span->state != WR_STATE_SLEEP && span->state != WR_STATE_WAITING))
		return false;
	return clues.switches ? clues.may_time_out : wr_span_length(span) >= SHORTEST_TICK;
}

/** Whether a result that is no timeout speaks against the inferred waker. */
static bool refutes_waker(const struct wr_timeline *timeline, const struct wr_span *span,
			  const struct wr_syscall *syscall)
{
	const struct wr_thread *waker = span->waker.thread;

	if (span->waker.kind == WR_WAKER_TIMER)
		return syscall->result < 0;
	if (!waker || !waker->exited || waker->end > span->end || span->waker.chain)
		return false;
	// An exit ends the data, and brings none. Where no wake-up is ever recorded, though, the
	// data may be the last that the process wrote.
	return wr_syscall_gave_up(syscall->classes, syscall->result) ||
	       (syscall->classes & WR_SYSCALL_MOVES_DATA && syscall->result > 0 &&
		timeline->contents->wakeups);
}

void wr_revise_waker(struct wr_timeline *timeline, struct wr_span *span,
		     const struct wr_syscall *syscall)
{
	if (!syscall->has_result || !wr_waker_is_open(&span->waker) ||
	    span->ended_by == WR_ENDED_BY_END)
		return;

	const struct wr_kernel_clues clues = wr_clues_of(timeline, span->chain);
	const int64_t result = syscall->result;

	// The result says nothing of a page that the syscall had to wait for.
	if (clues.in_fault)
		return;
	if (ran_out_of_time(span, syscall, clues)) {
		span->waker = inferred_timer;
	} else if ((result == -WR_EINTR || wr_result_is_interruption(result)) &&
		   !span->waker.thread && !wr_is_unnamed_interrupt(&span->waker)) {
		// A signal cut the sleep short. SIGCHLD is the one that leaves no wake-up.
		const struct wr_thread *child = recent_exit(timeline, span, BY_CHILD);

		span->waker = child ? thread_waker(child, true) : (struct wr_waker){ 0 };
	} else if (refutes_waker(timeline, span, syscall)) {
		span->waker = (struct wr_waker){ 0 };
	} else if (syscall->classes & WR_SYSCALL_RETURNS_CHILD && syscall->result > 0) {
		const struct wr_tracked_thread *child =
			wr_thread_table_find(&timeline->threads, (int32_t)syscall->result);
		const struct wr_thread *last =
			child ? wr_info_of(wr_process_of(&timeline->threads, child)->last_exit)
			      : NULL;

		if (exited_during(last, span))
			span->waker = thread_waker(last, true);
	}
}
