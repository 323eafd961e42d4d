/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The why view as text: its findings in sentences, largest first. */
#include <inttypes.h>

#include "analysis/why/findings.h"
#include "formats/safe.h"
#include "linux/syscall_classes.h"
#include "views/command.h"
#include "views/profiles.h"

enum {
	MOST_CALLERS = 3,
	LINE_WIDTH = 110,
	/** A share of a finding below this percentage is not worth a line. */
	LEAST_SHARE = 10,
	/** Nor is a finding below this percentage worth more than one. */
	LEAST_DETAILED = 2,
};

struct printer {
	const struct text *text;
	const struct wr_why *why;
	/** The width of the times; and the column at which a finding's words start. */
	int time_width, margin;
};

static const char *name_of(const struct text *text, uint32_t comm)
{
	return who_text(text->names, (struct wr_who){ comm, -1, -1 });
}

static void print_ending(const struct text *text, const struct wr_path_part_key *key)
{
	const char *object = wr_name_table_text(text->names, key->object);
	struct wr_named_waker waker = key->waker;

	// The finding may sum wakers of several ids, and inferred ones with recorded ones.
	waker.who.tid = -1;
	waker.inferred = false;

	const char *name =
		wr_name_table_text(text->names, wr_named_waker_text(text->names, &waker));
	const bool is_plain_sleep =
		waker.kind == WR_WAKER_TIMER &&
		(wr_syscall_is_in(object, WR_SYSCALL_SLEEPS) || wr_equal(object, "timer"));

	text_printf(text, " (%s%s", is_plain_sleep ? "" : object,
		    *object && !is_plain_sleep ? ", " : "");
	if (waker.kind == WR_WAKER_THREAD)
		text_printf(text, "woken by %s)", name);
	else
		text_printf(text, "%s)", waker.kind ? name : "waker not recorded");
}

static void print_sentence(const struct text *text, const struct wr_finding *finding)
{
	static const char *const verbs[WR_STATE_COUNT] = {
		[WR_STATE_RUNNING] = "ran",
		[WR_STATE_SLEEP] = "slept",
		[WR_STATE_BLOCKED] = "was blocked",
		[WR_STATE_IOWAIT] = "waited for I/O",
		[WR_STATE_STOPPED] = "was stopped",
		[WR_STATE_IDLE] = "was idle",
		[WR_STATE_WAITING] = "waited",
		[WR_STATE_RUNQUEUE] = "waited for a CPU",
		[WR_STATE_PREEMPTED] = "was preempted",
		[WR_STATE_UNKNOWN] = "did what the recording does not show",
	};
	const struct wr_path_part_key *key = &finding->part->key;

	text_styled(text, STYLE_STRONG, "%s ", name_of(text, key->who.comm));
	text_in_state_colour(text, key->state, verbs[key->state]);
	if (wr_is_asleep(key->state) && key->named_chain) {
		text_printf(text, " in ");
		text_callers(text, key->named_chain, MOST_CALLERS);
	}
	if (wr_is_asleep(key->state))
		print_ending(text, key);
	text_newline(text);
}

static void start_detail(const struct printer *printer)
{
	text_padded(printer->text, "", printer->margin);
}

static void print_route(const struct printer *printer, const struct wr_leader *leader,
			const char *last, bool with_time)
{
	const struct text *text = printer->text;
	const struct wr_path_part_key *key = &leader->part->key;
	const struct wr_route_words words =
		wr_route_words(&printer->why->routes, text->names, key->route);
	size_t column = (size_t)printer->margin;

	start_detail(printer);
	if (with_time) {
		const struct wr_word time = duration_text(text, leader->total);

		text_printf(text, "%s: ", time.text);
		column += strlen(time.text) + 2;
	}
	for (size_t i = 0; i <= words.count; i++) {
		const char *hop =
			i < words.count ? wr_name_table_text(text->names, words.hops[i]) : last;

		column += safe_width(hop) + 4;
		if (i && column > LINE_WIDTH) {
			text_newline(text);
			start_detail(printer);
			column = (size_t)printer->margin + safe_width(hop) + 4;
		}
		text_styled(text, STYLE_FAINT, "%s%s%s", i ? " <- " : "", hop,
			    words.count ? "" : " itself");
	}
	text_newline(text);
}

