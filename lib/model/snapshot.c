/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "model/snapshot.h"

const char *wr_cgroup_below(const char *ancestor, const char *cgroup)
{
	const size_t length = wr_equal(ancestor, "/") ? 0 : strlen(ancestor);

	if (strncmp(cgroup, ancestor, length) != 0 || (cgroup[length] && cgroup[length] != '/'))
		return NULL;

	const char *rest = cgroup + length + (cgroup[length] == '/');

	// A cgroup outside the reader's namespace has a path such as "/../other".
	return wr_equal(rest, "..") || wr_starts_with(rest, "../") ? NULL : rest;
}

void wr_snapshot_free(struct wr_snapshot *snapshot)
{
	wr_vec_each(thread, &snapshot->threads)
		wr_vec_free(&thread->kernel);
	wr_vec_each(process, &snapshot->processes) {
		wr_vec_each(descriptor, &process->descriptors)
			wr_vec_free(&descriptor->watched);
		wr_vec_free(&process->descriptors);
	}
	wr_vec_each(quota, &snapshot->quotas)
		wr_vec_free(&quota->rises);
	wr_vec_free(&snapshot->quotas);
	wr_vec_free(&snapshot->members);
	wr_vec_free(&snapshot->owners);
	wr_vec_free(&snapshot->threads);
	wr_vec_free(&snapshot->processes);
	wr_vec_free(&snapshot->command);
	wr_pool_free(&snapshot->pool);
	*snapshot = (struct wr_snapshot){ 0 };
}
