/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Who or what ended a wait: as recorded, or as concluded from exits, timeouts and chains. */
#include "base/name_list.h"
#include "timeline/internal.h"

/** How long an exit may take to wake someone: a task unmaps its memory before it closes files. */
#define LONGEST_EXIT (20 * WR_MS)
/** Without wake-ups, any wait lacks a waker, and a chance exit must not be taken for it. */
#define LONGEST_EXIT_WITHOUT_WAKEUPS (2 * WR_MS)

enum {
	FUTEX_OPERATION = 0x7f,
	FUTEX_OP_WAIT = 0,
	FUTEX_OP_WAIT_BITSET = 9,
	ERROR_TIMED_OUT = 110,
	ERROR_TIMER_EXPIRED = 62,
};

static bool is_timer(const struct wr_timeline *timeline, const struct wr_interrupt *interrupt)
{
	const char *name = wr_pool_text(&timeline->names, interrupt->name);

	return strcasestr(name, "timer");
}

static struct wr_waker interrupt_waker(struct wr_timeline *timeline, const struct wr_event *event,
				       struct wr_kernel_clues clues)
{
	const struct wr_cpu *cpu = wr_cpu_at(timeline, event->cpu);
	const struct wr_interrupt *open = cpu->nesting ? &cpu->interrupts[cpu->nesting - 1] : NULL;
	const bool soft = event->context == WR_IN_SOFTIRQ;

	if (open && (open->kind == WR_INTERRUPT_SOFTIRQ) != soft)
		open = NULL;
	if (clues.timer_fired || (open && is_timer(timeline, open)))
		return (struct wr_waker){ WR_WAKER_TIMER };
	return (struct wr_waker){ soft ? WR_WAKER_SOFTIRQ : WR_WAKER_DEVICE,
				  .name = open ? open->name : clues.handler };
}

static struct wr_waker thread_waker(const struct wr_life *life, bool inferred)
{
	return (struct wr_waker){ WR_WAKER_THREAD, inferred, life->thread.comm,
				  .thread = &life->thread };
}

struct wr_wakeup wr_wakeup_of(struct wr_timeline *timeline, const struct wr_event *event,
			      const struct wr_life *current)
{
	struct wr_wakeup wakeup = { event->time, event->kind == WR_EVENT_WAKING };
	struct wr_kernel_clues clues = { 0 };

	if (!(timeline->wants & WR_WANT_WAKERS))
		return wakeup;
	if (event->context != WR_IN_TASK || !wakeup.from_waking)
		clues = wr_timeline_clues(timeline,
					  wr_stacks_chain_of_words(timeline->stacks, event->pid,
								   event->sample->chain));
	// The later events of a wake-up may run on the sleeper's CPU, in an interrupt sent for
	// that.
	if (clues.relayed ||
	    (!wakeup.from_waking && event->context == WR_IN_HARDIRQ && !event->sample->chain.count))
		return wakeup;
	if (event->context != WR_IN_TASK && !(clues.loopback && event->context == WR_IN_SOFTIRQ)) {
		wakeup.waker = interrupt_waker(timeline, event, clues);
	} else if (current) {
		wakeup.waker = thread_waker(current, false);
		if (timeline->wants & WR_WANT_WAKER_CHAINS) {
			const struct wr_chain_ref chain = wr_chain_of(timeline, event, current);

			wakeup.waker.chain = chain.chain;
			wakeup.cookie = chain.cookie;
		}
	}
	return wakeup;
}

static bool exited_during(const struct wr_life *other, const struct wr_span *span)
{
	// The exit's wake-up comes after its EXIT record, which may thus be before the wait.
	return other && other->thread.exited && other->thread.end + LONGEST_EXIT >= span->start &&
	       other->thread.end <= span->end;
}

static bool exited_just_now(const struct wr_timeline *timeline, const struct wr_life *other,
			    const struct wr_span *span)
{
	const uint64_t longest =
		timeline->contents->wakeups ? LONGEST_EXIT : LONGEST_EXIT_WITHOUT_WAKEUPS;

	return exited_during(other, span) && other->thread.end >= span->start &&
	       span->end - other->thread.end <= longest;
}

