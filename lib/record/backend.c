/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/backend.h"

#include "record/host/processes.h"

void wr_backend_list_subject(const struct wr_backend_job *job, wr_id_list *pids)
{
	if (job->command_pid) {
		wr_vec_push(pids, job->command_pid);
		return;
	}
	wr_vec_each(pid, &job->setup->request->pids)
		wr_vec_push(pids, *pid);
	if (pids->count)
		wr_add_descendants(job->setup->host->system, pids);
}
