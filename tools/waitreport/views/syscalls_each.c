/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* syscalls --each and --slowest: single calls. */
#include <inttypes.h>

#include "analysis/syscalls/single.h"
#include "formats/safe.h"
#include "views/syscalls.h"
#include "views/views.h"

struct place {
	bool known;
	/** Texts: the calling function, and its "file:line". */
	uint32_t function, source;
};

struct listing {
	struct app *app;
	struct wr_single_syscalls calls;
	struct table table;
	bool has_header;
	wr_line line;
	/** By named chain. */
	WR_VEC(struct place) places;
	struct wr_pool threads;
	WR_VEC(const char *) names;
};

static struct place place_of(struct listing *listing, uint32_t named_chain)
{
	struct wr_name_table *names = &listing->app->names;
	struct place *place = wr_vec_at(&listing->places, named_chain);
	const struct wr_named_frame *frame =
		place->known ? NULL : wr_name_table_caller(names, named_chain);

	place->known = true;
	if (frame)
		place->function = frame->function;
	if (frame && frame->source) {
		WR_AUTO_FREE char *source = wr_format(
			"%s:%" PRIu32, wr_name_table_text(names, frame->source), frame->line);

		place->source = wr_name_table_add_text(names, source);
	}
	return *place;
}

static struct wr_syscall_sums sums_of(const struct wr_single_syscall *syscall)
{
	return (struct wr_syscall_sums){
		.stats.total = syscall->time.end - syscall->time.start,
		.waited = syscall->time.waited,
		.queued = syscall->time.queued,
		.bounds = wr_bounds_of(syscall->bound),
		.wait_bounds = syscall->time.wait_bounds,
		.has_wait = syscall->time.has_wait,
		.lacks_run = !syscall->time.has_run,
	};
}

static const char *const columns[] = {
	"start_ns", "duration_ns",     WHO_COLUMNS, "syscall", "arguments", "result", "error",
	"resumed",  CALL_WAIT_COLUMNS, "caller",    "source",  "callchain", NULL,
};

static void write_row(void *arg, const struct wr_single_syscall *syscall)
{
	struct listing *listing = arg;
	struct table *table = &listing->table;
	const struct wr_syscall_sums sums = sums_of(syscall);
	const struct place place = place_of(listing, syscall->named_chain);

	table_number(table, syscall->time.start);
	table_number(table, sums.stats.total);
	table_who(table, syscall->who);
	table_text(table, syscall->syscall_name);
	table_string(table, syscall->has_args
				    ? wr_arguments_text(&syscall->arguments, &listing->line)
				    : NULL);
	if (syscall->outcome == WR_NO_RESULT)
		table_nothing(table);
	else
		table_signed(table, syscall->result);
	table_text(table, syscall->error);
	table_bool(table, syscall->resumed);
	table_call_waits(table, &sums);
	table_text(table, place.function);
	table_text(table, place.source);
	table_chain(table, syscall->named_chain);
}

static void print_result(const struct text *text, const struct wr_single_syscall *syscall)
{
	const char *error = wr_name_table_text(text->names, syscall->error);

	if (syscall->outcome == WR_FAILED)
		text_styled(text, STYLE_HOT, "-1 %s", error);
	else if (syscall->outcome != WR_SUCCEEDED)
		text_printf(text, "?%s%s", *error ? " " : "", error);
	else if ((uint64_t)syscall->result > UINT16_MAX &&
		 wr_returns_address(wr_name_table_text(text->names, syscall->syscall_name)))
		text_printf(text, "%#" PRIx64,
			    syscall->arguments.narrow ? (uint32_t)syscall->result
						      : (uint64_t)syscall->result);
	else
		text_printf(text, "%" PRId64, syscall->result);
}

static const char *name_of(struct listing *listing, struct wr_who who)
{
	const char **name =
		wr_vec_at(&listing->names, wr_intern(&listing->threads, &who, sizeof(who)));

	if (!*name)
		*name = who_text(&listing->app->names, who);
	return *name;
}

static void write_line(void *arg, const struct wr_single_syscall *syscall)
{
	struct listing *listing = arg;
	const struct text *text = &listing->app->text;
	const int width = text->exact_times ? 17 : 10;
	const struct wr_syscall_sums sums = sums_of(syscall);
	const struct place place = place_of(listing, syscall->named_chain);

	if (!listing->has_header) {
		text_styled(text, STYLE_STRONG, "%17s %*s %*s  %-24s %s", "START", width, "TIME",
			    width, "WAITING", "THREAD", "CALL");
		text_newline(text);
		listing->has_header = true;
	}
	text_padded(text, timestamp_text(syscall->time.start).text, 17);
	text_padded(text, bounded_text(text, sums.stats.total, sums.bounds).text, 1 + width);
	text_padded(text, call_wait_text(text, &sums).text, 1 + width);
	put_safe(text->file, "  ");
	text_padded(text, name_of(listing, syscall->who), -24);
	put_safe(text->file, " ");
	put_safe(text->file, wr_name_table_text(text->names, syscall->syscall_name));
	put_safe(text->file, "(");
	put_safe(text->file, syscall->has_args
				     ? wr_arguments_text(&syscall->arguments, &listing->line)
				     : "...");
	put_safe(text->file, syscall->resumed ? ") resumed = " : ") = ");
	print_result(text, syscall);
	if (place.function)
		text_styled(text, STYLE_FAINT, "  in %s",
			    wr_name_table_text(text->names, place.function));
	if (place.source)
		text_styled(text, STYLE_FAINT, " (%s)",
			    wr_basename(wr_name_table_text(text->names, place.source)));
	text_newline(text);
}

static struct wr_error *begin(struct app *app, void *arg)
{
	struct listing *listing = arg;

	// The rows would run into the progress line.
	app->progress.enabled &= !app->output.is_terminal || listing->calls.slowest;
	wr_single_syscalls_attach(&listing->calls, &app->scope);
	return need_syscalls(app, syscalls_view.needs);
}

static struct wr_error *end(struct app *app, void *arg)
{
	struct wr_single_syscalls *calls = &((struct listing *)arg)->calls;

	wr_single_syscalls_collect(calls);
	note_syscall_limits(app, syscalls_view.needs);
	if (!calls->slowest && calls->with_chains < calls->count / 2)
		wr_note(&app->diag,
			"only calls that waited can have a caller here; for all, record "
			"raw_syscalls:sys_enter with --call-graph and without /call-graph=no/");
	return NULL;
}

struct wr_error *run_each_call(struct app *app)
{
	struct options *options = &app->options;
	const bool is_text = options->format == FORMAT_TEXT;
	struct listing listing = {
		app, { options->slowest, is_text ? write_line : write_row, &listing }
	};

	app->names.plain_labels = !options->symbols.lines;
	options->symbols.lines = true;
	table_begin(&listing.table, app->output.file, options->format, &app->names, columns);

	struct wr_error *error = app_read(app, (struct pass){ &listing, begin, end });

	note_unseen_calls(app, &listing.calls.waits);
	if (!error) {
		wr_single_syscalls_finish(&listing.calls);
		if (!is_text)
			table_end(&listing.table);
		else if (!listing.has_header)
			text_line(&app->text, "No syscalls to show.");
	}
	table_free(&listing.table);
	wr_single_syscalls_free(&listing.calls);
	wr_vec_free(&listing.line);
	wr_vec_free(&listing.places);
	wr_vec_free(&listing.names);
	wr_pool_free(&listing.threads);
	return error;
}
