/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/rules/idleness.h"

#include "linux/syscall_classes.h"

enum {
	/** A ticker works for less than this part of the time that it sleeps. */
	TICKER_WORK = 50,
};

/** Whether an event loop of Node or Python has called the code that waits, and so is held up by it.
 */
static bool is_in_handler(const struct wr_history *history, uint32_t chain)
{
	const struct wr_frames frames = wr_stacks_frames(history->scope->stacks, chain);

	for (size_t i = 0; i < frames.count; i++) {
		const char *function = frames.frames[i]->function;

		if (wr_starts_with(function, "node::SyncProcessRunner::") ||
		    wr_starts_with(function, "py::Handle._run:"))
			return true;
	}
	return false;
}

static enum wr_purpose find_purpose(struct wr_history *history, const struct wr_span_kind *kind,
				    uint32_t chain)
{
	struct wr_timeline *timeline = history->scope->timeline;
	const uint32_t name =
		wr_timeline_syscall_name(timeline, kind->syscall_name, kind->state, chain);
	const char *syscall = wr_timeline_text(timeline, name);
	const wr_syscall_classes classes = wr_syscall_classes_of(syscall);
	const enum wr_target_role role = wr_wait_target(&history->targets, kind->target).role;

	if (kind->state == WR_STATE_IDLE)
		return WR_PURPOSE_IDLENESS;
	if (wr_history_waits_for_holder(history, kind) || role == WR_ROLE_PEER ||
	    (kind->state != WR_STATE_SLEEP && kind->state != WR_STATE_WAITING) ||
	    classes & WR_SYSCALL_WAITS_FOR_ROOM || is_in_handler(history, chain))
		return WR_PURPOSE_WORK;
	if (role == WR_ROLE_CLIENTS || classes & WR_SYSCALL_WAITS_FOR_WORK ||
	    wr_equal(syscall, WR_KERNEL_THREAD) ||
	    (classes & (WR_SYSCALL_MAY_WAIT_ON_FUTEX | WR_SYSCALL_SLEEPS) &&
	     wr_history_is_runtimes_rest(history, chain)))
		return WR_PURPOSE_IDLENESS;
	if (classes & WR_SYSCALL_SLEEPS)
		return WR_PURPOSE_SLEEP;
	// Nothing at all is known of a wait that began before the recording, or in a hole.
	return !name && !chain && kind->bound == WR_BOUND_AT_LEAST ? WR_PURPOSE_IDLENESS
								   : WR_PURPOSE_UNCLEAR;
}

enum wr_purpose wr_purpose_of(struct wr_idleness *idleness, uint32_t kind, uint32_t chain)
{
	const uint64_t key = wr_pair(kind, chain);

	if (!wr_map_get(&idleness->purposes, key))
		wr_map_set(&idleness->purposes, key,
			   find_purpose(idleness->history, wr_history_kind(idleness->history, kind),
					chain));
	return wr_map_get(&idleness->purposes, key);
}

static enum wr_purpose purpose_of_span(struct wr_idleness *idleness, uint32_t thread, size_t span)
{
	const struct wr_kept_span *wait = &idleness->history->threads.data[thread].spans.data[span];

	if (!wr_is_asleep(wr_history_kind(idleness->history, wait->kind)->state) ||
	    wr_waits_for_peer(idleness->causes, thread, span))
		return WR_PURPOSE_WORK;
	return wr_purpose_of(idleness, wait->kind, wait->chain);
}

/** A number for a thread's place. Where chains have no user frames, the syscall stands for it. */
static uint64_t place_key(struct wr_idleness *idleness, uint32_t thread, size_t span)
{
	struct wr_history *history = idleness->history;
	const struct wr_kept_span *wait = &history->threads.data[thread].spans.data[span];
	const struct wr_span_kind *kind = wr_history_kind(history, wait->kind);
	const uint32_t place = wr_history_place(history, wait->chain);

	return wr_pair(thread, place ? 2 * place
				     : 2 * wr_timeline_syscall_name(history->scope->timeline,
								    kind->syscall_name, kind->state,
								    wait->chain) +
					       1);
}

