/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view: time in syscalls by descriptor and target. Its state is a `struct wr_files`. */
#include "analysis/view/view.h"
#include "analysis/files/files.h"
#include "analysis/syscalls/view_parts.h"
#include "linux/registers.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS | WR_NEED_FILES
};

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_files *files = state;

	files->waits.grouped = true;
	files->waits.grouping = settings->grouping_given ? settings->grouping : WR_BY_PROCESS;
}

static bool can_answer(const struct wr_scope *scope)
{
	return wr_scope_has_syscalls(scope) ||
	       (scope->contents->switch_registers &&
		wr_registers_keep_arguments(wr_architecture_of(scope->description->machine->arch)));
}

static struct wr_error *attach(void *files, struct wr_reading *reading)
{
	wr_files_attach(files, &reading->scope);
	return can_answer(&reading->scope) ? NULL : wr_need_syscalls(reading, NEEDS);
}

static void note_glimpses(struct wr_reading *reading)
{
	wr_note_lack(
		reading, NEEDS,
		"calls without syscall events are read from the registers of their sleeps: each sleep "
		"counts as a call, the other calls are missing, and so are opens and closes");
}

/** Note which events would have named more of the collected recording's files and sockets. */
static void note_unnamed(struct wr_reading *reading, const struct wr_files *files)
{
	const bool paths = files->lacks_paths && !reading->scope.contents->paths;
	const bool addresses = files->lacks_addresses && !reading->scope.contents->sockets;
	WR_AUTO_FREE char *line = wr_advice(reading, NEEDS);

	if (paths || addresses)
		wr_note(&reading->diag, "%s%s%s were not recorded; to get them%s: %s",
			paths ? "paths" : "", paths && addresses ? " and " : "",
			addresses ? "TCP addresses" : "",
			reading->scope.description->snapshot ? "" : ", use `waitreport record`, or",
			line);
}

static void note_limits(struct wr_reading *reading, const struct wr_files *files,
			unsigned int needs)
{
	const struct wr_contents *contents = reading->scope.contents;

	if (!contents->syscalls || (files->glimpses && !wr_has_all_syscalls(contents)))
		note_glimpses(reading);
	if (files->lacks_faulted_files && !contents->major_faults)
		wr_note_lack(reading, NEEDS, "the files behind page faults were not recorded");
	if (!contents->syscalls)
		return;
	note_unnamed(reading, files);
	wr_note_syscall_limits(reading, needs);
}

static struct wr_error *collect(void *files, struct wr_reading *reading)
{
	wr_files_collect(files);
	note_limits(reading, files, NEEDS);
	return NULL;
}

static void note_briefly(const void *files, struct wr_reading *reading)
{
	note_limits(reading, files, WR_SYSCALLS_NEEDS);
}

static void keep_journal(void *state, struct wr_journal *journal)
{
	((struct wr_files *)state)->journal = journal;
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
	// The chain reaches the program's own code. The C library's would only repeat the syscall.
	{ "has_caller", WR_TYPE_FLAG, .internal = true },
	// The waker's share of the waiting; empty unless it is a thread that explains the time.
	{ "waker_percent", WR_TYPE_REAL, .internal = true },
	{ "entry", WR_TYPE_UNSIGNED, .internal = true },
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

static bool has_caller(const struct wr_name_table *names, uint32_t named_chain)
{
	const struct wr_named_frame *caller = wr_name_table_caller(names, named_chain);

	return caller && !wr_frame_is_runtime(caller);
}

static bool put_row(struct wr_row *row, const struct wr_files *files, const struct wr_file_row *sum)
{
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
	wr_put_flag(row, has_caller(row->names, sum->named_chain));
	if (sum->waker.kind == WR_WAKER_THREAD &&
	    wr_explains(sum->waker_time, sum->sums.stats.total))
		wr_put_real(row, wr_percent_of(sum->waker_time, sum->sums.waited));
	else
		wr_put_nothing(row);
	wr_put_unsigned(row, wr_pool_find(&files->keys, &sum->key, sizeof(sum->key)));
	return wr_end_row(row);
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_files *files = state;

	wr_vec_each(sum, &files->rows)
		if (!put_row(row, files, sum))
			break;
}

/** The large rows are the first ones. */
static size_t count_large(const wr_file_rows *rows, const struct wr_row *row, uint64_t total)
{
	return wr_vec_first(sum, rows, !wr_is_large(row, sum->sums.stats.total, total));
}

static void put_large_rows(const void *state, struct wr_row *row)
{
	wr_file_rows rows = { 0 };

	wr_files_brief_rows(state, &rows);

	const size_t count = count_large(&rows, row, measure(state).total);

	for (size_t i = 0; i < count; i++)
		put_row(row, state, &rows.data[i]);
	wr_vec_free(&rows);
}

static const struct wr_column family_columns[] = {
	// clang-format off
	WR_WHO_COLUMNS,
	// Empty in the last row, if that sums the families that are small themselves.
	{ "family", WR_TYPE_TEXT },
	{ "syscall", WR_TYPE_TEXT },
	{ "rows", WR_TYPE_UNSIGNED },
	{ "calls", WR_TYPE_UNSIGNED },
	{ "bytes", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	WR_SYSCALL_TIME_COLUMNS,
	{ NULL },
	// clang-format on
};

static void put_family(struct wr_row *row, const struct wr_file_family *family, const char *name)
{
	wr_put_who(row, (struct wr_who){ family->comm, -1, -1 });
	wr_put_string(row, name);
	wr_put_text(row, family->syscall_name);
	wr_put_unsigned(row, family->rows);
	wr_put_unsigned(row, family->sums.stats.count);
	wr_put_unsigned_if(row, family->has_bytes, family->bytes);
	wr_put_unsigned(row, family->sums.stats.total);
	wr_put_syscall_times(row, &family->sums);
	wr_end_row(row);
}

/** A server's time is often in thousands of small rows, which are much together. */
static void put_families(const void *state, struct wr_row *row)
{
	const uint64_t total = measure(state).total;
	wr_file_families families = { 0 };
	struct wr_file_family rest = { 0 };
	wr_file_rows rows = { 0 };

	wr_files_brief_rows(state, &rows);
	wr_files_families(state, &rows, count_large(&rows, row, total), &families);
	wr_vec_free(&rows);
	wr_vec_each(family, &families) {
		if (wr_is_large(row, family->sums.stats.total, total)) {
			put_family(row, family, wr_name_table_text(row->names, family->family));
		} else {
			rest.rows += family->rows;
			wr_syscall_sums_merge(&rest.sums, &family->sums);
		}
	}
	wr_vec_free(&families);
	if (rest.rows)
		put_family(row, &rest, NULL);
}

const struct wr_view wr_files_view = {
	.name = "files",
	.takes = "by",
	.can_answer = can_answer,
	.needs = NEEDS,
	.size = sizeof(struct wr_files),
	.start = start,
	.attach = attach,
	.collect = collect,
	.note_briefly = note_briefly,
	.keep_journal = keep_journal,
	.finish = finish,
	.free = free_state,
	.tables = {
		{ "rows", columns, put_rows, measure },
		{ "large_rows", columns, put_large_rows, .internal = true },
		{ "families", family_columns, put_families, .internal = true },
	},
};
