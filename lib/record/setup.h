/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A setup is a request, cut down to what this machine allows. The first cut follows from the
 * host's settings. Those do not tell everything, so a back end that is refused may cut it again.
 */
#pragma once

#include "record/caller.h"
#include "record/host/host.h"
#include "record/request.h"

/** Stack dumps come at up to a gigabyte a second, and a buffer must last until it is emptied. */
#define WR_LARGEST_BUFFER (256 * WR_MIB)
/** This is perf's default, and any user may lock one for each CPU. */
#define WR_SMALLEST_BUFFER (WR_MIB / 2)

struct wr_setup {
	const struct wr_recorder_request *request;
	const struct wr_host *host;
	/** The host's offer and the request's wish, as far as they have survived the cuts. */
	struct wr_offer offer;
	struct wr_wish wish;
	/** The bytes of each CPU's buffer; 0 if the request sets that with an option for perf. */
	uint64_t buffer_size;
	/** The buffers would be larger if more memory could be locked. */
	bool buffers_limited;
	/** Empty the buffers at real-time priority, so that busy threads cannot prevent that. */
	bool real_time;
	/** WR_NEED_CPU was wished for, but all CPUs may not be recorded. */
	bool cpu_dropped;
	/** Set by a back end that cannot record tracepoints by its own fault. It owns the texts. */
	const char *backend_fault, *backend_remedy;
};

/** The first cut. `largest_buffer` is the back end's. An error says why nothing can be recorded,
 * and what to run to change that. */
struct wr_error *wr_setup_choose(struct wr_setup *setup, const struct wr_recorder_request *request,
				 const struct wr_host *host, uint64_t largest_buffer);
/** Go on with `reach`, or with the first step below it that is of use. The error is as above. */
struct wr_error *wr_setup_lower_reach(struct wr_setup *setup, enum wr_reach reach);
/** Go on with smaller buffers. False if they cannot be made any smaller. */
bool wr_setup_shrink_buffers(struct wr_setup *setup);
/** Whether a probe would add paths to the recording, or make long ones whole, and the request
 * allows one. */
bool wr_setup_wants_probe(const struct wr_setup *setup);
/** Warn of what the recording will lack, and say what to run to have it. */
void wr_setup_explain(const struct wr_setup *setup, const struct wr_recorder_listener *listener);
