/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/view.h"

#include "analysis/syscalls/view_parts.h"
#include "analysis/view/view.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS | WR_NEED_FILES
};

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_files *files = state;

	files->waits.grouped = true;
	files->waits.grouping = settings->grouping_given ? settings->grouping : WR_BY_PROCESS;
}

static struct wr_error *attach(void *files, struct wr_reading *reading)
{
	wr_files_attach(files, &reading->scope);
	return wr_need_syscalls(reading, NEEDS);
}

void wr_note_unnamed_files(struct wr_reading *reading, const struct wr_files *files)
{
	const bool paths = files->lacks_paths && !reading->scope.contents->paths;
	const bool addresses = files->lacks_addresses && !reading->scope.contents->sockets;
	WR_AUTO_FREE char *line = wr_advice(reading, NEEDS);

	if (paths || addresses)
		wr_note(&reading->diag,
			"%s%s%s were not recorded; to get them, use `waitreport record`, or: %s",
			paths ? "paths" : "", paths && addresses ? " and " : "",
			addresses ? "TCP addresses" : "", line);
}

static struct wr_error *collect(void *files, struct wr_reading *reading)
{
	wr_files_collect(files);
	wr_note_unnamed_files(reading, files);
	wr_note_syscall_limits(reading, NEEDS);
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_files *files = state;

	wr_files_sort(files);
	wr_note_unseen_syscalls(reading, &files->waits);
}

static void free_state(void *files)
{
	wr_files_free(files);
}

static const struct wr_column columns[] = {
	// clang-format off
	WR_WHO_COLUMNS,
	{ "fd", WR_TYPE_UNSIGNED },
	{ "target", WR_TYPE_TEXT },
	{ "kind", WR_TYPE_TEXT },
	{ "guessed", WR_TYPE_FLAG },
	{ "syscall", WR_TYPE_TEXT },
	{ "calls", WR_TYPE_UNSIGNED },
	{ "errors", WR_TYPE_UNSIGNED },
	{ "bytes", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	WR_SYSCALL_TIME_COLUMNS,
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "percent", WR_TYPE_REAL },
	{ "waker", WR_TYPE_TEXT },
	{ "waker_tid", WR_TYPE_UNSIGNED },
	{ "waker_ns", WR_TYPE_UNSIGNED },
	{ "callchain", WR_TYPE_CHAIN },
	{ NULL },
	// clang-format on
};

static struct wr_extent measure(const void *state)
{
	const struct wr_files *files = state;
	struct wr_extent extent = { files->rows.count };

	wr_vec_each(sum, &files->rows)
		extent.total += sum->sums.stats.total;
	return extent;
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_files *files = state;

	wr_vec_each(sum, &files->rows) {
		const struct wr_syscall_group *group = &files->waits.groups.data[sum->key.group];

		wr_put_who(row, group->who);
		wr_put_id(row, sum->key.fd);
		wr_put_text(row, sum->key.target);
		wr_put_string(row, wr_file_kind_name(sum->key.kind));
		wr_put_flag(row, sum->guessed);
		wr_put_text(row, sum->key.syscall_name);
		wr_put_unsigned(row, sum->sums.stats.count);
		wr_put_unsigned(row, sum->sums.errors);
		wr_put_unsigned_if(row, sum->has_bytes, sum->bytes);
		wr_put_unsigned(row, sum->sums.stats.total);
		wr_put_syscall_times(row, &sum->sums);
		wr_put_unsigned(row, sum->sums.stats.max);
		wr_put_real(row, wr_percent_of(sum->sums.stats.total, group->time));
		wr_put_text(row, wr_named_waker_text(row->names, &sum->waker));
		wr_put_id(row, sum->waker.kind == WR_WAKER_THREAD ? sum->waker.who.tid : -1);
		wr_put_unsigned(row, sum->waker_time);
		wr_put_chain(row, sum->named_chain);
		if (!wr_end_row(row))
			break;
	}
}

const struct wr_view wr_files_view = {
	.name = "files",
	.takes = "by",
	.can_answer = wr_scope_has_syscalls,
	.needs = NEEDS,
	.size = sizeof(struct wr_files),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns, put_rows, measure } },
};
