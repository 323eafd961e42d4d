/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/legs.h"

#include "linux/syscall_classes.h"

enum {
	/** Beyond this many, the rest of a thread's time is one leg. */
	MOST_LEGS = 256,
	MOST_DEPTH = 8,
};

struct leg {
	struct wr_step step;
	/** All its time goes to the wait that is the step's span. */
	bool is_one_wait;
};

/** Some of a thread's time that has yet to be cut into legs. */
struct errand {
	uint32_t thread, route, depth;
	struct wr_interval when;
};

struct tracer {
	struct wr_walk *walk;
	const struct wr_history *history;
	const wr_request_list *sent;
	WR_VEC(struct errand) errands;
	WR_VEC(struct leg) legs;
};

static const struct wr_thread_history *kept_of(const struct tracer *tracer, uint32_t thread)
{
	return &tracer->history->threads.data[thread];
}

static void add_leg(struct tracer *tracer, struct wr_step step, bool is_one_wait)
{
	if (step.start < step.end)
		wr_vec_push(&tracer->legs, (struct leg){ step, is_one_wait });
}

/** The errand's own thread has the time from `start` to the errand's end. */
static void add_own_leg(struct tracer *tracer, const struct errand *errand, uint64_t start)
{
	add_leg(tracer,
		(struct wr_step){ start, errand->when.end, errand->thread, .route = errand->route },
		false);
}

static void add_errand(struct tracer *tracer, struct errand errand)
{
	if (errand.when.start < errand.when.end)
		wr_vec_push(&tracer->errands, errand);
}

static bool is_poll(const struct tracer *tracer, const struct wr_span_kind *kind)
{
	return !wr_history_waits_for_holder(tracer->history, kind) &&
	       wr_syscall_is_in(
		       wr_timeline_text(tracer->history->scope->timeline, kind->syscall_name),
		       WR_SYSCALL_POLLS);
}

/** The index of a thread's last sleep, or poll, that ends within a time; or SIZE_MAX. */
static size_t last_sleep(const struct tracer *tracer, uint32_t thread, struct wr_interval when,
			 bool only_polls)
{
	const struct wr_thread_history *kept = kept_of(tracer, thread);

	for (size_t span = wr_thread_history_span_at(kept, when.end);
	     span-- && kept->spans.data[span].end > when.start;) {
		const struct wr_span_kind *kind = wr_history_kind_of(tracer->history, kept, span);

		if (wr_is_asleep(kind->state) && (!only_polls || is_poll(tracer, kind)))
			return span;
	}
	return SIZE_MAX;
}

/** Cut up a request that was sent, which lies within `outer`. */
static void trace_sent(struct tracer *tracer, const struct wr_request *request,
		       const struct errand *outer)
{
	const struct wr_thread_history *kept = kept_of(tracer, request->thread);
	const struct errand reader = {
		request->thread, outer->route, outer->depth + 1, { request->start, request->end }
	};
	const bool is_followed =
		request->answerer && kept_of(tracer, request->answerer)->spans.count;
	const uint64_t came = wr_min(
		wr_max(is_followed ? request->answered_at : request->silent_until, request->start),
		request->end);
	const size_t sleep = last_sleep(tracer, request->thread, reader.when, false);
	const struct wr_step wait = { request->start,
				      came,
				      request->thread,
				      sleep != SIZE_MAX
					      ? sleep
					      : wr_min(wr_thread_history_span_at(kept, came),
						       kept->spans.count - 1),
				      .route = outer->route,
				      .peer = request->peer };

	if (!kept->spans.count)
		return;
	add_own_leg(tracer, &reader, came);
	if (is_followed)
		add_errand(tracer, (struct errand){ request->answerer,
						    wr_walk_hop(tracer->walk, wait),
						    reader.depth,
						    { wait.start, wait.end } });
	else
		add_leg(tracer, wait, true);
}

/** Of the requests sent within an errand, the longest whose answer its thread read after `since`.
 */
static const struct wr_request *longest_sent(const struct tracer *tracer,
					     const struct errand *errand, uint64_t since)
{
	const wr_request_list *all = tracer->sent;
	const struct wr_request *longest = NULL;

	for (size_t i = wr_vec_first(sent, all,
				     sent->thread > errand->thread ||
					     (sent->thread == errand->thread && sent->end > since));
	     i < all->count && all->data[i].thread == errand->thread &&
	     all->data[i].end <= errand->when.end;
	     i++)
		if (all->data[i].start >= errand->when.start &&
		    (!longest || wr_request_length(&all->data[i]) > wr_request_length(longest)))
			longest = &all->data[i];
	return longest;
}

