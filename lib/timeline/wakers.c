/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/wakers.h"

#include "linux/futexes.h"
#include "linux/syscall_classes.h"

/** How long an exit may take to wake someone: a task unmaps its memory before it closes files. */
#define LONGEST_EXIT (20 * WR_MS)
/** Without wake-ups, every wait lacks a waker, and a chance exit must not be taken for it. */
#define LONGEST_EXIT_WITHOUT_WAKEUPS (2 * WR_MS)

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

/** The thread whose exit is likeliest to have ended a wait, or NULL. */
static const struct wr_thread *find_exit(const struct wr_timeline *timeline,
					 const struct wr_span *span,
					 const struct wr_syscall *syscall, bool waits_for_child)
{
	const struct wr_thread_table *threads = &timeline->threads;
	const struct wr_process *process = wr_process_of(threads, wr_tracked(span->thread));
	const struct wr_thread *joined = syscall ? wr_joined_thread(timeline, syscall) : NULL;
	const struct wr_thread *own = wr_info_of(process->last_exit);
	const struct wr_thread *child = wr_info_of(process->last_child_exit);
	const struct wr_thread *any = wr_info_of(threads->last_exit);

	if (exited_during(joined, span))
		return joined;
	if (waits_for_child)
		return exited_during(child, span) ? child : NULL;
	if (exited_just_now(timeline, own, span))
		return own;
	if (exited_just_now(timeline, child, span))
		return child;
	// A sibling's exit closes its end of a pipe.
	return exited_just_now(timeline, any, span) && process->parent &&
			       wr_process_of(threads, threads->last_exit)->parent == process->parent
		       ? any
		       : NULL;
}

void wr_infer_waker(struct wr_timeline *timeline, struct wr_span *span)
{
	const bool unnamed_interrupt = span->waker.kind == WR_WAKER_DEVICE && !span->waker.name;

	if (wr_likely(span->waker.kind && !unnamed_interrupt))
		return;

	const struct wr_syscall *syscall = wr_current_syscall(wr_tracked(span->thread));
	const wr_syscall_classes classes = syscall ? syscall->classes : 0;
	const struct wr_kernel_clues clues = wr_clues_of(timeline, span->chain);
	const bool waits_for_child = clues.waits_for_child || classes & WR_SYSCALL_WAITS_FOR_CHILD;
	const struct wr_thread *exited;

	if (clues.waits_for_timer || classes & WR_SYSCALL_SLEEPS)
		span->waker = inferred_timer;
	else if (unnamed_interrupt)
		return;
	else if (span->state == WR_STATE_IOWAIT)
		span->waker = (struct wr_waker){ WR_WAKER_DEVICE, .inferred = true };
	else if ((exited = find_exit(timeline, span, syscall, waits_for_child)))
		span->waker = thread_waker(exited, true);
}

void wr_revise_waker(struct wr_timeline *timeline, struct wr_span *span,
		     const struct wr_syscall *syscall)
{
	if (!syscall->has_result || !wr_waker_is_open(&span->waker) ||
	    span->ended_by == WR_ENDED_BY_END)
		return;
	if (wr_syscall_timed_out(syscall->classes, syscall->result)) {
		span->waker = inferred_timer;
	} else if (span->waker.kind == WR_WAKER_TIMER && syscall->result < 0) {
		span->waker = (struct wr_waker){ 0 }; // A signal cut the sleep short.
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
