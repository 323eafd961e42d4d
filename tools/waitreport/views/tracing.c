/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/tracing.h"

#include "analysis/view/notes.h"
#include "analysis/views.h"
#include "analysis/why/view.h"
#include "formats/trace.h"

struct tracing {
	struct wr_slices slices;
	struct trace trace;
};

static void take_span(void *trace, const struct wr_wait *span, bool has_arrow)
{
	trace_span(trace, span);
	if (has_arrow)
		trace_wakeup(trace, span->end, &span->waker, span->who);
}

static void take_syscall(void *trace, const struct wr_syscall_slice *syscall)
{
	trace_call(trace, syscall);
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	wr_slices_attach(&((struct tracing *)state)->slices, &reading->scope);
	return reading->scope.contents->syscalls ? NULL : wr_need_waits(reading, WR_NEED_WAITS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct tracing *tracing = state;

	wr_slices_collect(&tracing->slices);
	trace_end_recording(&tracing->trace);
	if (wr_scope_has_waits(&reading->scope))
		return wr_check_waits(reading);
	wr_note(&reading->diag, "there are no scheduler events, so the trace has syscalls alone");
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct tracing *tracing = state;

	trace_end(&tracing->trace);
	wr_note_idle(reading, tracing->slices.idle_left_out);
	if (tracing->slices.timeless)
		wr_warn(&reading->diag,
			"%s of waits is not in the trace, as --off-cpu keeps sums without their "
			"times; the other formats have it",
			wr_note_duration(reading, tracing->slices.timeless).text);
}

struct wr_error *write_trace(struct app *app)
{
	static const struct wr_view view = { .attach = attach,
					     .collect = collect,
					     .finish = finish };
	struct tracing tracing = { { take_span, take_syscall, &tracing.trace } };

	trace_begin(&tracing.trace, app->output.file, &app->reading->names);
	app_will_stream(app);

	struct wr_error *error = wr_query_run_own(app->query, &view, &tracing);

	trace_free(&tracing.trace);
	wr_slices_free(&tracing.slices);
	return error;
}

struct path_tracing {
	struct wr_why_result *result;
	struct trace trace;
	/** All zeroes before a recording's first part. */
	struct wr_wait last;
};

static void take_part(void *arg, const struct wr_stretch *stretch)
{
	struct path_tracing *tracing = arg;
	const struct wr_wait part = wr_path_part_span(&stretch->key, stretch->when);
	const struct wr_wait *last = &tracing->last;

	trace_span(&tracing->trace, &part);
	if (last->end && last->end == part.start && last->who.tid != part.who.tid)
		trace_handover(&tracing->trace, part.start, last->who, part.who);
	tracing->last = part;
}

static struct wr_error *attach_path(void *state, struct wr_reading *reading)
{
	struct path_tracing *tracing = state;

	tracing->last = (struct wr_wait){ 0 };
	return wr_why_view.attach(tracing->result, reading);
}

static struct wr_error *collect_path(void *state, struct wr_reading *reading)
{
	struct path_tracing *tracing = state;
	struct wr_error *error = wr_why_view.collect(tracing->result, reading);

	trace_end_recording(&tracing->trace);
	return error;
}

static void finish_path(void *state, struct wr_reading *reading)
{
	trace_end(&((struct path_tracing *)state)->trace);
}

struct wr_error *write_path_trace(struct app *app)
{
	static const struct wr_view view = { .attach = attach_path,
					     .collect = collect_path,
					     .finish = finish_path };
	struct path_tracing tracing = { wr_view_start(&wr_why_view, app->reading->settings) };

	trace_begin(&tracing.trace, app->output.file, &app->reading->names);
	tracing.result->why.take = take_part;
	tracing.result->why.arg = &tracing;

	struct wr_error *error = wr_query_run_own(app->query, &view, &tracing);

	trace_free(&tracing.trace);
	wr_view_free(&wr_why_view, tracing.result);
	return error;
}
