/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/path.h"

/** How far measured waits, which are timed by another clock, may be out of order. */
#define MOST_SKEW (5 * WR_MS)

/**
 * What is left to explain of one thread. The walk can be thousands deep, so it does not recurse.
 */
struct wr_path_level {
	/** Its `span` is the one at `start`. */
	struct wr_step rest;
	/** When the thread did what ended the wait above. */
	uint64_t acted;
	/** That wait, which stands for any time at which the thread did not exist. */
	struct wr_step waiter;
};

static const struct wr_thread_history *history_of(const struct wr_path *path, uint32_t thread)
{
	return &path->causes->history->threads.data[thread];
}

static bool can_follow(const struct wr_path *path, uint32_t thread)
{
	return history_of(path, thread)->spans.count && !path->is_open.data[thread];
}

static void descend(struct wr_path *path, struct wr_path_level level)
{
	level.rest.span =
		wr_thread_history_span_at(history_of(path, level.rest.thread), level.rest.start);
	path->is_open.data[level.rest.thread] = true;
	wr_vec_push(&path->levels, level);
}

/** The path can go no deeper: give out `step` for the time of `when`. */
static void end_at(const struct wr_path *path, struct wr_step step, const struct wr_step *when)
{
	step.start = when->start;
	step.end = when->end;
	path->step(path->arg, &step);
}

/** The piece lies before its thread's first span. Follow the parent, if the fork was recorded. */
static void explain_prehistory(struct wr_path *path, const struct wr_path_level *level,
			       const struct wr_step *piece)
{
	const struct wr_thread *thread =
		wr_timeline_thread(path->causes->history->scope->timeline, piece->thread);

	if (!thread->forked || !thread->parent || !can_follow(path, thread->parent->id)) {
		end_at(path, level->waiter, piece);
		return;
	}

	struct wr_step rest = *piece;

	rest.route = path->hop(path->arg, piece, NULL);
	rest.thread = thread->parent->id;
	rest.holder_waits = rest.held;
	descend(path, (struct wr_path_level){ rest, thread->start, level->waiter });
}

static void follow(struct wr_path *path, const struct wr_step *piece,
		   const struct wr_span_kind *kind, const struct wr_cause *cause)
{
	const struct wr_history *history = path->causes->history;
	const struct wr_step rest = {
		piece->start,
		piece->end,
		cause->thread,
		.route = path->hop(path->arg, piece, cause),
		.held = cause->holds_lock ? kind->lock : piece->held,
		.holder_waits = !cause->holds_lock && piece->held,
		.is_needed = piece->is_needed || cause->holds_lock || cause->peer ||
			     wr_wait_target(&history->targets, kind->target).role == WR_ROLE_PEER,
		.is_queued = piece->is_queued,
	};

	descend(path, (struct wr_path_level){ rest, cause->acted, *piece });
}

/** The piece is within one span. It may be cut short, where that span's explanation changes. */
static void explain_span(struct wr_path *path, struct wr_path_level *top, struct wr_step piece)
{
	const struct wr_kept_span *span = &history_of(path, piece.thread)->spans.data[piece.span];
	const struct wr_span_kind *kind = wr_history_kind(path->causes->history, span->kind);
	struct wr_cause cause = { 0 };

	if (wr_is_asleep(kind->state)) {
		const uint64_t queued_until =
			wr_queued_until(path->queueing, piece.thread, piece.span);

		cause = wr_cause_at(path->causes, piece.thread, piece.span, piece.start,
				    top->acted);
		piece.end = wr_min(piece.end, cause.until);
		piece.peer = cause.peer;
		if (queued_until > piece.start) {
			piece.end = wr_min(piece.end, queued_until);
			piece.is_queued = true;
		}
	}
	piece.ending = span->kind;
	top->rest.start = piece.end;
	top->rest.span += piece.end == span->end;

	// A wait that outlasts the thread's act cannot have led to it: some event is missing.
	if (can_follow(path, cause.thread) && wr_minus(span->end, top->acted) <= MOST_SKEW) {
		follow(path, &piece, kind, &cause);
	} else if (kind->state == WR_STATE_IDLE && top->waiter.thread) {
		// A kernel worker with nothing to do only passes the news on.
		struct wr_step waiter = top->waiter;

		if (kind->waker_kind > WR_WAKER_THREAD)
			waiter.ending = span->kind;
		end_at(path, waiter, &piece);
	} else {
		path->step(path->arg, &piece);
	}
}

static void advance(struct wr_path *path)
{
	struct wr_path_level *top = wr_vec_last(&path->levels);
	const struct wr_thread_history *kept = history_of(path, top->rest.thread);
	struct wr_step piece = top->rest;

	if (piece.start == piece.end) {
		path->is_open.data[piece.thread] = false;
		path->levels.count--;
	} else if (piece.start < kept->start) {
		top->rest.start = piece.end = wr_min(piece.end, kept->start);
		explain_prehistory(path, top, &piece);
	} else if (piece.span == kept->spans.count) {
		top->rest.start = piece.end;
		end_at(path, top->waiter, &piece);
	} else {
		piece.end = wr_min(piece.end, kept->spans.data[piece.span].end);
		explain_span(path, top, piece);
	}
}

void wr_path_explain(struct wr_path *path, struct wr_step part)
{
	wr_vec_at(&path->is_open, path->causes->history->threads.count);
	path->is_open.data[part.thread] = true;
	wr_vec_push(&path->levels, (struct wr_path_level){ part, UINT64_MAX });
	while (path->levels.count)
		advance(path);
}

void wr_path_free(struct wr_path *path)
{
	wr_vec_free(&path->levels);
	wr_vec_free(&path->is_open);
}
