/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/lanes/slices.h"

/** Neither a thread that never waits nor a syscall that never ends may fill the memory. */
enum {
	MOST_HELD = 1024
};

/** A syscall can be placed once the spans around it are known, and a span once the syscalls are. */
struct wr_track {
	WR_VEC(struct held_span {
		struct wr_wait span;
		bool has_arrow;
	}) spans;
	WR_VEC(struct wr_syscall_slice) syscalls;
	/** How far the slices have been given out, and how far spans have come in. */
	uint64_t given, known;
};

#define drop_first(vec, dropped)                                                                   \
	((void)(((vec)->count -= (dropped)) && (dropped) &&                                        \
		memmove((vec)->data, (vec)->data + (dropped),                                      \
			(vec)->count * wr_vec_item_size(vec))))

/** Give out the spans from `next` on, up to `until`. Gives the first of which something is left. */
static size_t give_spans(const struct wr_slices *slices, struct wr_track *track, size_t next,
			 uint64_t until, bool in_syscall)
{
	for (; next < track->spans.count; next++) {
		const struct held_span *held = &track->spans.data[next];
		struct wr_wait part = held->span;

		if (!wr_is_wait(part.state)) {
			part.start = wr_max(part.start, track->given);
			part.end = wr_min(part.end, until);
			if (!in_syscall && part.start < part.end)
				slices->take_span(slices->arg, &part, false);
		} else if (part.end <= until) {
			slices->take_span(slices->arg, &part, held->has_arrow);
		}
		if (held->span.end > until)
			break;
		track->given = wr_max(track->given, held->span.end);
	}
	return next;
}

/** Widen a syscall around the waits that cross its edges. Gives whether any wait is in it. */
static bool fit_syscall(const struct wr_track *track, size_t next, struct wr_interval *time)
{
	bool has_wait = false;

	time->start = wr_max(time->start, track->given);
	time->end = wr_max(time->end, time->start);
	for (; next < track->spans.count && track->spans.data[next].span.start < time->end;
	     next++) {
		const struct wr_wait *span = &track->spans.data[next].span;

		if (wr_is_wait(span->state) && span->end > time->start) {
			time->start = wr_min(time->start, span->start);
			time->end = wr_max(time->end, span->end);
			has_wait = true;
		}
	}
	return has_wait;
}

/** Give out the syscalls that end by `until`, with the spans before them and in them. */
static void give_syscalls(const struct wr_slices *slices, struct wr_track *track, uint64_t until)
{
	size_t syscalls = 0, spans = 0;

	for (; syscalls < track->syscalls.count && track->syscalls.data[syscalls].time.end <= until;
	     syscalls++) {
		struct wr_syscall_slice *syscall = &track->syscalls.data[syscalls];
		const bool has_wait = fit_syscall(track, spans, &syscall->time);

		spans = give_spans(slices, track, spans, syscall->time.start, false);
		if (has_wait || !slices->picky)
			slices->take_syscall(slices->arg, syscall);
		spans = give_spans(slices, track, spans, syscall->time.end, true);
		track->given = syscall->time.end;
	}
	drop_first(&track->syscalls, syscalls);
	drop_first(&track->spans, spans);
}

static void give_all(const struct wr_slices *slices, struct wr_track *track)
{
	give_syscalls(slices, track, UINT64_MAX);
	give_spans(slices, track, 0, UINT64_MAX, false);
	track->spans.count = 0;
}

static void hold_syscall(struct wr_slices *slices, struct wr_track *track,
			 const struct wr_syscall *syscall)
{
	struct wr_scope *scope = slices->scope;
	struct wr_interval time = { syscall->start, syscall->end };

	if (wr_scope_shows_thread(scope, syscall->thread, syscall->comm) &&
	    wr_scope_clip(scope, &time))
		wr_vec_push(&track->syscalls,
			    (struct wr_syscall_slice){
				    time,
				    wr_scope_who(scope, syscall->thread, syscall->comm),
				    syscall->bound,
				    wr_scope_text(scope, syscall->name),
				    wr_scope_text(scope, syscall->path),
				    syscall->result,
				    syscall->has_result,
			    });
}

