/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Queries: views as rows and columns, through the public header alone. */
#include <fcntl.h>
#include <unistd.h>

#include "support/command.h"
#include "support/suite.h"

#define CHAIN "7.2/chain.data.zst"

static void assert_error(struct wr_error *error, const char *words)
{
	ck_assert_ptr_nonnull(error);
	assert_contains(wr_error_message(error), words);
	wr_error_free(error);
}

static void keep_message(enum wr_level level, const char *message, void *arg)
{
	const char **log = arg;

	*log = text("%swaitreport: %s: %s\n", *log, level == WR_LEVEL_WARNING ? "warning" : "note",
		    message);
}

/** A query with the symbols that belong to a fixture, but without inputs. `log` may be NULL. */
static struct wr_query *empty_query(const char *recording, const char **log)
{
	const int folder = (int)strcspn(recording, "/");
	const struct wr_options options = {
		.size = sizeof(options),
		.symfs = fixture_path(text("%.*s/symfs", folder, recording)),
		.kallsyms = fixture_path(text("%.*s/kallsyms", folder, recording)),
		.log = log ? keep_message : NULL,
		.log_arg = log,
	};
	struct wr_query *query;

	assert_ok(wr_query_create(&options, &query));
	return query;
}

static struct wr_query *query_of(const char *recording, const char **log)
{
	struct wr_query *query = empty_query(recording, log);

	assert_ok(wr_query_add_path(query, fixture_path(recording)));
	return query;
}

static int count_row(const struct wr_row *row, void *count)
{
	++*(size_t *)count;
	return 0;
}

static int stop_at_once(const struct wr_row *row, void *count)
{
	return !count_row(row, count);
}

/** What a cell should be in CSV, by way of the accessor for its type. */
static const char *cell_text(const struct wr_row *row, size_t column)
{
	const char *joined = "", *function;

	switch (wr_row_type(row, column)) {
	case WR_TYPE_UNSIGNED:
		return text("%" PRIu64, wr_row_unsigned(row, column));
	case WR_TYPE_SIGNED:
		return text("%" PRId64, wr_row_signed(row, column));
	case WR_TYPE_REAL:
		return text("%.4f", wr_row_real(row, column));
	case WR_TYPE_FLAG:
		return wr_row_unsigned(row, column) ? "true" : "false";
	case WR_TYPE_TEXT:
		// CSV guards a text that a spreadsheet would take for a formula.
		return text("%s%s", *wr_row_text(row, column) == '-' ? "'" : "",
			    wr_row_text(row, column));
	case WR_TYPE_CHAIN:
		for (size_t i = 0; (function = wr_row_function(row, column, i)); i++)
			joined = text("%s%s%s", joined, i ? ";" : "", function);
		return joined;
	default:
		return "";
	}
}

struct expectation {
	struct table table;
	size_t seen;
};

static int compare_row(const struct wr_row *row, void *arg)
{
	struct expectation *expected = arg;
	const struct wr_table *table = wr_row_table(row);

	ck_assert_uint_eq(wr_table_width(table), expected->table.columns);
	for (size_t i = 0; i < expected->table.columns; i++) {
		const enum wr_type type = wr_row_type(row, i), declared = wr_table_type(table, i);

		ck_assert_str_eq(wr_table_column(table, i), expected->table.header[i]);
		ck_assert_uint_eq(wr_table_find(table, expected->table.header[i]), i);
		ck_assert(type == declared || type == WR_TYPE_NONE || declared == WR_TYPE_ANY);
		ck_assert_str_eq(cell_text(row, i),
				 cell(expected->table, expected->seen, expected->table.header[i]));
	}
	expected->seen++;
	return 0;
}

