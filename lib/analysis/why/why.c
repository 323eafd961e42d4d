/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/why.h"

#include "analysis/view/notes.h"
#include "analysis/why/subject.h"

enum {
	/** Work of less than this part of the time that passed is none to speak of. */
	LEAST_WORK = 200,
	/** Beside a critical path, it takes this part to be worth showing. */
	LEAST_WORK_MEANWHILE = 10,
	/** A thread that worked for less than this part of the busiest one's time is no worker. */
	LEAST_SHARE = 20,
};

/** All that is needed to explain one recording. It must not move. */
struct inquiry {
	struct wr_why *why;
	struct wr_scope *scope;
	struct wr_why_subject subject;
	struct wr_causes causes;
	struct wr_queueing queueing;
	struct wr_idleness idleness;
	/** The time in which work counts; and for work beside the path, the main thread that
	 * sleeps. */
	struct wr_interval window;
	const struct wr_thread *sleeper;
	/** By thread id: the time within that window that it was neither idle nor unseen. */
	WR_VEC(uint64_t) work;
};

void wr_why_attach(struct wr_why *why, struct wr_scope *scope)
{
	why->requests.explains_rows = true;
	wr_history_attach(&why->history, scope);
	wr_requests_attach(&why->requests, &why->history, false);
}

static struct wr_walk start_walk(struct inquiry *inquiry)
{
	return (struct wr_walk){ &inquiry->why->parts, &inquiry->idleness, &inquiry->why->pools };
}

static bool is_shown(const struct inquiry *inquiry, uint32_t id)
{
	const struct wr_thread *thread = wr_timeline_thread(inquiry->scope->timeline, id);
	const struct wr_interval lifetime = wr_lifetime_shown(inquiry->scope, thread);

	if (inquiry->sleeper && (thread == inquiry->sleeper || thread == inquiry->subject.thread))
		return false;
	return thread->recorded && lifetime.end > lifetime.start &&
	       wr_scope_shows_thread(inquiry->scope, thread, thread->comm);
}

/** Find out how long each thread worked. Gives the sum for all but the subject's own. */
static uint64_t measure_work(struct inquiry *inquiry)
{
	const struct wr_history *history = &inquiry->why->history;
	const struct wr_interval window = inquiry->window;
	uint64_t others = 0;

	if (!inquiry->work.count)
		wr_idleness_judge(&inquiry->idleness);
	inquiry->work.count = 0;
	wr_vec_at(&inquiry->work, inquiry->scope->facts->threads);
	for (uint32_t id = 1; id < inquiry->work.count; id++) {
		const struct wr_thread_history *kept = &history->threads.data[id];

		for (size_t i = is_shown(inquiry, id) ? 0 : kept->spans.count;
		     i < kept->spans.count; i++)
			if (wr_history_kind_of(history, kept, i)->state != WR_STATE_UNKNOWN &&
			    !wr_is_idle(&inquiry->idleness, id, i))
				inquiry->work.data[id] += wr_minus(
					wr_min(kept->spans.data[i].end, window.end),
					wr_max(wr_thread_history_start_of(kept, i), window.start));
		if (!inquiry->subject.thread || id != inquiry->subject.thread->id)
			others += inquiry->work.data[id];
	}
	return others;
}

/** Gives the id of the busiest. */
static uint32_t count_workers(struct inquiry *inquiry)
{
	struct wr_workers *workers = &inquiry->why->workers;
	const uint64_t *work = inquiry->work.data;
	uint32_t busiest = 0;

	for (uint32_t id = 1; id < inquiry->work.count; id++)
		busiest = work[id] > work[busiest] ? id : busiest;
	for (uint32_t id = 1; id < inquiry->work.count; id++) {
		workers->threads += is_shown(inquiry, id);
		workers->busy += work[id] && work[id] >= work[busiest] / LEAST_SHARE;
	}
	return busiest;
}

