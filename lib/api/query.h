/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the command needs from a query beyond the public header. Its CSV and JSON come from the
 * public functions alone. Graphs, prose and the page are made from a view's own result instead,
 * which this header gives access to.
 */
#pragma once

#include "session/session.h"

/** They may be changed until the query is run. */
struct wr_settings *wr_query_settings(struct wr_query *query);
struct wr_session *wr_query_session(struct wr_query *query);

/** The errors in the settings and the inputs that wr_query_run() would find before reading. */
struct wr_error *wr_query_check(const struct wr_query *query, const struct wr_view *view);

/** After wr_query_run(): the view that was run, and not its variant. */
const struct wr_view *wr_query_view(const struct wr_query *query);
/** After wr_query_run(): the state of the finished view or variant; NULL if there is no result. */
void *wr_query_result(const struct wr_query *query);

/** Run the query with a started view of the caller's own, in place of wr_query_run(). */
struct wr_error *wr_query_run_own(struct wr_query *query, const struct wr_view *view, void *state);
