/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A request, cut down to what this machine allows. The first cut follows from its settings. As
 * those do not tell everything, each refusal of perf's may lead to another.
 */
#pragma once

#include "record/host.h"
#include "record/request.h"

struct setup {
	const struct request *request;
	const struct host *host;
	struct offer offer;
	struct wish wish;
	/** Bytes for each CPU; 0 to leave that to perf or to the user's -m. */
	uint64_t buffer_size;
	/** They would be larger if more memory could be locked. */
	bool buffers_limited;
	bool real_time;
	/** perf was built without what tracepoints need. */
	bool perf_lacks_tracepoints;
	/** --cpu was given, but all CPUs may not be recorded. */
	bool cpu_dropped;
};

/** An error says why nothing can be recorded, and what to run to change that. */
struct wr_error *setup_choose(struct setup *setup, const struct request *request,
			      const struct host *host);
/** perf has failed with this message: ask for less, or else give the error. */
struct wr_error *setup_step_down(struct setup *setup, const char *message);
/** Whether a probe would add paths. */
bool setup_wants_probe(const struct setup *setup);
/** Add perf's options, but for the target and the file. */
void setup_add_options(const struct setup *setup, word_list *words);
/** Say what the recording will lack, and what to run to have it. */
void setup_explain(const struct setup *setup);
