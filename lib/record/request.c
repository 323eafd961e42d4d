/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/request.h"

#include <inttypes.h>

#include "sources/perf/header/record_options.h"

char *wr_recorder_pid_list(const int32_t *pids, size_t count)
{
	char *list = wr_strdup("");

	for (size_t i = 0; i < count; i++)
		wr_append(&list, "%s%" PRId32, i ? "," : "", pids[i]);
	return list;
}

bool wr_recorder_option_takes_value(char letter, const char *name)
{
	return (letter ? wr_perf_short_option(letter) : wr_perf_long_option(name)).value ==
	       WR_PERF_VALUE;
}

bool wr_recorder_option_allows_value(char letter)
{
	return wr_perf_short_option(letter).value == WR_PERF_OPTIONAL_VALUE;
}

const char *wr_recorder_option_in_full(const char *name)
{
	const struct wr_perf_option option = wr_perf_long_option(name);

	return *option.name && !option.negated && !option.ambiguous ? option.name : name;
}

void wr_recorder_request_free(struct wr_recorder_request *request)
{
	wr_vec_free(&request->pids);
	wr_words_free(&request->perf.options);
}