/** The waits of one thread at one place, other than those that are surely work. */
struct place {
	uint64_t key;
	enum wr_purpose purpose;
	uint64_t time;
	/** Of that: in waits that no thread ended, and queued behind other clients. */
	uint64_t unwoken, queued;
	/** What it waits on, if that is a lock or a descriptor; and whether other threads do too.
	 */
	uint64_t object;
};

struct survey {
	struct wr_idleness *idleness;
	WR_VEC(struct place) places;
	struct wr_map by_key;
	/** By thread id. */
	WR_VEC(struct thread_survey {
		size_t first_place;
		size_t end_place;
		uint64_t worked;
		/** Some thread's request has been queued behind others that this one served. */
		bool serves;
	}) threads;
	/** How many threads wait on an object; and how many of a process sleep at a place. */
	struct wr_map waiters, sleepers;
	/** By process: how many threads it has. */
	struct wr_map process_sizes;
};

static void count_in(struct wr_map *map, uint64_t key)
{
	wr_map_set(map, key, wr_map_get(map, key) + 1);
}

static uint64_t sleepers_key(const struct survey *survey, const struct place *place)
{
	const struct wr_thread *thread =
		wr_history_thread(survey->idleness->history, (uint32_t)(place->key >> 32));

	return wr_pair(thread->process, (uint32_t)place->key);
}

static struct place *place_of(struct survey *survey, uint64_t key, enum wr_purpose purpose,
			      const struct wr_span_kind *kind)
{
	if (!wr_map_get(&survey->by_key, key)) {
		const struct place place = { key, purpose,
					     .object = wr_pair(kind->lock, kind->target) };

		wr_vec_push(&survey->places, place);
		wr_map_set(&survey->by_key, key, (uint32_t)survey->places.count);
		if (purpose == WR_PURPOSE_SLEEP)
			count_in(&survey->sleepers, sleepers_key(survey, &place));
		else if (place.object)
			count_in(&survey->waiters, place.object);
	}
	return &survey->places.data[wr_map_get(&survey->by_key, key) - 1];
}

static void survey_thread(struct survey *survey, uint32_t thread)
{
	struct wr_idleness *idleness = survey->idleness;
	const struct wr_thread_history *kept = &idleness->history->threads.data[thread];
	struct thread_survey *own = &survey->threads.data[thread];

	count_in(&survey->process_sizes, wr_history_thread(idleness->history, thread)->process);
	own->first_place = survey->places.count;
	for (size_t span = 0; span < kept->spans.count; span++) {
		const struct wr_span_kind *kind = wr_history_kind_of(idleness->history, kept, span);
		const enum wr_purpose purpose = purpose_of_span(idleness, thread, span);
		const uint64_t length = wr_thread_history_length_of(kept, span);

		if (purpose == WR_PURPOSE_WORK) {
			own->worked +=
				kind->state == WR_STATE_UNKNOWN || wr_is_runnable(kind->state)
					? 0
					: length;
			continue;
		}
		// A wait of which nothing is known must not pass for the thread's place to get
		// work.
		if (purpose == WR_PURPOSE_IDLENESS && !kind->syscall_name &&
		    !kept->spans.data[span].chain)
			continue;

		struct place *place =
			place_of(survey, place_key(idleness, thread, span), purpose, kind);
		const uint64_t queued = wr_minus(wr_queued_until(idleness->queueing, thread, span),
						 wr_thread_history_start_of(kept, span));

		place->purpose = (enum wr_purpose)wr_max(place->purpose, purpose);
		place->time += length;
		place->unwoken += kind->waker_thread ? 0 : length;
		place->queued += queued;
		survey->threads.data[kind->waker_thread].serves |= queued != 0;
	}
	own->end_place = survey->places.count;
}

