/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/subject.h"

/** The threads that a main thread takes with it, as it ends the process, are gone within this. */
#define LONGEST_TEARDOWN (20 * WR_MS)

static struct wr_interval shown(const struct wr_scope *scope, struct wr_interval interval)
{
	return wr_scope_clip(scope, &interval) ? interval : (struct wr_interval){ 0 };
}

struct wr_interval wr_lifetime_shown(const struct wr_scope *scope, const struct wr_thread *thread)
{
	return shown(scope, (struct wr_interval){ thread->start, thread->end });
}

/** Of those that match, a process's main thread is preferred, and then the one that lived longest.
 */
static void pick_thread(const struct wr_scope *scope, struct wr_why_subject *subject)
{
	uint64_t longest = 0;
	bool best_is_main = false;

	for (uint32_t id = 1; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);
		const struct wr_interval lifetime = wr_lifetime_shown(scope, thread);
		const bool is_main = thread->pid == thread->tid && lifetime.end > lifetime.start;

		if (!thread->recorded || !wr_scope_shows_thread(scope, thread, thread->comm))
			continue;
		if (!subject->thread || is_main > best_is_main)
			subject->other_matches = 0;
		else if (is_main == best_is_main)
			subject->other_matches++;
		if (!subject->thread || is_main > best_is_main ||
		    (is_main == best_is_main && lifetime.end - lifetime.start > longest)) {
			subject->thread = thread;
			best_is_main = is_main;
			longest = lifetime.end - lifetime.start;
		}
	}
}

/**
 * The thread with which a process ends. That is its main thread, unless this one left with
 * pthread_exit(), or another thread's exec took its place.
 */
static const struct wr_thread *last_thread(const struct wr_scope *scope,
					   const struct wr_thread *main)
{
	const struct wr_thread *last = main, *heir = main;

	for (uint32_t id = 1; main->exited && id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);

		if (!thread->recorded || thread->process != main->process)
			continue;
		if (thread->tid == main->tid && thread->start >= heir->end)
			heir = thread;
		if (thread->end > last->end)
			last = thread;
	}
	if (heir->departure == WR_ENDED_PROCESS)
		return heir;
	return heir->departure == WR_LEFT_ALONE || last->end > heir->end + LONGEST_TEARDOWN ? last
											    : heir;
}

static int earlier_first(const void *left, const void *right)
{
	const struct wr_leg *a = left, *b = right;

	return wr_compare(a->when.start, b->when.start);
}

struct wr_why_subject wr_subject_of(const struct wr_scope *scope)
{
	const struct wr_filter *filter = scope->filter;
	struct wr_why_subject subject = { .is_picked = filter->tids.count || filter->comms.count };

	if (wr_filter_picks_threads(filter))
		pick_thread(scope, &subject);
	else if (!scope->facts->system_wide || !wr_scope_command_is_sleep(scope))
		subject.thread = scope->facts->main_thread;
	if (!subject.thread)
		return subject;

	const struct wr_thread *thread =
		subject.is_picked ? subject.thread : last_thread(scope, subject.thread);

	// Before each of them was made, the way to the process's end went through its maker.
	for (uint64_t end = thread->end;; end = thread->start, thread = thread->parent) {
		wr_vec_push(&subject.legs,
			    (struct wr_leg){ thread,
					     shown(scope, (struct wr_interval){
								  thread->start,
								  wr_max(thread->start, end) }) });
		if (thread == subject.thread || !thread->forked || !thread->parent ||
		    thread->parent->process != thread->process)
			break;
	}
	wr_vec_sort(&subject.legs, earlier_first);
	return subject;
}
