/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One run of the command: its options, its query, and where the result and the messages go. */
#pragma once

#include "api/query.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "formats/text.h"

enum exit_status {
	EXIT_RESULT,
	EXIT_NO_RESULT,
	EXIT_WRONG_USAGE,
	EXIT_REGRESSION,
};

struct app {
	struct options options;
	struct wr_query *query;
	/** The query's: its settings, the name table and the overview of what was read. */
	struct wr_reading *reading;
	struct output output;
	struct text text;
	/** What the query has logged. It is said on standard error after the result. */
	struct wr_diag diag;
	struct progress progress;
	enum exit_status status;
};

/** Make an empty query. The app must be all zeroes, and must not move afterwards. */
struct wr_error *app_init(struct app *app);
/** Open the output that the options name. */
struct wr_error *app_open(struct app *app);
/** The part of that which follows once `output` is set. */
void app_start_text(struct app *app);
/** Call this if the result is written during the reading, which the progress line would garble. */
void app_will_stream(struct app *app);
void app_free(struct app *app);
