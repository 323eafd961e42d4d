/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Both ways into the library: each wait of 10 ms or more from the spans, and then the report view's
 * sums of the same waits. Usage: example RECORDING [SYMFS KALLSYMS]
 */
#include <inttypes.h>
#include <stdio.h>
#include <waitreport/waitreport.h>

static int print_wait(struct wr_recording *recording, const struct wr_span *span, void *out)
{
	const uint32_t chain = wr_span_chain(span);

	if (!wr_state_is_wait(wr_span_state(span)) || wr_span_duration_ns(span) < 10000000)
		return 0;
	fprintf(out, "%" PRIu64 " ns (%s): %s in %s at", wr_span_duration_ns(span),
		wr_bound_name(wr_span_bound(span)), wr_span_comm(recording, span),
		wr_span_syscall_name(recording, span));
	for (size_t i = 0; i < wr_chain_user_depth(recording, chain); i++)
		fprintf(out, " %s", wr_chain_function(recording, chain, i));
	fputc('\n', out);
	return 0;
}

static struct wr_error *print_spans(const char *path, const struct wr_options *options)
{
	struct wr_recording *recording = NULL;
	struct wr_error *error = wr_recording_open(&path, 1, options, &recording);

	if (!error)
		error = wr_recording_read(recording, print_wait, stdout);
	wr_recording_close(recording);
	return error;
}

static int print_sum(const struct wr_row *row, void *out)
{
	const struct wr_table *table = wr_row_table(row);

	fprintf(out, "%s spent %" PRIu64 " ns in %s\n",
		wr_row_text(row, wr_table_find(table, "comm")),
		wr_row_unsigned(row, wr_table_find(table, "total_ns")),
		wr_row_text(row, wr_table_find(table, "syscall")));
	return 0;
}

/* The same as: waitreport report --min-wait 10ms --csv RECORDING */
static struct wr_error *print_view(const char *path, const struct wr_options *options)
{
	struct wr_query *query = NULL;
	struct wr_error *error = wr_query_create(options, &query);

	if (!error)
		error = wr_query_add_path(query, path);
	if (!error)
		error = wr_query_set(query, "min-wait", "10ms");
	if (!error)
		error = wr_query_run(query, "report", print_sum, stdout);
	wr_query_free(query);
	return error;
}

static void print_warning(enum wr_level level, const char *message, void *out)
{
	if (level == WR_LEVEL_WARNING)
		fprintf(out, "warning: %s\n", message);
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "perf.data";
	const struct wr_options options = { .size = sizeof(options),
					    .symfs = argc > 2 ? argv[2] : NULL,
					    .kallsyms = argc > 3 ? argv[3] : NULL,
					    .log = print_warning,
					    .log_arg = stderr };
	struct wr_error *error = print_spans(path, &options);

	if (!error)
		error = print_view(path, &options);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", wr_error_message(error));
	wr_error_free(error);
	return 1;
}