/** A join waits on a futex that holds the other thread's id. */
static const struct wr_life *joined_thread(const struct wr_timeline *timeline,
					   const struct wr_life *life)
{
	const struct wr_syscall *syscall = wr_timeline_syscall(&life->thread);

	if (!syscall || syscall->resumes != timeline->known.futex || !syscall->has_args)
		return NULL;

	const uint64_t operation = syscall->args[1] & FUTEX_OPERATION;
	const struct wr_life *other = wr_task_find(timeline, (int32_t)syscall->args[2]);

	return (operation == FUTEX_OP_WAIT || operation == FUTEX_OP_WAIT_BITSET) && other &&
			       other->thread.process == life->thread.process
		       ? other
		       : NULL;
}

static const struct wr_life *find_exit(struct wr_timeline *timeline, const struct wr_life *life,
				       const struct wr_span *span, bool waits_for_child)
{
	const struct wr_process *process = wr_process_of(timeline, life);
	const struct wr_life *joined = joined_thread(timeline, life), *last = timeline->last_exit;

	if (exited_during(joined, span))
		return joined;
	if (waits_for_child)
		return exited_during(process->last_child_exit, span) ? process->last_child_exit
								     : NULL;
	if (exited_just_now(timeline, process->last_exit, span))
		return process->last_exit;
	if (exited_just_now(timeline, process->last_child_exit, span))
		return process->last_child_exit;
	// A sibling's exit closes its end of a pipe.
	return exited_just_now(timeline, last, span) && process->parent &&
			       wr_process_of(timeline, last)->parent == process->parent
		       ? last
		       : NULL;
}

void wr_infer_waker(struct wr_timeline *timeline, const struct wr_life *life, struct wr_span *span)
{
	const bool unnamed_interrupt = span->waker.kind == WR_WAKER_DEVICE && !span->waker.name;

	if (wr_likely(span->waker.kind && !unnamed_interrupt))
		return;

	const struct wr_syscall *syscall = wr_timeline_syscall(&life->thread);
	const char *syscall_name = syscall ? wr_pool_text(&timeline->names, syscall->resumes) : "";
	const struct wr_kernel_clues clues = wr_timeline_clues(timeline, span->chain);
	const struct wr_life *exited;

	if (clues.waits_for_timer || strstr(syscall_name, "nanosleep"))
		span->waker = (struct wr_waker){ WR_WAKER_TIMER, .inferred = true };
	else if (unnamed_interrupt)
		return;
	else if (span->state == WR_STATE_IOWAIT)
		span->waker = (struct wr_waker){ WR_WAKER_DEVICE, .inferred = true };
	else if ((exited = find_exit(timeline, life, span,
				     clues.waits_for_child ||
					     wr_name_in(syscall_name, "wait4 waitid waitpid"))))
		span->waker = thread_waker(exited, true);
}

static bool timed_out(const char *syscall_name, int64_t result)
{
	if (result == -ERROR_TIMED_OUT || result == -ERROR_TIMER_EXPIRED)
		return true;
	return result == 0 && (strstr(syscall_name, "poll") || strstr(syscall_name, "select") ||
			       strstr(syscall_name, "nanosleep"));
}

void wr_revise_waker(struct wr_timeline *timeline, struct wr_span *span,
		     const struct wr_syscall *syscall)
{
	const char *syscall_name = wr_pool_text(&timeline->names, syscall->resumes);

	if (!syscall->has_result || !wr_waker_is_open(&span->waker) ||
	    span->ended_by == WR_ENDED_BY_END)
		return;
	if (timed_out(syscall_name, syscall->result)) {
		span->waker = (struct wr_waker){ WR_WAKER_TIMER, .inferred = true };
	} else if (span->waker.kind == WR_WAKER_TIMER && syscall->result < 0) {
		span->waker = (struct wr_waker){ 0 }; // A signal cut the sleep short.
	} else if (wr_name_in(syscall_name, "wait4 waitpid") && syscall->result > 0) {
		const struct wr_life *child = wr_task_find(timeline, (int32_t)syscall->result);
		const struct wr_life *last =
			child ? wr_process_of(timeline, child)->last_exit : NULL;

		if (exited_during(last, span))
			span->waker = thread_waker(last, true);
	}
}
