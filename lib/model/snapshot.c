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

void wr_snapshot_thread_free(struct wr_snapshot_thread *thread)
{
	wr_vec_free(&thread->kernel);
	wr_vec_free(&thread->addresses);
	wr_vec_free(&thread->polled);
}

void wr_snapshot_thread_copy(const struct wr_snapshot_thread *thread,
			     struct wr_snapshot_thread *ret)
{
	*ret = *thread;
	memset(&ret->kernel, 0, sizeof(ret->kernel));
	memset(&ret->addresses, 0, sizeof(ret->addresses));
	memset(&ret->polled, 0, sizeof(ret->polled));
	wr_vec_each(name, &thread->kernel)
		wr_vec_push(&ret->kernel, *name);
	wr_vec_each(address, &thread->addresses)
		wr_vec_push(&ret->addresses, *address);
	wr_vec_each(fd, &thread->polled)
		wr_vec_push(&ret->polled, *fd);
}

static const char *keep(struct wr_pool *texts, const char *text)
{
	return wr_pool_text(texts, wr_intern_text(texts, text));
}

void wr_snapshot_descriptor_copy(const struct wr_snapshot_descriptor *descriptor,
				 struct wr_pool *texts, struct wr_snapshot_descriptor *ret)
{
	*ret = (struct wr_snapshot_descriptor){ descriptor->fd, descriptor->closes_on_exec,
						keep(texts, descriptor->kind),
						keep(texts, descriptor->name),
						keep(texts, descriptor->peer) };
	wr_vec_each(fd, &descriptor->watched)
		wr_vec_push(&ret->watched, *fd);
}

void wr_snapshot_forget_tasks(struct wr_snapshot *snapshot)
{
	wr_vec_each(thread, &snapshot->threads)
		wr_snapshot_thread_free(thread);
	wr_vec_each(process, &snapshot->processes) {
		wr_vec_each(descriptor, &process->descriptors)
			wr_vec_free(&descriptor->watched);
		wr_vec_free(&process->descriptors);
	}
	wr_vec_free(&snapshot->threads);
	wr_vec_free(&snapshot->processes);
}

void wr_snapshot_free(struct wr_snapshot *snapshot)
{
	wr_snapshot_forget_tasks(snapshot);
	wr_vec_each(quota, &snapshot->quotas)
		wr_vec_free(&quota->rises);
	wr_vec_free(&snapshot->quotas);
	wr_vec_free(&snapshot->members);
	wr_vec_free(&snapshot->owners);
	wr_vec_free(&snapshot->command);
	wr_pool_free(&snapshot->pool);
	*snapshot = (struct wr_snapshot){ 0 };
}
