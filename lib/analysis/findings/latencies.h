/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The findings about a server's requests. The requests must be sorted. */
#pragma once

#include "analysis/requests/requests.h"

/** Add the peer that the slowest requests mostly waited for, unless there is none, or it is
 * `known`. */
void wr_find_slow_upstream(const struct wr_writer *writer, const struct wr_requests *requests,
			   uint32_t known, wr_finding_list *findings);
/** Add how long the requests of each listener took and why; and the event loops that kept them
 * waiting. */
void wr_find_latencies(const struct wr_writer *writer, const struct wr_requests *requests,
		       wr_finding_list *findings);