/** Of two unclear places, whether the first is likelier to be where its thread gets work. */
static bool is_likelier(const struct survey *survey, const struct place *a, const struct place *b)
{
	// The workers of a pool share one queue, while each client waits for an answer of its own.
	const bool a_shared = wr_map_get(&survey->waiters, a->object) > 1;
	const bool b_shared = wr_map_get(&survey->waiters, b->object) > 1;

	return a_shared != b_shared ? a_shared : a->time > b->time;
}

static void mark_idle(const struct survey *survey, const struct place *place)
{
	wr_map_set(&survey->idleness->idle_places, place->key, 1);
}

/** A program's only thread keeps time for nobody, so its sleep is what the program does. */
static bool has_company(const struct survey *survey, uint32_t thread)
{
	const struct wr_history *history = survey->idleness->history;

	return history->scope->facts->system_wide ||
	       wr_map_get(&survey->process_sizes, wr_history_thread(history, thread)->process) > 1;
}

static void judge_thread(const struct survey *survey, uint32_t thread)
{
	const struct thread_survey *own = &survey->threads.data[thread];
	const struct place *likeliest = NULL;
	bool has_sure_place = false, sleeps_alone = true;
	uint64_t slept = 0;

	for (size_t i = own->first_place; i < own->end_place; i++) {
		const struct place *place = &survey->places.data[i];

		has_sure_place |= place->purpose == WR_PURPOSE_IDLENESS;
		if (place->purpose == WR_PURPOSE_SLEEP) {
			slept += place->time;
			sleeps_alone &=
				wr_map_get(&survey->sleepers, sleepers_key(survey, place)) == 1;
		} else if (place->purpose == WR_PURPOSE_UNCLEAR &&
			   place->queued < place->time / 4 &&
			   (!likeliest || is_likelier(survey, place, likeliest))) {
			likeliest = place;
		}
	}

	const bool is_handed_work =
		has_sure_place || likeliest || own->serves ||
		wr_wait_targets_serves(&survey->idleness->history->targets, thread);

	const bool is_ticker = !is_handed_work && sleeps_alone && has_company(survey, thread) &&
			       own->worked < slept / TICKER_WORK;

	for (size_t i = own->first_place; i < own->end_place; i++) {
		const struct place *place = &survey->places.data[i];
		// A background thread may also pause at several places, until its time is up.
		const bool pauses = !has_sure_place && place->unwoken > place->time / 2;

		if (place->purpose == WR_PURPOSE_IDLENESS ||
		    (place->purpose == WR_PURPOSE_SLEEP && is_ticker) ||
		    (place->purpose == WR_PURPOSE_UNCLEAR &&
		     (pauses || (!has_sure_place && place == likeliest))))
			mark_idle(survey, place);
	}
}

void wr_idleness_judge(struct wr_idleness *idleness)
{
	const uint32_t threads = idleness->history->scope->facts->threads;
	struct survey survey = { idleness };

	wr_vec_at(&survey.threads, threads);
	for (uint32_t thread = 1; thread <= threads; thread++)
		survey_thread(&survey, thread);
	for (uint32_t thread = 1; thread <= threads; thread++)
		judge_thread(&survey, thread);
	wr_vec_free(&survey.places);
	wr_vec_free(&survey.threads);
	wr_map_free(&survey.by_key);
	wr_map_free(&survey.waiters);
	wr_map_free(&survey.sleepers);
	wr_map_free(&survey.process_sizes);
}

bool wr_is_idle(struct wr_idleness *idleness, uint32_t thread, size_t span)
{
	const enum wr_purpose purpose = purpose_of_span(idleness, thread, span);

	return purpose == WR_PURPOSE_IDLENESS ||
	       (purpose != WR_PURPOSE_WORK &&
		wr_map_get(&idleness->idle_places, place_key(idleness, thread, span)));
}

void wr_idleness_free(struct wr_idleness *idleness)
{
	wr_map_free(&idleness->purposes);
	wr_map_free(&idleness->idle_places);
}
