/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/summary.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analysis/digest/digest.h"
#include "analysis/view/figures.h"
#include "cli/app.h"
#include "formats/findings.h"
#include "formats/heading.h"

static const struct step_words {
	const char *command, *reason;
	/** It makes another recording, and so is not given this one's name. */
	bool records;
} step_words[] = {
	[WR_NEXT_REQUESTS] = { "requests", "how long they took, and why the slowest were slow" },
	[WR_NEXT_CPU] = { "cpu", "what took the CPU" },
	[WR_NEXT_RECORD_CPU] = { "record --cpu ...", "then the cpu view shows what took the CPU",
				 true },
	[WR_NEXT_WALL] = { "report --wall", "running and waiting in one graph" },
	[WR_NEXT_RECORD_WALL] = { "record --wall ...", "it mostly runs; this samples where", true },
	[WR_NEXT_LOCKS] = { "locks", "which locks, and who held them" },
	[WR_NEXT_FILES] = { "files", "which files and sockets" },
	[WR_NEXT_WHY] = { "why", "all the findings" },
	[WR_NEXT_REPORT] = { "report", "every wait by call chain" },
	[WR_NEXT_THREADS] = { "threads", "each thread's time by state" },
};

static void print_first_findings(const struct text *text, const struct wr_digest *digest)
{
	static const struct findings_limits first = { .least_percent = 2,
						      .most = 4,
						      .most_aside = 2 };

	if (!digest->result.why.length)
		return;
	print_findings(text, &digest->result.findings, first);
	text_newline(text);
}

static void print_steps(const struct text *text, const struct wr_digest *digest,
			const char *arguments)
{
	wr_vec_each(step, &digest->steps) {
		const struct step_words *words = &step_words[*step];
		WR_AUTO_FREE char *line = wr_format("waitreport %s%s", words->command,
						    words->records ? "" : arguments);

		text_printf(text, "%-6s", step == digest->steps.data ? "Next:" : "");
		text_padded(text, line, -(int)(28 + strlen(arguments)));
		text_line(text, "  # %s", words->reason);
	}
}

/** What a view must be given to show the same: the processes and the file. The caller frees it. */
static char *view_arguments(const struct wr_recorder_request *request, const char *path,
			    bool system_wide)
{
	WR_AUTO_FREE char *file = wr_format("%s%s", *path == '-' ? "./" : "", path);
	WR_AUTO_FREE char *quoted = wr_shell_words((const char *const *)&file, 1);
	WR_AUTO_FREE char *pids = wr_recorder_pid_list(request->pids.data, request->pids.count);
	char *arguments = wr_strdup("");

	if (*pids && system_wide)
		wr_append(&arguments, " --pid %s", pids);
	if (!wr_equal(path, "perf.data"))
		wr_append(&arguments, " %s", quoted);
	return arguments;
}

/** `records` is the size of the records, which will do for a folder. */
static uint64_t size_of(const char *path, uint64_t records)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size
								   : records;
}

static struct wr_error *read_and_print(struct app *app, const struct wr_recorder_request *request,
				       const struct wr_recorder_outcome *outcome)
{
	const char *path = outcome->path;
	struct wr_digest digest = { 0 };
	struct wr_error *error = wr_query_run_own(app->query, &wr_digest_view, &digest);

	if (!error) {
		WR_AUTO_FREE char *arguments = view_arguments(request, path, digest.system_wide);

		text_line(&app->text, "Wrote %s (%s) with %s", path,
			  wr_file_size_text(size_of(path, digest.size)).text, outcome->backend);
		print_heading(&app->text, app->reading);
		print_first_findings(&app->text, &digest);
		print_steps(&app->text, &digest, arguments);
	}
	wr_digest_free(&digest);
	return error;
}

static struct wr_error *ask_nothing(void *state, struct wr_reading *reading)
{
	return NULL;
}

/** With -q the recording is read only for its warnings, so no call chain is named. */
static const struct wr_view warnings_only = { .attach = ask_nothing, .collect = ask_nothing };

struct wr_error *summarize(const struct record_options *options,
			   const struct wr_recorder_outcome *outcome)
{
	const struct wr_recorder_request *request = &options->request;
	struct app app = { 0 };
	struct wr_error *error = app_init(&app);

	if (error || (error = wr_query_add_path(app.query, outcome->path))) {
		app_free(&app);
		return error;
	}

	struct wr_filter *filter = &wr_query_settings(app.query)->filter;

	filter->is_implied = true;
	filter->min_wait = request->wish.min_wait;
	// With -p alone, the children that it makes are recorded too, and belong to the picture.
	if (outcome->system_wide)
		wr_vec_each(pid, &request->pids)
			wr_vec_push(&filter->pids, *pid);
	app.output = (struct output){ stderr, isatty(STDERR_FILENO) };
	app.options.quiet = options->quiet;
	app_start_text(&app);
	error = options->quiet ? wr_query_run_own(app.query, &warnings_only, NULL)
			       : read_and_print(&app, request, outcome);
	if (app.reading->overview.lost && !outcome->by_perf && outcome->buffers_limited)
		wr_warn(&app.diag, "to lose no events, try sudo, which allows larger buffers");
	else if (app.reading->overview.lost && outcome->by_perf)
		wr_warn(&app.diag, "to lose no events, try -z%s to write less, or %s",
			request->wish.light ? "" : " or --light",
			outcome->buffers_limited ? "sudo, which allows larger buffers"
						 : "a larger -m");
	say_all(&app.diag, true);
	app_free(&app);
	return error;
}
