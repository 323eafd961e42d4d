/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/life.h"

#include "analysis/requests/notes.h"
#include "analysis/view/notes.h"
#include "analysis/view/runtime_notes.h"

void wr_requests_view_start(void *state, const struct wr_settings *settings)
{
	struct wr_requests_result *result = state;

	result->requests =
		(struct wr_requests){ (size_t)settings->slowest, !settings->slowest, true,
				      settings->grouping_given, settings->grouping };
}

struct wr_error *wr_requests_view_attach(void *state, struct wr_reading *reading)
{
	struct wr_requests_result *result = state;
	const struct wr_contents *contents = reading->scope.contents;

	if (!wr_has_all_syscalls(contents))
		return wr_refuse(
			reading, WR_REQUESTS_NEEDS,
			contents->syscalls
				? "has only some syscall events, and it takes all of them to find requests"
				: "has no syscall events, by which requests are found");
	wr_history_attach(&result->history, &reading->scope);
	wr_requests_attach(&result->requests, &result->history, true);
	return wr_need_waits(reading, WR_REQUESTS_NEEDS);
}

struct wr_error *wr_requests_view_collect(void *state, struct wr_reading *reading)
{
	struct wr_requests_result *result = state;
	struct wr_history *history = &result->history;
	struct wr_causes causes = { history };
	struct wr_queueing queueing = { history };
	struct wr_idleness idleness = { history, &causes, &queueing };
	struct wr_error *error = wr_check_waits(reading);

	if (error)
		return error;
	wr_requests_close(&result->requests);
	wr_history_close(history);
	wr_pools_find(&result->pools, &reading->scope);
	wr_requests_collect(&result->requests, reading, &idleness, &result->pools);
	wr_note_throttling(reading, &history->throttling);
	wr_note_runtimes(reading);
	wr_causes_free(&causes);
	wr_queueing_free(&queueing);
	wr_idleness_free(&idleness);
	wr_history_free(history);
	return NULL;
}

void wr_requests_view_finish(void *state, struct wr_reading *reading)
{
	struct wr_requests_result *result = state;

	wr_requests_sort(&result->requests);
	wr_note_requests(&result->requests, reading);
}

void wr_requests_view_free(void *state)
{
	struct wr_requests_result *result = state;

	wr_history_free(&result->history);
	wr_requests_free(&result->requests);
	wr_pools_free(&result->pools);
}
