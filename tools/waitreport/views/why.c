/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The why view as text: its findings in sentences, largest first. */
#include "analysis/why/view.h"
#include "formats/findings.h"
#include "views/command.h"
#include "views/profiles.h"

enum {
	MOST_ASIDE = 8
};

static void print(const struct app *app, const void *state)
{
	const struct wr_why_result *result = state;
	const double least = app->options.percent_limit;

	print_findings(
		&app->text, &result->findings,
		(struct findings_limits){ least, SIZE_MAX, least > 0 ? MOST_ASIDE : SIZE_MAX });
}

const struct command why_command = {
	.view = &wr_why_view,
	.summary = "what really held a program up: its critical path, or a server's work",
	.examples = "  waitreport why                        the recorded command or process\n"
		    "  waitreport why --tid 1234 --time +2,+2.5\n"
		    "  waitreport why --focus handle_request\n",
	.takes = "percent-limit",
	.print = print,
	.other_formats = PROFILE_FORMATS,
	.write_other = write_why_profile,
};