/**
 * A thread that makes syscall after syscall is running, though its span comes only when it stops.
 */
static void give_older_syscalls(struct wr_slices *slices, struct wr_track *track)
{
	const struct wr_syscall_slice *first = track->syscalls.data,
				      *middle = first + MOST_HELD / 2;
	const struct wr_wait running = {
		.start = track->given > track->known ? track->given
						     : wr_max(first->time.start, track->known),
		.end = middle->time.end,
		.who = first->who,
		.cpu = -1,
		.state = WR_STATE_RUNNING,
	};

	if (slices->scope->facts->has_switch_outs && !slices->picky)
		wr_vec_push(&track->spans, (struct held_span){ running });
	give_syscalls(slices, track, running.end);
}

static void add_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_slices *slices = arg;
	struct wr_track *track = wr_vec_at(&slices->tracks, syscall->thread->id);

	hold_syscall(slices, track, syscall);
	if (track->syscalls.count > MOST_HELD)
		give_older_syscalls(slices, track);
}

static bool has_arrow(const struct wr_scope *scope, const struct wr_span *span, uint64_t shown_end)
{
	return wr_is_asleep(span->state) && span->waker.thread && shown_end == span->end &&
	       wr_scope_shows_thread(scope, span->waker.thread, span->waker.name);
}

static bool shows(struct wr_slices *slices, const struct wr_span *span, struct wr_interval *ret)
{
	const struct wr_filter *filter = slices->scope->filter;

	if (!wr_scope_shows_span(slices->scope, span, ret))
		return false;
	if (span->summed)
		slices->timeless += ret->end - ret->start;
	else if (wr_scope_hides_idle(slices->scope, span))
		slices->idle_left_out += ret->end - ret->start;
	else if (wr_has_waits(slices->scope->contents))
		return wr_is_wait(span->state) || !slices->picky || filter->states;
	return false;
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_slices *slices = arg;
	struct wr_scope *scope = slices->scope;
	struct wr_track *track = wr_vec_at(&slices->tracks, span->thread->id);
	struct wr_interval shown;

	if (shows(slices, span, &shown))
		wr_vec_push(&track->spans, (struct held_span){ wr_wait_of(scope, span, shown),
							       has_arrow(scope, span, shown.end) });
	if (span->summed)
		return;
	track->known = span->end;
	give_syscalls(slices, track, track->known);
	if (scope->contents->syscalls &&
	    (track->spans.count < MOST_HELD || !wr_is_wait(span->state)))
		return;
	// A syscall with this many waits is given in pieces.
	if (span->syscall && !span->syscall->glimpsed) {
		struct wr_syscall piece = *span->syscall;

		piece.end = span->end;
		piece.bound = WR_BOUND_AT_LEAST;
		piece.has_result = false;
		hold_syscall(slices, track, &piece);
	}
	give_all(slices, track);
}

static void free_track(struct wr_track *track)
{
	wr_vec_free(&track->spans);
	wr_vec_free(&track->syscalls);
}

static void end_thread(void *arg, const struct wr_thread *thread)
{
	struct wr_slices *slices = arg;
	struct wr_track *track = wr_vec_at(&slices->tracks, thread->id);

	give_all(slices, track);
	free_track(track);
}

void wr_slices_attach(struct wr_slices *slices, struct wr_scope *scope)
{
	const struct wr_filter *filter = scope->filter;

	slices->scope = scope;
	slices->picky = filter->states || wr_filter_picks_waits(filter);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ slices, WR_WANT_CHAINS | WR_WANT_WAKER_CHAINS,
					       .span = add_span, .syscall = add_syscall,
					       .thread_end = end_thread });
}

void wr_slices_collect(struct wr_slices *slices)
{
	wr_vec_each(track, &slices->tracks)
		give_all(slices, track);
	wr_slices_free(slices);
}

void wr_slices_free(struct wr_slices *slices)
{
	wr_vec_each(track, &slices->tracks)
		free_track(track);
	wr_vec_free(&slices->tracks);
}
