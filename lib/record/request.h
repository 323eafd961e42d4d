/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the recorder is asked to do, as plain values. The recorder only reads a request, which must
 * outlive it. Whoever fills one in gives it a command, some processes or the whole machine to
 * record. A command and the whole machine may go together; processes go with neither.
 */
#pragma once

#include "base/words.h"
#include "model/wish.h"

struct wr_recorder_request {
	struct wr_wish wish;
	/** Running processes to record. */
	WR_VEC(int32_t) pids;
	/** A command to start and record, with a NULL after its last word; or NULL. */
	char *const *command;
	/** The name of the recording. */
	const char *output;
	/** The recording stops after this many ns; 0 for no limit. */
	uint64_t duration;
	/** The file must not grow past this many bytes; 0 for no limit. */
	uint64_t max_size;
	/** If not 0, only the last so many ns are kept. */
	uint64_t last;
	/** If not 0, the recording stops once a wait that is not idle has lasted so many ns. */
	uint64_t until_wait;
	/** How many bytes of a thread's stack are copied, for its call chain; 0 for none. */
	size_t stack_size;
	/** That size was asked for, and not by an option that is handed on to perf. */
	bool sets_stack_size;
	/** Have the command's runtime tell the names of its JIT code. */
	bool names_jit_code;
	/** Add no probe to the kernel, even if the recording then has no paths. */
	bool no_probe;

	/** What only the perf back end can do. Any of it picks that back end. */
	struct wr_perf_request {
		/** The program that $PERF names, or NULL for the one in the PATH. */
		const char *program;
		/** Options that are handed on to `perf record`, after our own. */
		wr_words options;
		/** The line is only to be printed. */
		bool is_dry_run;
		/** Whether -m, -r, -v and --overwrite are among those. */
		bool sets_buffers, sets_priority, verbose, overwrites;
	} perf;

	/** A folder that stands in for the root of /proc, /sys and /etc in tests; or NULL. */
	const char *system_root;
};

enum {
	WR_DEFAULT_STACK_SIZE = 8192
};

/** The process ids with commas between, as -p takes them. The caller frees the text. */
char *wr_recorder_pid_list(const int32_t *pids, size_t count);
/**
 * Whether the word after an option that is handed on to perf belongs to it. The option is given by
 * its letter, or by its long name if `letter` is 0.
 */
bool wr_recorder_option_takes_value(char letter, const char *name);
/** Whether such an option may have a value in its own word, though it needs none. */
bool wr_recorder_option_allows_value(char letter);
/** The long option of perf's that `name` is short for; else `name` itself. */
const char *wr_recorder_option_in_full(const char *name);
void wr_recorder_request_free(struct wr_recorder_request *request);
