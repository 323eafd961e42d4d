/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/spans.h"

#include "base/map.h"
#include "support/suite.h"

static const char *chain_text(struct wr_recording *recording, uint32_t chain)
{
	char *joined = wr_strdup("");
	const char *function;

	for (size_t i = 0; (function = wr_chain_function(recording, chain, i)); i++)
		wr_append(&joined, "%s%s", i ? ";" : "", function);
	return keep(joined);
}

static int collect(struct wr_recording *recording, const struct wr_span *span, void *arg)
{
	struct spans *spans = arg;

	*wr_vec_add(&spans->all) = (struct span){
		.start = wr_span_start_ns(span),
		.end = wr_span_start_ns(span) + wr_span_duration_ns(span),
		.pid = wr_span_pid(span),
		.tid = wr_span_tid(span),
		.state = wr_span_state(span),
		.bound = wr_span_bound(span),
		.ended_by = wr_span_ended_by(span),
		.comm = text("%s", wr_span_comm(recording, span)),
		.chain = chain_text(recording, wr_span_chain(span)),
	};
	return 0;
}

void assert_in_order(const struct spans *spans)
{
	struct wr_map latest = { 0 };

	for (uint32_t i = 0; i < spans->all.count; i++) {
		const struct span *span = &spans->all.data[i];
		const uint32_t before = wr_map_get(&latest, (uint32_t)span->tid);

		if (span->end < span->start ||
		    (before && spans->all.data[before - 1].end > span->start))
			fail_at(__FILE__, __LINE__, "thread %d: \"%s\" is out of place in: %s",
				span->tid, describe_span(span), life_of(*spans, span->tid));
		wr_map_set(&latest, (uint32_t)span->tid, i + 1);
	}
	wr_map_free(&latest);
}

struct spans read_spans(const char *const *paths, size_t count, const struct wr_options *options)
{
	struct wr_recording *recording;
	struct spans spans = { .warnings = "" };
	const char *warning;

	assert_ok(wr_recording_open(paths, count, options, &recording));
	assert_ok(wr_recording_read(recording, collect, &spans));
	for (size_t i = 0; (warning = wr_recording_warning(recording, i)); i++)
		spans.warnings = text("%s%s\n", spans.warnings, warning);
	wr_recording_close(recording);
	keep(spans.all.data);
	assert_in_order(&spans);
	return spans;
}

static double milliseconds(uint64_t time)
{
	return (double)(int64_t)(time - ORIGIN) / 1e6;
}

const char *describe_span(const struct span *span)
{
	const char *times = text("%s %.12g..%.12g", wr_state_name(span->state),
				 milliseconds(span->start), milliseconds(span->end));

	if (!is_wait(span->state))
		return times;
	if (span->bound == WR_BOUND_EXACT)
		return text("%s %s", times, wr_ending_name(span->ended_by));
	return text("%s %s %s", times, wr_bound_name(span->bound), wr_ending_name(span->ended_by));
}

static const char *describe_thread(struct spans spans, int32_t tid, bool only_waits)
{
	WR_VEC(struct span) shown = { 0 };
	char *joined = wr_strdup("");

	wr_vec_each(span, &spans.all) {
		struct span *last = shown.count ? wr_vec_last(&shown) : NULL;
		const bool wait = is_wait(span->state);

		if (span->tid != tid || (only_waits && !wait))
			continue;
		if (!wait && last && last->state == span->state && last->end == span->start)
			last->end = span->end;
		else
			wr_vec_push(&shown, *span);
	}
	wr_vec_each(span, &shown)
		wr_append(&joined, "%s%s", *joined ? ", " : "", describe_span(span));
	wr_vec_free(&shown);
	return keep(joined);
}

const char *life_of(struct spans spans, int32_t tid)
{
	return describe_thread(spans, tid, false);
}

const char *waits_of(struct spans spans, int32_t tid)
{
	return describe_thread(spans, tid, true);
}

const struct span *nth_wait(struct spans spans, int32_t tid, size_t index)
{
	size_t seen = 0;

	wr_vec_each(span, &spans.all)
		if (span->tid == tid && is_wait(span->state) && seen++ == index)
			return span;
	fail_at(__FILE__, __LINE__, "thread %d has no wait %zu: %s", tid, index,
		life_of(spans, tid));
}
