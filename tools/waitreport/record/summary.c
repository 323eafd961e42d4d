/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/summary.h"

#include <inttypes.h>
#include <unistd.h>

#include "analysis/report/report.h"
#include "base/words.h"
#include "cli/app.h"
#include "formats/heading.h"

enum {
	TOP_WAITS = 5,
	TOP_CALLERS = 3,
	MOST_SUGGESTIONS = 3,
};

/** The report's rows that would make the same line, however their waits ended. */
struct place {
	/** Its largest row. */
	const struct wr_report_key *key;
	uint64_t total, count, by_state[WR_STATE_COUNT];
	/** The one with the most time. */
	enum wr_state state;
	wr_bounds bounds;
};

struct closing {
	const struct setup *setup;
	struct app app;
	struct wr_report report;
	WR_VEC(struct place) places;
	struct wr_contents contents;
	bool system_wide;
	uint64_t size;
	/** What the suggested views must be given: the file and the processes. */
	char *arguments;
	size_t suggestions;
};

static struct wr_error *attach(void *arg, struct wr_reading *reading)
{
	struct closing *closing = arg;

	if (!closing->setup->request->quiet)
		wr_report_attach(&closing->report, &reading->scope);
	return NULL;
}

static struct wr_error *collect(void *arg, struct wr_reading *reading)
{
	struct closing *closing = arg;

	if (!closing->setup->request->quiet)
		wr_report_collect(&closing->report);
	closing->contents = *reading->scope.contents;
	closing->system_wide = reading->scope.facts->system_wide;
	closing->size = reading->scope.description->totals.size;
	return NULL;
}

static int largest_first(const void *a, const void *b)
{
	return wr_compare(((const struct place *)b)->total, ((const struct place *)a)->total);
}

/** On a whole machine, the longest sleeps are those of what has nothing to do. */
static bool leaves_out_sleep(const struct closing *closing)
{
	const struct request *request = closing->setup->request;

	return !request->command && !request->pids.count;
}

static bool is_left_out(const struct closing *closing, enum wr_state state)
{
	return leaves_out_sleep(closing) &&
	       (state == WR_STATE_SLEEP || state == WR_STATE_WAITING || state == WR_STATE_IDLE);
}

/** Such as " in read: take <- serve". */
static void print_where(const struct text *text, const struct wr_report_key *key)
{
	const char *syscall_name = wr_name_table_text(text->names, key->syscall_name);

	// A word in brackets says what else than a syscall it was.
	if (*syscall_name && (*syscall_name != '[' || key->state != WR_STATE_PREEMPTED))
		text_printf(text, " %s%s", *syscall_name == '[' ? "" : "in ", syscall_name);
	text_printf(text, "%s", key->named_chain ? ": " : "");
	text_callers(text, key->named_chain, TOP_CALLERS);
}

/** Rows whose lines would read the same get the same number. */
static uint32_t line_number(struct wr_pool *lines, struct wr_name_table *names,
			    const struct wr_report_key *key)
{
	WR_AUTO_FREE char *line = NULL;
	size_t size;
	const struct text text = { open_memstream(&line, &size), names };

	if (!text.file)
		wr_out_of_memory();
	fprintf(text.file, "%" PRIu32, key->who.comm);
	print_where(&text, key);
	if (fclose(text.file))
		wr_out_of_memory();
	return wr_intern(lines, line, size);
}

static void gather_places(struct closing *closing)
{
	struct wr_pool lines = { 0 };

	wr_report_sort(&closing->report);
	wr_vec_each(row, &closing->report.rows) {
		if (is_left_out(closing, row->key.state))
			continue;

		struct place *place =
			wr_vec_at(&closing->places,
				  line_number(&lines, &closing->app.reading->names, &row->key) - 1);

		place->key = place->key ? place->key : &row->key;
		place->total += row->stats.total;
		place->by_state[row->key.state] += row->stats.total;
		if (place->by_state[row->key.state] >= place->by_state[place->state])
			place->state = row->key.state;
		place->bounds |= wr_bounds_of(row->key.bound);
		// A run-queue span counts as one with the wait that it follows, if that is shown.
		if (row->key.state != WR_STATE_RUNQUEUE || !row->key.named_chain ||
		    leaves_out_sleep(closing))
			place->count += row->stats.count;
	}
	wr_pool_free(&lines);
	wr_vec_sort(&closing->places, largest_first);
}

static void print_places(struct closing *closing)
{
	const struct text *text = &closing->app.text;

	if (closing->places.count && leaves_out_sleep(closing))
		text_line(text, "Apart from sleep:");
	for (size_t i = 0; i < closing->places.count && i < TOP_WAITS; i++) {
		const struct place *place = &closing->places.data[i];

		// What is lost in the rounding of the first is not worth a line.
		if (place->total < closing->places.data[0].total / 500)
			break;
		text_padded(text, bounded_text(text, place->total, place->bounds).text, 10);
		text_padded(text, wr_count_text(wr_max(place->count, 1), "wait").text, 13);
		text_printf(text, "  %s  ", wr_name_table_text(text->names, place->key->who.comm));
		text_state(text, place->state, 0);
		print_where(text, place->key);
		text_newline(text);
	}
}

static void suggest(struct closing *closing, const char *view, const char *arguments,
		    const char *reason)
{
	WR_AUTO_FREE char *line = wr_format("waitreport %s%s", view, arguments);

	if (closing->suggestions++ >= MOST_SUGGESTIONS)
		return;
	text_printf(&closing->app.text, "%-6s", closing->suggestions == 1 ? "Next:" : "");
	text_padded(&closing->app.text, line, -(int)(28 + strlen(closing->arguments)));
	text_line(&closing->app.text, "  # %s", reason);
}