static size_t count_worth_showing(const struct wr_leaders *leaders, uint64_t total)
{
	size_t count = wr_min(leaders->count, 1);

	while (count < wr_min(leaders->count, WR_MOST_LEADERS) &&
	       wr_percent_of(leaders->top[count].total, total) >= LEAST_SHARE)
		count++;
	return count;
}

static void print_details(const struct printer *printer, const struct wr_finding *finding)
{
	const struct text *text = printer->text;
	const struct wr_leader *thread = &finding->threads.top[0], *route = &finding->routes.top[0];
	const struct wr_who who = finding->part->key.who;
	const char *last =
		finding->threads.count > 1 ? name_of(text, who.comm) : who_text(text->names, who);
	const size_t routes = count_worth_showing(&finding->routes, finding->total);

	for (size_t i = 0; i < count_worth_showing(&finding->functions, finding->total); i++) {
		start_detail(printer);
		text_printf(text, "about %s in ",
			    duration_text(text, finding->functions.top[i].total).text);
		text_callers(text, finding->functions.top[i].part->key.named_chain, MOST_CALLERS);
		text_newline(text);
	}
	if (finding->threads.count > 1) {
		start_detail(printer);
		text_line(text, "%zu threads; the most, %s, in tid %" PRId32,
			  finding->threads.count, duration_text(text, thread->total).text,
			  thread->part->key.who.tid);
	}
	for (size_t i = 0; i < routes && (routes > 1 || route->part->key.route); i++)
		print_route(printer, &route[i], last,
			    wr_percent_of(route->total, finding->total) < 100 - LEAST_SHARE ||
				    routes > 1);
}

static void start_finding(const struct printer *printer, uint64_t total, wr_bounds bounds)
{
	const double percent = wr_percent_of(total, printer->why->total);

	text_styled(printer->text,
		    percent >= 50   ? STYLE_HOT
		    : percent >= 10 ? STYLE_WARM
				    : STYLE_PLAIN,
		    "%3.0f%%  ", percent);
	text_padded(printer->text, bounded_text(printer->text, total, bounds).text,
		    printer->time_width);
	text_printf(printer->text, "  ");
}

static void print_lead(const struct app *app, const struct wr_why *why)
{
	const struct text *text = &app->text;

	text_styled(text, STYLE_STRONG, "%s %s %s", who_text(text->names, why->who),
		    why->is_clipped || why->is_partial ? "over" : "took",
		    duration_text(text, why->length).text);
	if (app->reading->overview.recordings > 1)
		text_printf(text, " in %zu recordings", app->reading->overview.recordings);
	if (why->total != why->length)
		text_printf(text, ", of which %s %s the filter",
			    why->total ? duration_text(text, why->total).text : "nothing",
			    "passes");
	text_newline(text);
}

static void print(const struct app *app, const void *result)
{
	const struct wr_why *why = result;
	const struct text *text = &app->text;
	struct printer printer = { text, why };
	wr_findings findings = wr_findings_of(why, &app->reading->names);
	uint64_t rest = why->total;
	size_t shown = 0;

	for (; shown < findings.count &&
	       wr_percent_of(findings.data[shown].total, why->total) >= app->options.percent_limit;
	     shown++)
		printer.time_width =
			(int)wr_max((uint64_t)printer.time_width,
				    strlen(bounded_text(text, findings.data[shown].total,
							findings.data[shown].bounds)
						   .text));
	printer.margin = printer.time_width + (int)strlen("100%    ");
	print_lead(app, why);
	for (size_t i = 0; i < shown; i++) {
		start_finding(&printer, findings.data[i].total, findings.data[i].bounds);
		print_sentence(text, &findings.data[i]);
		if (!i || wr_percent_of(findings.data[i].total, why->total) >= LEAST_DETAILED)
			print_details(&printer, &findings.data[i]);
		rest -= findings.data[i].total;
	}
	if (shown < findings.count) {
		start_finding(&printer, rest, 0);
		text_line(text, "[%zu more below %g%%]", findings.count - shown,
			  app->options.percent_limit);
	}
	wr_vec_free(&findings);
}

const struct command why_command = {
	.view = &wr_why_view,
	.summary = "the critical path: which waits really held a thread up",
	.examples = "  waitreport why                        the recorded command's main thread\n"
		    "  waitreport why --tid 1234 --time +2,+2.5\n"
		    "  waitreport why --focus handle_request\n",
	.takes = "percent-limit",
	.print = print,
	.other_formats = PROFILE_FORMATS,
	.write_other = write_why_profile,
};