/** Add the work of all threads to a section, and list their idle waits. */
static void explain_workers(struct inquiry *inquiry, enum wr_section section)
{
	const struct wr_interval window = inquiry->window;
	struct wr_walk work = start_walk(inquiry), idle = start_walk(inquiry);

	const uint32_t busiest = count_workers(inquiry);

	if (busiest && section == WR_SECTION_MAIN)
		inquiry->why->stretches_of = wr_scope_who(
			inquiry->scope, wr_timeline_thread(inquiry->scope->timeline, busiest), 0);
	work.skips_idle = true;
	work.arg = inquiry->why->arg;
	for (uint32_t id = 1; id < inquiry->work.count; id++) {
		if (!is_shown(inquiry, id))
			continue;
		work.worker = id;
		work.take = (id == busiest || inquiry->why->takes_all_workers) &&
					    section == WR_SECTION_MAIN
				    ? inquiry->why->take
				    : NULL;
		wr_walk_thread(&work, id, window);
		if (!inquiry->scope->filter->focus.count)
			wr_walk_idle_waits(&idle, id, window);
	}
	wr_walk_commit(&work, section);
	wr_walk_commit(&idle, WR_SECTION_IDLE);
	wr_walk_free(&work);
	wr_walk_free(&idle);
}

static void walk_path(struct inquiry *inquiry, struct wr_walk *walk)
{
	wr_vec_each(leg, &inquiry->subject.legs)
		wr_walk_thread(walk, leg->thread->id, leg->when);
}

static void keep_path(struct inquiry *inquiry, struct wr_walk *path)
{
	wr_walk_commit(path, WR_SECTION_MAIN);
	if (!inquiry->why->take)
		return;

	// Only now is it certain that this path is the answer.
	struct wr_walk again = start_walk(inquiry);

	again.take = inquiry->why->take;
	again.arg = inquiry->why->arg;
	walk_path(inquiry, &again);
	wr_walk_free(&again);
}

/** Whether others than its main thread live in the process that the path finds asleep. */
static bool has_company(const struct inquiry *inquiry, const struct wr_walk *path)
{
	const struct wr_thread *sleeper = path->main_sleeper;

	if (wr_equal(wr_timeline_text(inquiry->scope->timeline, sleeper->comm), "sleep"))
		return true;
	for (uint32_t id = 1; id <= inquiry->scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(inquiry->scope->timeline, id);

		if (thread != sleeper && thread->recorded &&
		    (thread->process == sleeper->process || thread->parent == sleeper))
			return true;
	}
	return false;
}

/** Whether the subject is better explained by the threads that worked than by this path. */
static bool is_server(struct inquiry *inquiry, const struct wr_walk *path, uint64_t length,
		      bool has_ended)
{
	// A server that was told to stop has ended too, but its path only waits for work.
	if (inquiry->subject.is_picked || (has_ended && path->idle <= path->total / 2))
		return false;

	const uint64_t others = measure_work(inquiry);
	const uint64_t own = has_ended ? 0 : inquiry->work.data[inquiry->subject.thread->id];

	// A thread that works alone and without a break is its own path.
	return others + own > length / LEAST_WORK && (others || own < path->total);
}

/** If the path is mostly a main thread that sleeps, add what the other threads did meanwhile. */
static void explain_meanwhile(struct inquiry *inquiry, const struct wr_walk *path)
{
	if (inquiry->subject.is_picked || path->main_sleep <= path->total / 2 ||
	    !has_company(inquiry, path))
		return;
	inquiry->window = path->main_sleeps;
	inquiry->sleeper = path->main_sleeper;
	if (measure_work(inquiry) > path->main_sleep / LEAST_WORK_MEANWHILE)
		explain_workers(inquiry, WR_SECTION_MEANWHILE);
}

static void explain_subject(struct inquiry *inquiry, uint64_t length, bool has_ended)
{
	struct wr_walk path = start_walk(inquiry);

	walk_path(inquiry, &path);
	inquiry->why->is_about_workers = is_server(inquiry, &path, length, has_ended);
	if (inquiry->why->is_about_workers) {
		explain_workers(inquiry, WR_SECTION_MAIN);
	} else {
		keep_path(inquiry, &path);
		explain_meanwhile(inquiry, &path);
	}
	wr_walk_free(&path);
}

/** Say whose time is explained, from `main`'s start to `last`'s end. `length` of it is in the
 * window. */