static const struct {
	const char *view, *recording, *setting, *value;
} questions[] = {
	{ "report", CHAIN },
	{ "report", CHAIN, "wakers" },
	{ "report", CHAIN, "by", "name" },
	{ "report", CHAIN, "min-wait", "1ms" },
	{ "why", CHAIN },
	{ "requests", "6.1/shop.data" },
	{ "requests", "6.1/shop.data", "slowest", "3" },
	{ "waits", CHAIN, "comm", "worker" },
	{ "waits", CHAIN, "slowest", "3" },
	{ "threads", CHAIN, "all" },
	{ "syscalls", CHAIN },
	{ "syscalls", CHAIN, "each" },
	{ "syscalls", CHAIN, "slowest", "3" },
	{ "syscalls", CHAIN, "subsystems" },
	{ "files", "7.2/files.data.zst" },
	{ "locks", "7.2/locks-zstd.data" },
	{ "cpu", "6.1/thief.data.zst" },
	{ "cpu", "6.1/thief.data.zst", "histogram" },
	{ "diff", CHAIN },
	{ "info", "6.1/storm-lost.data.zst" },
};

TEST_EACH(a_query_gives_the_commands_rows_and_messages, questions)
{
	const bool is_diff = wr_equal(row->view, "diff");
	const char *other = fixture_path("7.2/twins.data.zst"), *log = "";
	const struct run run =
		waitreport("%s --csv %s%s %s %s %s", row->view, row->setting ? "--" : "",
			   row->setting ? row->setting : "", row->value ? row->value : "",
			   fixture(row->recording), is_diff ? other : "");
	struct expectation expected = { parse_csv(run.out) };
	struct wr_query *query = query_of(row->recording, &log);

	if (is_diff)
		assert_ok(wr_query_add_path(query, other));
	if (row->setting)
		assert_ok(wr_query_set(query, row->setting, row->value));
	assert_ok(wr_query_run(query, row->view, compare_row, &expected));
	ck_assert_uint_gt(expected.seen, 0);
	ck_assert_uint_eq(expected.seen, expected.table.count);
	ck_assert_str_eq(log, run.err);
	wr_query_free(query);
}

TEST(every_view_is_listed_and_tested)
{
	size_t count = 0;

	for (const char *name; (name = wr_view_name(count)); count++) {
		size_t i = 0;

		while (i < WR_COUNT(questions) && !wr_equal(questions[i].view, name))
			i++;
		ck_assert_msg(i < WR_COUNT(questions), "no question is put to %s", name);
	}
	ck_assert_str_eq(wr_view_name(0), "report");
	ck_assert_uint_ge(count, 10);
	ck_assert_ptr_null(wr_view_name(SIZE_MAX));
}

static int keep_total(const struct wr_row *row, void *total)
{
	*(uint64_t *)total += wr_row_unsigned(row, wr_table_find(wr_row_table(row), "total_ns"));
	return 0;
}

TEST(a_filter_leaves_the_known_wait)
{
	struct wr_query *query = query_of("demo/naps-task.data", NULL);
	uint64_t sum = 0;

	assert_ok(wr_query_set(query, "focus", "sleep_100ms"));
	assert_ok(wr_query_run(query, "report", keep_total, &sum));
	ck_assert_uint_eq(sum, 100292856);
	wr_query_free(query);
}

static int probe_wrong_cells(const struct wr_row *row, void *count)
{
	const struct wr_table *table = wr_row_table(row);
	const size_t past = wr_table_find(table, "succeeded"), comm = wr_table_find(table, "comm");
	const size_t start = wr_table_find(table, "start_ns");

	ck_assert_uint_eq(past, wr_table_width(table));
	ck_assert_ptr_null(wr_table_column(table, past));
	ck_assert_int_eq(wr_table_type(table, past), WR_TYPE_NONE);
	ck_assert_int_eq(wr_row_type(row, past), WR_TYPE_NONE);
	ck_assert_int_eq(wr_row_type(row, SIZE_MAX), WR_TYPE_NONE);
	ck_assert_uint_eq(wr_row_unsigned(row, past), 0);
	ck_assert_uint_eq(wr_row_unsigned(row, comm), 0);
	ck_assert_int_eq(wr_row_signed(row, start), 0);
	ck_assert_double_eq(wr_row_real(row, start), 0);
	ck_assert_ptr_null(wr_row_text(row, start));
	ck_assert_ptr_null(wr_row_function(row, start, 0));
	return count_row(row, count);
}

