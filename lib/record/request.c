/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/request.h"

#include <inttypes.h>

#include "sources/perf/header/meta.h"

char *wr_recorder_pid_list(const struct wr_recorder_request *request)
{
	char *list = wr_strdup("");

	wr_vec_each(pid, &request->pids)
		wr_append(&list, "%s%" PRId32, *list ? "," : "", *pid);
	return list;
}

bool wr_recorder_option_takes_value(char letter, const char *name)
{
	return wr_perf_option_takes_value(letter, name);
}

void wr_recorder_request_free(struct wr_recorder_request *request)
{
	wr_vec_free(&request->pids);
	wr_words_free(&request->perf.options);
}
