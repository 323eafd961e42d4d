/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The perf that is installed: where it is, and which options this version of it has. */
#pragma once

#include "record/host/system.h"

struct wr_perf_program {
	char *path;
	/** What `perf record -h` prints. */
	char *usage;
	/** Its file has capabilities, so it may do what we may not. */
	bool has_capabilities;
};

/**
 * Find the program that $PERF has `named`, or perf in the PATH if that is NULL, and see that it
 * works. An error says how to install one. Free the program either way.
 */
struct wr_error *wr_perf_find(struct wr_perf_program *program, const struct wr_system *system,
			      const char *named);
/** Whether the perf in the PATH has capabilities. It is not run. */
bool wr_perf_is_privileged(void);
/** Whether its `perf record` has a long option, such as "--control". */
bool wr_perf_has(const struct wr_perf_program *program, const char *option);
void wr_perf_program_free(struct wr_perf_program *program);
