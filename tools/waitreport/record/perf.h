/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The perf process. It has a process group of its own, so that Ctrl-C does not end the recording
 * before the command has dealt with it, and what it prints is kept from the command's streams.
 */
#pragma once

#include <sys/types.h>

#include "record/plan.h"
#include "record/signals.h"

struct perf {
	/** 0 unless it is running. */
	pid_t pid;
	/** From waitpid(), once it has ended. */
	int status;
	/** Its output so far; and our ends of its control pipes. Each is 0 or open. */
	int log, control, answers;
};

/** What `perf record -h` prints, to be freed. */
char *perf_usage(const char *program);

/** `words` start with the program. If `controlled`, it is told to wait for perf_enable(). */
struct wr_error *perf_start(struct perf *perf, const word_list *words, bool controlled);
/**
 * Return once its events are on, it has ended, or a signal has come: that signal's number, or 0.
 * A perf that cannot be asked counts as ready when it sleeps and no longer adds to `file`.
 */
int perf_enable(struct perf *perf, const struct signals *signals, const char *file);
/** Whether it was surely still recording. One that has stopped by itself takes a while to end. */
bool perf_disable(struct perf *perf, const struct signals *signals, const char *file);
bool perf_is_running(struct perf *perf);
/** Have it finish its file, and wait for that whatever signals come. */
void perf_stop(struct perf *perf, const struct signals *signals);
/** Whether it ended as it does when all went well. */
bool perf_succeeded(const struct perf *perf);
/** All that it printed, to be freed. */
char *perf_output(const struct perf *perf);
/** The same on one line, without chatter and usage; or how it ended, if that leaves nothing. */
char *perf_complaint(const struct perf *perf);
/** Once it has ended. It can then be started again. */
void perf_close(struct perf *perf);
