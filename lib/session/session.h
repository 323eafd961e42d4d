/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A session puts one view to a list of inputs. It opens them one recording at a time, joins the
 * pieces of a recording, lets the view attach and collect, and gathers the overview and all
 * warnings and notes in its reading.
 */
#pragma once

#include "analysis/common/matches.h"
#include "analysis/view/view.h"
#include "session/twins.h"

/**
 * Is told now and then how far the current recording has been read, and with NULL once that is
 * over. Returning false stops the session.
 */
typedef bool wr_progress_fn(void *arg, const struct wr_totals *totals);

struct wr_session {
	struct wr_reading reading;
	/** May be set after wr_session_init(). */
	wr_progress_fn *progress;
	void *progress_arg;
	/** The progress function or the stream's listener ended it early, so there is no result. */
	bool stopped;

	WR_VEC(struct wr_session_input) inputs;
	/** The inputs' paths, recording by recording, and how many belong to each recording. */
	WR_VEC(const char *) paths;
	WR_VEC(size_t) sizes;
	struct wr_matches matches;
	/** The current recording's first input. */
	struct wr_session_input *input;
	/** The current recording, and why it could not be opened. */
	struct wr_recording *recording;
	struct wr_error *open_error;
	struct wr_pipe_copy kallsyms_copy;
};

/** The settings must outlive it. It must not move afterwards. */
void wr_session_init(struct wr_session *session, const struct wr_settings *settings);
void wr_session_free(struct wr_session *session);

/** A file, a folder, or "-" for standard input. */
void wr_session_add_path(struct wr_session *session, const char *path);
/** The descriptor stays the caller's. */
void wr_session_add_fd(struct wr_session *session, int fd);

/**
 * Mark the twins among the inputs and, unless they are to stay `apart`, bring the pieces of each
 * recording together. The functions below do this first, if it has not been done.
 */
void wr_session_group(struct wr_session *session, bool apart);
/** Open the first recording ahead of wr_session_read(), to see what it holds. NULL if that fails.
 */
const struct wr_contents *wr_session_peek(struct wr_session *session);
/** Read all inputs into a started view, and finish it. A session does this once. */
struct wr_error *wr_session_read(struct wr_session *session, const struct wr_view *view,
				 void *state);