TEST(a_cell_of_another_type_or_past_the_end_is_empty)
{
	struct wr_query *query = query_of(CHAIN, NULL);
	size_t count = 0;

	assert_ok(wr_query_set(query, "each", NULL));
	assert_ok(wr_query_run(query, "syscalls", probe_wrong_cells, &count));
	ck_assert_uint_gt(count, 0);
	wr_query_free(query);
}

TEST(further_tables_can_be_read_after_the_run)
{
	struct wr_query *query = query_of("6.1/thief.data.zst", NULL);
	struct expectation buckets = { csv("cpu --histogram %s", fixture("6.1/thief.data.zst")) };
	size_t count = 0;

	ck_assert_ptr_null(wr_query_table(query, "rows"));
	assert_error(wr_query_rows(query, "rows", count_row, &count), "no result");
	assert_ok(wr_query_run(query, "cpu", NULL, NULL));
	ck_assert_str_eq(wr_table_column(wr_query_table(query, "migrations"), 0), "from_cpu");
	assert_ok(wr_query_rows(query, "histograms", compare_row, &buckets));
	ck_assert_uint_eq(buckets.seen, buckets.table.count);
	ck_assert_ptr_null(wr_query_table(query, "events"));
	assert_error(wr_query_rows(query, "events", count_row, &count),
		     "cpu has no table called 'events'");
	wr_query_free(query);
}

static int keep_verdict(const struct wr_row *row, void *verdict)
{
	if (wr_equal(wr_row_text(row, 0), "regression"))
		*(uint64_t *)verdict = wr_row_unsigned(row, 1);
	return 0;
}

TEST_TIMES(diff_gives_its_verdict_as_a_fact, 2)
{
	struct wr_query *query = query_of("7.2/twins.data.zst", NULL);
	uint64_t verdict = 2;

	assert_ok(wr_query_add_path(query, fixture_path(turn ? CHAIN : "7.2/twins.data.zst")));
	assert_ok(wr_query_set(query, "fail-over", "1ms"));
	assert_ok(wr_query_run(query, "diff", NULL, NULL));
	assert_ok(wr_query_rows(query, "facts", keep_verdict, &verdict));
	ck_assert_uint_eq(verdict, (uint64_t)turn);
	wr_query_free(query);
}

TEST_TIMES(diff_takes_its_runs_as_settings, 2)
{
	struct wr_query *query;
	uint64_t verdict = 2;

	assert_ok(wr_query_create(NULL, &query));
	assert_ok(wr_query_set(query, "fail-over-count", "10%"));
	assert_ok(wr_query_set(query, "before", fixture_path("7.2/twins.data.zst")));
	assert_error(wr_query_set(query, "after", ""), "takes a recording");
	assert_error(wr_query_run(query, "diff", NULL, NULL), "give --after too");
	assert_ok(wr_query_set(
		query, "after",
		fixture_path(turn ? "6.1/storm-lost.data.zst" : "7.2/twins.data.zst")));
	assert_ok(wr_query_run(query, "diff", NULL, NULL));
	assert_ok(wr_query_rows(query, "facts", keep_verdict, &verdict));
	ck_assert_uint_eq(verdict, (uint64_t)turn);

	const struct wr_table *total = wr_query_table(query, "total");

	ck_assert_uint_lt(wr_table_find(total, "before_max_ns"), wr_table_width(total));
	wr_query_free(query);
}

TEST(a_streamed_table_is_not_kept)
{
	struct wr_query *query = query_of(CHAIN, NULL);
	size_t count = 0;

	assert_ok(wr_query_run(query, "waits", NULL, NULL));
	ck_assert_ptr_nonnull(wr_query_table(query, "rows"));
	assert_error(wr_query_rows(query, "rows", count_row, &count), "not kept");
	wr_query_free(query);
}

TEST_TIMES(the_callback_can_stop_the_rows, 2)
{
	const bool is_streamed = turn;
	struct wr_query *query = query_of(CHAIN, NULL);
	size_t count = 0;

	assert_ok(wr_query_run(query, is_streamed ? "waits" : "report", stop_at_once, &count));
	ck_assert_uint_eq(count, 1);
	ck_assert(is_streamed == !wr_query_table(query, "rows"));
	assert_error(wr_query_run(query, "report", NULL, NULL), "create another");
	assert_error(wr_query_set(query, "all", NULL), "create another");
	wr_query_free(query);
}