static void introduce(struct wr_why *why, struct wr_scope *scope, const struct wr_thread *main,
		      const struct wr_thread *last, uint64_t length)
{
	why->stretches_of = why->who = wr_scope_who(scope, main, main->comm);
	why->command_line = wr_scope_text(scope, main->arguments);
	why->length += length;
	why->is_clipped |= length < last->end - main->start;
	why->is_partial |= !last->exited || !(main->forked || main->in_command);
}

static void explain_program(struct inquiry *inquiry)
{
	const struct wr_thread *main = inquiry->subject.thread, *last = main;
	uint64_t length = 0;

	wr_vec_each(leg, &inquiry->subject.legs) {
		length += leg->when.end - leg->when.start;
		last = leg->thread->end > last->end ? leg->thread : last;
	}
	introduce(inquiry->why, inquiry->scope, main, last, length);
	explain_subject(inquiry, length, last->exited);
}

void wr_why_of_thread(struct wr_why *why, struct wr_idleness *idleness,
		      const struct wr_pools *pools, const struct wr_thread *thread)
{
	struct wr_scope *scope = idleness->history->scope;
	const struct wr_interval lifetime = wr_lifetime_shown(scope, thread);
	struct wr_walk walk = { &why->parts, idleness, pools, .take = why->take, .arg = why->arg };

	introduce(why, scope, thread, thread, lifetime.end - lifetime.start);
	why->misses_outsiders = !scope->facts->system_wide;
	wr_walk_thread(&walk, thread->id, lifetime);
	wr_walk_commit(&walk, WR_SECTION_MAIN);
	wr_walk_free(&walk);
}

/** A recording of the whole machine has no one program to ask about. */
static void explain_machine(struct inquiry *inquiry)
{
	struct wr_interval whole = { inquiry->scope->facts->start, inquiry->scope->facts->end };

	inquiry->why->who = (struct wr_who){ 0 };
	inquiry->why->length += wr_scope_clip(inquiry->scope, &whole) ? whole.end - whole.start : 0;
	inquiry->why->is_about_workers = true;
	measure_work(inquiry);
	explain_workers(inquiry, WR_SECTION_MAIN);
}

/** Each recording numbers its deadlocks from 1. */
static void keep_deadlocks(struct wr_why *why)
{
	const uint32_t earlier =
		why->deadlocked.count ? wr_vec_last(&why->deadlocked)->deadlock : 0;

	wr_vec_each(member, &why->history.locks.deadlocked) {
		wr_vec_push(&why->deadlocked, *member);
		wr_vec_last(&why->deadlocked)->deadlock += earlier;
	}
}

bool wr_why_collect(struct wr_why *why, struct wr_reading *reading)
{
	struct wr_history *history = &why->history;
	struct inquiry inquiry = {
		why,         history->scope, wr_subject_of(history->scope),
		{ history }, { history },    { history, &inquiry.causes, &inquiry.queueing }
	};
	const bool has_answer =
		inquiry.subject.thread || !wr_filter_picks_threads(inquiry.scope->filter);

	wr_requests_close(&why->requests);
	wr_history_close(history);
	inquiry.window = wr_scope_window(inquiry.scope);
	wr_pools_find(&why->pools, inquiry.scope);
	why->misses_outsiders |= !inquiry.scope->facts->system_wide;
	why->other_matches = inquiry.subject.other_matches;
	if (inquiry.subject.thread)
		explain_program(&inquiry);
	else if (has_answer)
		explain_machine(&inquiry);
	wr_requests_collect(&why->requests, reading, &inquiry.idleness, &why->pools);
	keep_deadlocks(why);
	wr_note_throttling(reading, &history->throttling);
	if (why->walk_more)
		why->walk_more(why->arg, reading, &inquiry.idleness);

	wr_vec_free(&inquiry.subject.legs);
	wr_vec_free(&inquiry.work);
	wr_causes_free(&inquiry.causes);
	wr_queueing_free(&inquiry.queueing);
	wr_idleness_free(&inquiry.idleness);
	wr_history_free(history);
	return has_answer;
}

void wr_why_sort(struct wr_why *why)
{
	wr_parts_sort(&why->parts);
	wr_requests_sort(&why->requests);
}

void wr_why_free(struct wr_why *why)
{
	wr_history_free(&why->history);
	wr_requests_free(&why->requests);
	wr_parts_free(&why->parts);
	wr_pools_free(&why->pools);
	wr_vec_free(&why->deadlocked);
}
