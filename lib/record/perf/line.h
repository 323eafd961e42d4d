/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The whole `perf record` line for a setup. The planner gives the events; this adds whom to record,
 * the buffers, the file, and the options that the request hands on.
 */
#pragma once

#include "record/backend.h"
#include "record/perf/program.h"

/** The words that the back end runs. The caller frees them. */
wr_words wr_perf_line_for_job(const struct wr_perf_program *program,
			      const struct wr_backend_job *job);
/** A shell line for a user, in which perf starts the command and keeps the time. Free it. */
char *wr_perf_line_by_hand(const struct wr_perf_program *program, const struct wr_setup *setup);
