/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of tables that both forms of the requests view have. */
#pragma once

#include "analysis/requests/life.h"

// clang-format off
#define WR_REQUEST_KEY_COLUMNS \
	{ "kind", WR_TYPE_TEXT }, \
	WR_WHO_COLUMNS, \
	{ "peer", WR_TYPE_TEXT }

/** A finding of an explanation. Its time is that for each request. */
#define WR_CAUSE_COLUMNS \
	{ "time_ns", WR_TYPE_UNSIGNED }, \
	{ "percent", WR_TYPE_REAL }, \
	{ "bound", WR_TYPE_TEXT }, \
	{ "state", WR_TYPE_TEXT }, \
	{ "sentence", WR_TYPE_TEXT }, \
	{ "details", WR_TYPE_TEXT }, \
	{ "callchain", WR_TYPE_CHAIN }
// clang-format on

void wr_put_request_key(struct wr_row *row, const struct wr_request_key *key);
void wr_put_cause(struct wr_row *row, const struct wr_explanation *explanation,
		  const struct wr_finding *finding);
/** Three cells: the sentence, the percentage and the chain of its largest finding. */
void wr_put_largest_cause(struct wr_row *row, const struct wr_explanation *explanation);

/** The connections that have no requests. */
extern const struct wr_column wr_unpaired_columns[];
void wr_put_unpaired(const void *state, struct wr_row *row);

extern const struct wr_view wr_slowest_requests_view;
