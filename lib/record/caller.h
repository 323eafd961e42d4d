/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorder's two ties to the program that calls it. The recorder prints nothing, so it hands
 * its messages to a listener, each at the moment when the user needs it. It also leaves signals
 * alone, as they belong to the whole process, and learns of them from an interrupter.
 */
#pragma once

#include "base/diag.h"

enum wr_message_kind {
	/** The recording will lack something, or something was left behind. */
	WR_MESSAGE_WARNING,
	/** Worth knowing, but nothing is wrong. */
	WR_MESSAGE_NOTE,
	/** Why an interruption has had no effect yet. Even a user who wants no notes needs this. */
	WR_MESSAGE_REPLY,
	/** Whole lines that the back end printed, which the request asked to see. */
	WR_MESSAGE_LOG,
};

struct wr_recorder_progress {
	/** In ns; and the size of the file, or of what is held for it. */
	uint64_t time, bytes;
	/** Events that were lost, if the back end can tell. */
	uint64_t lost;
	bool knows_lost;
};

struct wr_recorder_listener {
	void *arg;
	/** The text lasts only for the call. */
	void (*message)(void *arg, enum wr_message_kind kind, const char *text);
	/** Called once the events are on, the snapshot is taken and any command is running. */
	void (*started)(void *arg);
	/** If set, called a few times a second; and with NULL when the recording stops. */
	void (*progress)(void *arg, const struct wr_recorder_progress *progress);
};

/** A wish to stop. While a recorded command runs, it is passed on to that instead. */
struct wr_interruption {
	/** The number of the signal, or 0 if there is no interruption. */
	int signal;
	/** It was typed at the terminal, so the command has had it too. */
	bool from_terminal;
};

struct wr_interrupter {
	void *arg;
	/** Readable after an interruption, and also after a child of this process has ended. */
	int fd;
	/** Take one piece of news from `fd` without blocking. The end of a child gives signal 0. */
	struct wr_interruption (*take)(void *arg);
	/** Called in the command's process just before its exec, to undo what was done to signals.
	 */
	void (*restore)(void *arg);
};

/** In place of a time limit. */
#define WR_FOREVER UINT64_MAX

void wr_tell(const struct wr_recorder_listener *listener, enum wr_message_kind kind,
	     const char *format, ...) WR_PRINTF(3, 4);
void wr_tell_all(const struct wr_recorder_listener *listener, const struct wr_diag *diag);
/** Wait for news from the interrupter, for `fd` (or -1) to be readable, or for `most` ns. */
struct wr_interruption wr_await(const struct wr_interrupter *interrupter, int fd, uint64_t most);