/** The start of the first poll of an errand, whose last one is known. */
static uint64_t start_of_polls(const struct tracer *tracer, const struct errand *errand,
			       size_t last)
{
	const struct wr_thread_history *kept = kept_of(tracer, errand->thread);
	size_t span = wr_thread_history_span_at(kept, errand->when.start);

	while (span < last &&
	       !(wr_is_asleep(wr_history_kind_of(tracer->history, kept, span)->state) &&
		 is_poll(tracer, wr_history_kind_of(tracer->history, kept, span))))
		span++;
	return wr_max(wr_thread_history_start_of(kept, span), errand->when.start);
}

/** What ended a loop's last poll let the request go on: a worker, or a timer. False if neither did.
 */
static bool trace_last_poll(struct tracer *tracer, const struct errand *errand, size_t poll)
{
	const struct wr_thread_history *kept = kept_of(tracer, errand->thread);
	const struct wr_span_kind *kind = wr_history_kind_of(tracer->history, kept, poll);
	const struct wr_step wait = { start_of_polls(tracer, errand, poll),
				      kept->spans.data[poll].end, errand->thread, poll,
				      .route = errand->route };
	const uint32_t worker = kind->waker_thread;

	if (kind->waker_kind == WR_WAKER_TIMER)
		add_leg(tracer, wait, true);
	else if (worker && kept_of(tracer, worker)->spans.count &&
		 wr_history_thread(tracer->history, worker)->process ==
			 wr_history_thread(tracer->history, errand->thread)->process)
		add_errand(tracer, (struct errand){ worker,
						    wr_walk_hop(tracer->walk, wait),
						    errand->depth + 1,
						    { wait.start, wait.end } });
	else
		return false;
	add_own_leg(tracer, errand, wait.end);
	add_leg(tracer,
		(struct wr_step){ errand->when.start, wait.start, errand->thread,
				  .route = errand->route },
		false);
	return true;
}

static void trace(struct tracer *tracer, struct errand errand)
{
	const struct wr_thread *thread = wr_history_thread(tracer->history, errand.thread);
	const uint64_t born = wr_min(kept_of(tracer, errand.thread)->start, errand.when.end);

	if (errand.depth >= MOST_DEPTH || tracer->legs.count >= MOST_LEGS) {
		add_own_leg(tracer, &errand, errand.when.start);
		return;
	}
	// Before a thread was started for the request, its parent had it.
	if (born > errand.when.start && thread->forked && thread->parent) {
		add_errand(tracer, (struct errand){ thread->parent->id,
						    errand.route,
						    errand.depth + 1,
						    { errand.when.start, born } });
		errand.when.start = born;
	}

	const size_t poll = last_sleep(tracer, errand.thread, errand.when, true);
	const struct wr_request *sent = longest_sent(
		tracer, &errand,
		poll == SIZE_MAX ? errand.when.start
				 : kept_of(tracer, errand.thread)->spans.data[poll].end);

	if (sent && wr_request_length(sent)) {
		add_own_leg(tracer, &errand, sent->end);
		trace_sent(tracer, sent, &errand);
		add_errand(tracer, (struct errand){ sent->first_thread,
						    errand.route,
						    errand.depth,
						    { errand.when.start, sent->start } });
	} else if (poll == SIZE_MAX || !trace_last_poll(tracer, &errand, poll)) {
		add_own_leg(tracer, &errand, errand.when.start);
	}
}

static int earlier_first(const void *left, const void *right)
{
	const struct leg *a = left, *b = right;

	return wr_compare(a->step.start, b->step.start);
}

void wr_walk_request(struct wr_walk *walk, const struct wr_request *request,
		     const wr_request_list *sent)
{
	struct tracer tracer = { walk, walk->idleness->history, sent };
	const struct errand whole = { request->thread, .when = { request->start, request->end } };

	if (request->kind == WR_SENT)
		trace_sent(&tracer, request, &whole);
	else if (request->kind == WR_SERVED)
		add_errand(&tracer, whole);
	else
		add_own_leg(&tracer, &whole, request->start);
	while (tracer.errands.count)
		trace(&tracer, tracer.errands.data[--tracer.errands.count]);
	wr_vec_sort(&tracer.legs, earlier_first);
	wr_vec_each(leg, &tracer.legs) {
		if (leg->is_one_wait)
			wr_walk_as_wait(walk, leg->step);
		else
			wr_walk_leg(walk, leg->step.thread,
				    (struct wr_interval){ leg->step.start, leg->step.end },
				    leg->step.route);
	}
	wr_vec_free(&tracer.errands);
	wr_vec_free(&tracer.legs);
}
