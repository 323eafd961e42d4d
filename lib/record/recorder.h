/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorder makes one recording and its sidecar. It cuts a request down to what this machine
 * allows, has a back end record the events, runs the command, and takes the snapshot. Its caller
 * needs only this header, and calls the functions in their order here, under wr_guard().
 *
 * The caller's standard streams must be open, and while it records it must ignore SIGPIPE and
 * SIGXFSZ, and must not ignore SIGCHLD or reap the recorder's children.
 */
#pragma once

#include "record/caller.h"
#include "record/request.h"

struct wr_recorder;

/** What came of a run, whether or not it failed. */
struct wr_recorder_outcome {
	/** How the command ended, as waitpid() tells it; 0 if there was none. */
	int command_status;
	/** The signal that came before anything was recorded, or 0. There is then no recording. */
	int cancelled_by;
	/** Where the recording is. The text lasts as long as the recorder. */
	const char *path;
	/** The back end's name, such as "perf"; and whether that is perf. */
	const char *backend;
	bool by_perf;
	/** All CPUs were recorded, perhaps because the kernel left no other way. */
	bool system_wide;
	/** The buffers would have been larger if more memory could be locked. */
	bool buffers_limited;
};

/**
 * Look at the machine and decide what to record, without changing anything. An error says why
 * nothing can be recorded, and what to run to change that. Destroy *ret either way.
 */
struct wr_error *wr_recorder_create(const struct wr_recorder_request *request,
				    const struct wr_recorder_listener *listener,
				    struct wr_recorder **ret);
/** In place of recording: a shell line that records the same with perf. The caller frees it. */
char *wr_recorder_dry_run(const struct wr_recorder *recorder);
/** Make sure that the processes may be recorded, and that the files can be written. */
struct wr_error *wr_recorder_prepare(struct wr_recorder *recorder);
/**
 * Record until the subject ends, the time is up or an interruption stops it. A command is then
 * seen to its end. Whatever goes wrong, no process or probe of the recorder's is left behind.
 */
struct wr_error *wr_recorder_run(struct wr_recorder *recorder,
				 const struct wr_interrupter *interrupter,
				 struct wr_recorder_outcome *ret);
/** It may be NULL. */
void wr_recorder_destroy(struct wr_recorder *recorder);
