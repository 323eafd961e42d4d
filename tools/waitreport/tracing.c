/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracing.h"

#include "analysis/why/why.h"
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

static struct wr_error *begin(struct app *app, void *arg)
{
	struct tracing *tracing = arg;

	// The events would run into the progress line.
	app->progress.enabled &= !app->output.is_terminal;
	wr_slices_attach(&tracing->slices, &app->scope);
	return app->scope.contents->syscalls ? NULL : app_need_waits(app);
}

static struct wr_error *end(struct app *app, void *arg)
{
	struct tracing *tracing = arg;
	const bool has_waits = wr_has_waits(app->scope.contents);

	wr_slices_collect(&tracing->slices);
	trace_end_recording(&tracing->trace);
	if (!has_waits)
		wr_note(&app->diag,
			"there are no scheduler events, so the trace has syscalls alone");
	return has_waits ? app_check_waits(app) : NULL;
}

struct wr_error *run_trace(struct app *app)
{
	struct tracing tracing = { { take_span, take_syscall, &tracing.trace } };

	trace_begin(&tracing.trace, app->output.file, &app->names);

	struct wr_error *error = app_read(app, (struct pass){ &tracing, begin, end });

	if (!error)
		trace_end(&tracing.trace);
	app_note_idle(app, tracing.slices.idle_left_out);
	if (tracing.slices.timeless)
		wr_warn(&app->diag,
			"%s of waits is not in the trace, as --off-cpu keeps sums without their "
			"times; the other formats have it",
			duration_text(&app->text, tracing.slices.timeless).text);
	trace_free(&tracing.trace);
	wr_slices_free(&tracing.slices);
	return error;
}

struct path_tracing {
	struct pass view;
	struct trace trace;
	/** All zeroes before a recording's first part. */
	struct wr_wait last;
};

static void take_part(void *arg, const struct wr_path_part_key *key, struct wr_interval when)
{
	struct path_tracing *tracing = arg;
	const struct wr_wait part = wr_path_part_span(key, when);
	const struct wr_wait *last = &tracing->last;

	trace_span(&tracing->trace, &part);
	if (last->end && last->end == part.start && last->who.tid != part.who.tid)
		trace_handover(&tracing->trace, part.start, last->who, part.who);
	tracing->last = part;
}

static struct wr_error *begin_path(struct app *app, void *arg)
{
	struct path_tracing *tracing = arg;

	tracing->last = (struct wr_wait){ 0 };
	return tracing->view.begin(app, tracing->view.arg);
}

static struct wr_error *end_path(struct app *app, void *arg)
{
	struct path_tracing *tracing = arg;
	struct wr_error *error = tracing->view.end(app, tracing->view.arg);

	trace_end_recording(&tracing->trace);
	return error;
}

struct wr_error *run_path_trace(struct app *app, struct pass view)
{
	struct path_tracing tracing = { view };
	struct wr_why *why = view.arg;

	trace_begin(&tracing.trace, app->output.file, &app->names);
	why->take = take_part;
	why->arg = &tracing;

	struct wr_error *error = app_read(app, (struct pass){ &tracing, begin_path, end_path });

	if (!error)
		trace_end(&tracing.trace);
	trace_free(&tracing.trace);
	return error;
}
