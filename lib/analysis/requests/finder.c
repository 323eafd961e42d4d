/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/finder.h"

#include "analysis/requests/lines.h"
#include "analysis/why/thinning.h"
#include "linux/syscall_classes.h"

enum {
	/** No history of fewer spans is thinned. */
	LEAST_ROOM = 1 << 18
};

struct wr_syscall_use {
	bool is_known, runs_ring;
	enum wr_descriptor_action action;
};

static void add_turn(struct wr_request_finder *finder, const struct wr_request *turn)
{
	struct wr_speaker *speaker = wr_speaker_of(finder, turn->thread);

	if (speaker->loop != turn->source)
		speaker->hint = (struct wr_tally_hint){ 0 };
	speaker->loop = turn->source;
	if (wr_request_is_whole(finder, turn, &speaker->hint))
		wr_tallies_add(&finder->tallies, turn, &speaker->hint);
}

static void add_windows(wr_intervals *wanted, const wr_request_list *requests)
{
	wr_vec_each(request, requests)
		wr_vec_push(wanted, (struct wr_interval){ request->start, request->end });
}

/** A turn is tallied when the poll after it returns, which an idle loop's may never do. */
static uint64_t end_of_turn(const struct wr_request_finder *finder, uint32_t thread)
{
	const struct wr_syscall *syscall =
		wr_timeline_syscall(wr_history_thread(finder->history, thread));

	return syscall && syscall->classes & WR_SYSCALL_POLLS ? syscall->start : UINT64_MAX;
}

/** Forget what can be part of no request that is kept now, or that has yet to end. */
static void thin(struct wr_request_finder *finder)
{
	wr_intervals wanted = { 0 };
	struct wr_request turn;

	wr_vec_each(tally, &finder->tallies.list) {
		add_windows(&wanted, &tally->longest);
		add_windows(&wanted, &tally->sample);
	}
	wr_vec_each(line, &finder->lines) {
		const struct wr_request *open = &line->rounds.request;

		add_windows(&wanted, &line->held);
		if (open->thread && !line->rounds.traffic)
			wr_vec_push(&wanted,
				    (struct wr_interval){ open->start,
							  open->end ? open->end : UINT64_MAX });
	}
	for (uint32_t thread = 1; thread < finder->speakers.count; thread++)
		if (wr_loops_open_turn(&finder->loops, thread, &turn))
			wr_vec_push(&wanted, (struct wr_interval){ turn.start,
								   end_of_turn(finder, thread) });
	wr_intervals_join(&wanted);
	wr_vec_keep(sent, &finder->sent,
		    wr_intervals_touch(&wanted, (struct wr_interval){ sent->start, sent->end }));
	finder->room = LEAST_ROOM + finder->sent.count + wanted.count +
		       (finder->thins ? wr_history_thin(finder->history, &wanted) : 0);
	wr_vec_free(&wanted);
}

static void take_span(void *arg, const struct wr_span *span)
{
	struct wr_request_finder *finder = arg;

	finder->room -= finder->thins && finder->room;
	if (!wr_is_asleep(span->state))
		return;

	struct wr_speaker *speaker = wr_speaker_of(finder, span->thread->id);
	const uint64_t call = span->syscall ? span->syscall->start : 0;

	speaker->slept += wr_span_length(span);
	speaker->slept_in_call =
		wr_span_length(span) + (call == speaker->call ? speaker->slept_in_call : 0);
	speaker->call = call;
	speaker->woke_at = span->end;
}

static void take_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_request_finder *finder = arg;
	struct wr_syscall_use *use = wr_vec_at(&finder->uses, syscall->resumes);
	struct wr_request turn;

	if (wr_unlikely(!use->is_known)) {
		const char *name =
			wr_timeline_text(finder->history->scope->timeline, syscall->resumes);

		*use = (struct wr_syscall_use){ true, wr_equal(name, "io_uring_enter"),
						wr_descriptor_syscall_of(name).action };
	}
	if (syscall->classes & WR_SYSCALL_POLLS) {
		wr_speaker_of(finder, syscall->thread->id)->listened_at = syscall->start;
		if (wr_loops_poll(&finder->loops, syscall, use->action, &turn))
			add_turn(finder, &turn);
	} else if (use->action == WR_ACTION_CLOSE && syscall->has_args) {
		wr_loops_close(&finder->loops, syscall);
	} else if (use->runs_ring &&
		   wr_scope_shows_thread(finder->history->scope, syscall->thread, syscall->comm)) {
		finder->ring_user = syscall->comm;
	}
	if (wr_unlikely(!finder->room))
		thin(finder);
}

void wr_request_finder_attach(struct wr_request_finder *finder, struct wr_history *history)
{
	finder->history = history;
	finder->tallies.scope = finder->loops.scope = history->scope;
	finder->room = LEAST_ROOM;
	history->targets.observer = wr_lines_observer(finder);
	wr_timeline_add_sink(history->scope->timeline, (struct wr_sink){ finder, .span = take_span,
									 .syscall = take_syscall });
}

static int by_thread_and_end(const void *left, const void *right)
{
	const struct wr_request *a = left, *b = right;

	return a->thread != b->thread ? wr_compare(a->thread, b->thread)
				      : wr_compare(a->end, b->end);
}

void wr_request_finder_close(struct wr_request_finder *finder)
{
	struct wr_request turn;

	finder->history->targets.observer.arg = NULL;
	wr_lines_close(finder);
	for (uint32_t thread = 1; thread < finder->speakers.count; thread++)
		if (wr_loops_open_turn(&finder->loops, thread, &turn) && turn.end > turn.start)
			add_turn(finder, &turn);
	wr_vec_keep(sent, &finder->sent, !wr_map_get(&finder->revoked, sent->source));
	wr_vec_sort(&finder->sent, by_thread_and_end);
}

void wr_request_finder_free(struct wr_request_finder *finder)
{
	wr_tallies_free(&finder->tallies);
	wr_loops_free(&finder->loops);
	wr_vec_free(&finder->sent);
	wr_vec_free(&finder->unpaired);
	wr_map_free(&finder->revoked);
	wr_map_free(&finder->talkers);
	wr_vec_each(line, &finder->lines)
		wr_vec_free(&line->held);
	wr_vec_free(&finder->lines);
	wr_vec_free(&finder->speakers);
	wr_vec_free(&finder->uses);
	*finder = (struct wr_request_finder){ 0 };
}
