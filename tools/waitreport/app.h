/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every view shares: the options, the output, and the reading of the recordings. */
#pragma once

#include "analysis/common/summary.h"
#include "api/recording.h"
#include "formats/text.h"
#include "messages.h"
#include "output.h"

enum exit_status {
	EXIT_RESULT,
	EXIT_NO_RESULT,
	EXIT_WRONG_USAGE,
	EXIT_REGRESSION,
};

/** What was read, summed over the recordings. */
struct overview {
	size_t recordings;
	/** Of the first: its name, what was recorded, and on what. */
	char *name, *subject, *machine;
	uint64_t length;
	uint64_t repeats_removed, lost;
	bool has_waits;
};

struct app {
	struct options options;
	struct output output;
	struct text text;
	struct wr_name_table names;
	/** Said on standard error after the result. */
	struct wr_diag diag;
	struct overview overview;
	struct wr_summary summary;
	struct progress progress;
	enum exit_status status;

	/** The recording that is being read, and its name. */
	struct wr_recording *recording;
	struct wr_scope scope;
	const char *name;
	/** Why it could not be opened. */
	struct wr_error *open_error;
};

/** A view's part in the reading. Both are called for each recording, with `scope` set up. */
struct pass {
	void *arg;
	/** Attach the analyses; or refuse the recording, if it cannot answer the view. */
	struct wr_error *(*begin)(struct app *app, void *arg);
	/** Collect their results. */
	struct wr_error *(*end)(struct app *app, void *arg);
	/** Each file is a recording of its own, even if they are pieces of one. */
	bool apart;
};

struct wr_error *app_open(struct app *app);
/** The part of that which follows once `output` is set. */
void app_start_text(struct app *app);
/** Open the first recording ahead of app_read(), to see what it holds; NULL if that fails. */
const struct wr_contents *app_peek(struct app *app);
/** Read the recordings that the options name. */
struct wr_error *app_read(struct app *app, struct pass pass);
void app_free(struct app *app);

/** For a pass's `begin`: an error with the remedy, unless the recording can show waits. */
struct wr_error *app_need_waits(struct app *app);
/** For its `end`: the same if it turned out to show none. Else notes on how sure they are. */
struct wr_error *app_check_waits(struct app *app);
/** Say that this much time in `idle` spans was left out, if any was. */
void app_note_idle(struct app *app, uint64_t time);