/** The time of the waits in some syscalls, which stand between spaces. */
static uint64_t time_in(const struct closing *closing, const char *syscalls)
{
	uint64_t total = 0;

	wr_vec_each(place, &closing->places) {
		WR_AUTO_FREE char *word =
			wr_format(" %s ", wr_name_table_text(&closing->app.reading->names,
							     place->key->syscall_name));

		total += strstr(syscalls, word) ? place->total : 0;
	}
	return total;
}

/** A view is worth a look if what it explains is a tenth of all the time. */
static void suggest_views(struct closing *closing)
{
	const struct wr_summary *summary = &closing->app.reading->summary;
	const struct wr_contents *contents = &closing->contents;
	const char *arguments = closing->arguments;
	uint64_t all = 0;

	for (int state = 0; state < WR_STATE_COUNT; state++)
		all += is_left_out(closing, (enum wr_state)state) ? 0
								  : summary->states[state].total;

	const uint64_t much = all / 10;
	const uint64_t runnable = summary->states[WR_STATE_RUNQUEUE].total +
				  summary->states[WR_STATE_PREEMPTED].total;
	const uint64_t in_files =
		time_in(closing,
			" read write pread64 pwrite64 readv writev recvfrom recvmsg sendto sendmsg "
			"accept accept4 connect poll ppoll select pselect6 epoll_wait epoll_pwait "
			"epoll_pwait2 fsync fdatasync flock fcntl sendfile splice ");

	if (runnable > much && contents->interrupts)
		suggest(closing, "cpu", arguments, "what took the CPU");
	else if (runnable > much)
		suggest(closing, "record --cpu ...", "",
			"then the cpu view shows what took the CPU");
	if (summary->states[WR_STATE_RUNNING].total > all / 2 && contents->cpu_samples)
		suggest(closing, "report --wall", arguments, "running and waiting in one graph");
	else if (summary->states[WR_STATE_RUNNING].total > all / 2)
		suggest(closing, "record --wall ...", "", "it mostly runs; this samples where");
	if (time_in(closing, " futex ") > much && contents->switch_chains)
		suggest(closing, "locks", arguments, "which locks, and who held them");
	if (in_files > much && contents->syscalls)
		suggest(closing, "files", arguments, "which files and sockets");
	if (summary->threads > 1 && contents->wakeups && closing->setup->request->command)
		suggest(closing, "why", arguments, "the waits that made it take this long");
	if (contents->switch_chains)
		suggest(closing, "report", arguments, "every wait by call chain");
	else
		suggest(closing, "threads", arguments, "each thread's time by state");
}

static void print(struct closing *closing, const char *path)
{
	const struct text *text = &closing->app.text;
	const bool is_small = closing->size < 1000000;

	text_line(text, "Wrote %s (%.*f %s)", path, !is_small,
		  (double)closing->size / (is_small ? 1e3 : 1e6), is_small ? "kB" : "MB");
	print_heading(text, closing->app.reading);
	gather_places(closing);
	print_places(closing);
	if (closing->places.count)
		text_newline(text);
	suggest_views(closing);
}

static void advise_on_losses(struct closing *closing)
{
	const struct setup *setup = closing->setup;

	wr_warn(&closing->app.diag, "to lose no events, try -z%s to write less, or %s",
		setup->wish.light ? "" : " or --light",
		setup->buffers_limited ? "sudo, which allows larger buffers" : "a larger -m");
}

static void name_arguments(struct closing *closing, const char *path)
{
	const struct request *request = closing->setup->request;
	WR_AUTO_FREE char *file = wr_format("%s%s", *path == '-' ? "./" : "", path);
	WR_AUTO_FREE char *quoted = wr_shell_words((const char *const *)&file, 1);
	WR_AUTO_FREE char *pids = request_pid_list(request);

	closing->arguments = wr_strdup("");
	if (*pids && closing->system_wide)
		wr_append(&closing->arguments, " --pid %s", pids);
	if (!wr_equal(path, "perf.data"))
		wr_append(&closing->arguments, " %s", quoted);
}

struct wr_error *summarize(const struct setup *setup, const char *path)
{
	const struct request *request = setup->request;
	struct closing closing = { setup, .report.grouping = WR_BY_NAME };
	struct app *app = &closing.app;
	struct wr_error *error = app_init(app);

	if (error || (error = wr_query_add_path(app->query, path))) {
		app_free(app);
		return error;
	}

	struct wr_filter *filter = &wr_query_settings(app->query)->filter;

	app->output = (struct output){ stderr, isatty(STDERR_FILENO) };
	app->options.quiet = request->quiet;
	filter->min_wait = request->wish.min_wait;
	// With -p alone, the children that it makes are recorded too, and belong to the picture.
	if (plan_is_system_wide(&setup->offer, &setup->wish))
		wr_vec_each(pid, &request->pids)
			wr_vec_push(&filter->pids, *pid);
	app_start_text(app);
	error = wr_query_run_own(
		app->query, &(struct wr_view){ .attach = attach, .collect = collect }, &closing);
	name_arguments(&closing, path);
	if (!error && !request->quiet)
		print(&closing, path);
	if (app->reading->overview.lost)
		advise_on_losses(&closing);
	say_all(&app->diag, true);
	free(closing.arguments);
	wr_vec_free(&closing.places);
	wr_report_free(&closing.report);
	app_free(app);
	return error;
}
