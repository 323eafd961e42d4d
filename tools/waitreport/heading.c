/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "heading.h"

#include <inttypes.h>

#include "advice.h"

static char *describe_subject(const struct wr_scope *scope)
{
	enum {
		LONGEST = 60
	};
	const struct wr_target *target = &scope->description->target;
	const struct wr_thread *main_thread = scope->facts->main_thread;
	WR_AUTO_FREE char *command =
		target->command.count && !target->attached
			? shell_words(target->command.words, target->command.count)
			: NULL;

	if (command)
		return wr_format("%s%.*s%s", scope->facts->system_wide ? "all CPUs during " : "",
				 LONGEST, command, strlen(command) > LONGEST ? "..." : "");
	if (main_thread && !scope->facts->system_wide)
		return wr_format("%s (pid %" PRId32 ")",
				 wr_timeline_text(scope->timeline, main_thread->comm),
				 main_thread->pid);
	return wr_strdup(scope->facts->system_wide ? "all CPUs" : "some threads");
}

static char *describe_machine(const struct wr_machine *machine)
{
	char *text = wr_strdup("");

	if (machine->release)
		wr_append(&text, ", Linux %s", machine->release);
	if (machine->cpus)
		wr_append(&text, ", %" PRIu32 " CPU%s", machine->cpus, wr_plural(machine->cpus));
	return text;
}

void overview_add(struct overview *overview, const struct app *app)
{
	const struct wr_scope *scope = &app->scope;

	if (!overview->recordings++) {
		overview->name = wr_strdup(app->name);
		overview->subject = describe_subject(scope);
		overview->machine = describe_machine(scope->description->machine);
	}
	overview->length += scope->facts->end - scope->facts->start;
	overview->repeats_removed += scope->facts->repeats_removed;
	overview->lost += app->scope.description->totals.lost;
	overview->has_waits |= wr_has_waits(scope->contents);
}

void overview_free(struct overview *overview)
{
	free(overview->name);
	free(overview->subject);
	free(overview->machine);
	*overview = (struct overview){ 0 };
}

static void print_states(const struct text *text, const struct wr_summary *summary)
{
	bool printed[WR_STATE_COUNT] = { false };
	const char *separator = "";

	text_printf(text, "Time of %" PRIu64 " thread%s:", summary->threads,
		    wr_plural(summary->threads));
	for (int i = 0; i < WR_STATE_COUNT; i++) {
		int largest = -1;

		for (int state = 0; state < WR_STATE_COUNT; state++)
			if (!printed[state] && summary->states[state].count &&
			    (largest < 0 ||
			     summary->states[state].total > summary->states[largest].total))
				largest = state;
		if (largest < 0)
			break;
		printed[largest] = true;
		text_printf(text, "%s ", separator);
		text_state(text, (enum wr_state)largest, 0);
		text_printf(text, " %s",
			    bounded_text(text, summary->states[largest].total,
					 summary->states[largest].bounds)
				    .text);
		separator = ",";
	}
	text_newline(text);
}

void print_heading(const struct app *app)
{
	const struct overview *overview = &app->overview;
	const struct wr_summary *summary = &app->summary;
	const struct text *text = &app->text;
	const uint64_t at_most = summary->waits_by_bound[WR_BOUND_AT_MOST];
	const uint64_t at_least = summary->waits_by_bound[WR_BOUND_AT_LEAST];

	if (overview->recordings > 1)
		text_printf(text, "Recorded: %s in %zu recordings, the first of %s",
			    duration_text(text, overview->length).text, overview->recordings,
			    overview->subject);
	else
		text_printf(text, "Recorded: %s of %s%s",
			    duration_text(text, overview->length).text, overview->subject,
			    overview->machine);
	text_newline(text);
	if (overview->has_waits && summary->threads)
		print_states(text, summary);
	if (at_most || at_least)
		text_line(text,
			  "Bounds: of %" PRIu64 " waits, %" PRIu64 " took at most (<=) and %" PRIu64
			  " at least (>=) the time shown; ~ marks sums of both",
			  wr_summary_waits(summary), at_most, at_least);
	if (overview->repeats_removed || overview->lost)
		text_line(text, "Records: %" PRIu64 " repeat%s removed, %" PRIu64 " lost",
			  overview->repeats_removed, wr_plural(overview->repeats_removed),
			  overview->lost);
	text_newline(text);
}
