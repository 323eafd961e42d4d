/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One run of perf. It gets a process group of its own, so that Ctrl-C does not end the recording
 * before the command has dealt with it. What it prints goes to a log in memory, and not to the
 * streams that the command uses.
 */
#pragma once

#include <sys/types.h>

#include "base/words.h"

/** All zeroes is one that has not been started. */
struct wr_perf_process {
	/** 0 unless it is running. */
	pid_t pid;
	/** From waitpid(), once it has ended. */
	int status;
	/** The log, and our ends of the pipes for orders and answers. Each is 0 or open. */
	int log, orders, answers;
	/** When this is closed, as it is by our death, perf is told to stop. */
	int leash;
};

/**
 * `words` start with the program and "record". If `controlled`, perf is given the two pipes, and
 * keeps its events off until it gets an order. What is left of an earlier run is closed.
 */
struct wr_error *wr_perf_spawn(struct wr_perf_process *perf, const wr_words *words,
			       bool controlled);
bool wr_perf_is_running(struct wr_perf_process *perf);
/** Send a line to a controlled perf. One that has gone is noticed while its answer is awaited. */
void wr_perf_order(const struct wr_perf_process *perf, const char *line);
/** Whether an answer to an order has come. It does not wait for one. */
bool wr_perf_take_answer(struct wr_perf_process *perf);

/** Whether it ended as it does when all went well. */
bool wr_perf_succeeded(const struct wr_perf_process *perf);
/** All that it printed. The caller frees it. */
char *wr_perf_output(const struct wr_perf_process *perf);
/** The same on one line, without chatter and usage; or how it ended, if that leaves nothing. */
char *wr_perf_complaint(const struct wr_perf_process *perf);
/** Call it once the process has ended. */
void wr_perf_close(struct wr_perf_process *perf);