TEST(the_default_view_follows_the_recording)
{
	const char *log = "";
	struct wr_query *query = query_of("6.1/sleeps-syscalls-only.data", &log);

	assert_ok(wr_query_run(query, NULL, NULL, NULL));
	ck_assert_str_eq(wr_table_column(wr_query_table(query, "rows"), 0), "syscall");
	assert_contains(log, "so this is the syscalls view");
	wr_query_free(query);
	query = query_of("6.1/sleeps-syscalls-only.data", NULL);
	assert_error(wr_query_run(query, "report", NULL, NULL), "record with: perf record");
	ck_assert_ptr_null(wr_query_table(query, "rows"));
	wr_query_free(query);
}

TEST(descriptors_are_summed_like_paths_and_stay_open)
{
	const int fds[] = { open(fixture_path(CHAIN), O_RDONLY),
			    open(fixture_path("7.2/twins.data.zst"), O_RDONLY) };
	struct expectation expected = { csv("threads %s %s", fixture(CHAIN),
					    fixture_path("7.2/twins.data.zst")) };
	struct wr_query *query = empty_query(CHAIN, NULL);

	for (size_t i = 0; i < WR_COUNT(fds); i++)
		assert_ok(wr_query_add_fd(query, fds[i]));
	assert_ok(wr_query_run(query, "threads", compare_row, &expected));
	ck_assert_uint_eq(expected.seen, expected.table.count);
	wr_query_free(query);
	for (size_t i = 0; i < WR_COUNT(fds); i++)
		ck_assert_int_eq(close(fds[i]), 0);
}

TEST(a_refused_setting_changes_nothing)
{
	struct wr_query *query = query_of(CHAIN, NULL);
	struct expectation expected = { csv("threads %s", fixture(CHAIN)) };

	assert_error(wr_query_set(query, "colour", "red"), "no setting called 'colour'");
	assert_error(wr_query_set(query, "tid", NULL), "needs a value");
	assert_error(wr_query_set(query, "all", "yes"), "takes no value");
	assert_error(wr_query_set(query, "tid", "1,x"), "not '1,x'");
	assert_error(wr_query_set(query, "by", "cpu"), "thread, process or name");
	assert_ok(wr_query_run(query, "threads", compare_row, &expected));
	ck_assert_uint_eq(expected.seen, expected.table.count);
	wr_query_free(query);
}

TEST(a_wrong_question_says_what_is_wrong)
{
	struct wr_query *query = empty_query(CHAIN, NULL);

	assert_error(wr_query_run(query, "report", NULL, NULL), "no recording");
	assert_error(wr_query_add_fd(query, -1), "open descriptor");
	assert_ok(wr_query_add_path(query, "missing.data"));
	assert_error(wr_query_run(query, "lock", NULL, NULL), "no view called 'lock'");
	assert_error(wr_query_run(query, "diff", NULL, NULL), "takes 2 recordings, not 1");
	assert_ok(wr_query_set(query, "wakers", NULL));
	assert_error(wr_query_run(query, "locks", NULL, NULL),
		     "--wakers is not an option of locks");
	assert_error(wr_query_run(query, "report", NULL, NULL), "missing.data");
	wr_query_free(query);
	assert_error(wr_query_create(&(struct wr_options){ 0 }, &query), "no size");
	ck_assert_ptr_null(query);
	wr_query_free(NULL);
}

TEST(a_filter_that_matches_nothing_and_a_twin_are_logged)
{
	const char *log = "";
	struct wr_query *query = query_of(CHAIN, &log);
	size_t rows = 0;

	assert_ok(wr_query_add_path(query, fixture_path(CHAIN)));
	assert_ok(wr_query_set(query, "comm", "nosuch"));
	assert_ok(wr_query_run(query, "waits", count_row, &rows));
	ck_assert_uint_eq(rows, 0);
	assert_contains(log, "warning: --comm 'nosuch' matches no thread");
	assert_contains(log, "is given twice, and is counted once");
	wr_query_free(query);
}
