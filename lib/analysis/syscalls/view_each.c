/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls view as a listing of single syscalls, with their arguments and their callers. */
#include <inttypes.h>

#include "analysis/syscalls/single.h"
#include "analysis/syscalls/variants.h"
#include "analysis/syscalls/view_parts.h"

/** Where in the program a named chain is: the calling function and its "file:line", as texts. */
struct caller {
	bool known;
	uint32_t function, source;
};

struct syscall_listing {
	struct wr_single_syscalls syscalls;
	struct wr_row *stream;
	/** Room for the current row's arguments. */
	wr_line arguments;
	/** By named chain. */
	WR_VEC(struct caller) callers;
};

static struct caller caller_of(struct syscall_listing *listing, uint32_t named_chain)
{
	struct wr_name_table *names = listing->stream->names;
	struct caller *caller = wr_vec_at(&listing->callers, named_chain);
	const struct wr_named_frame *frame =
		caller->known ? NULL : wr_name_table_caller(names, named_chain);

	caller->known = true;
	if (frame)
		caller->function = frame->function;
	if (frame && frame->source) {
		WR_AUTO_FREE char *source = wr_format(
			"%s:%" PRIu32, wr_name_table_text(names, frame->source), frame->line);

		caller->source = wr_name_table_add_text(names, source);
	}
	return *caller;
}

/** Small results of such syscalls are more likely to be counts or codes than addresses. */
static bool returned_address(const struct wr_row *row, const struct wr_single_syscall *syscall)
{
	return syscall->outcome == WR_SUCCEEDED && (uint64_t)syscall->result > UINT16_MAX &&
	       wr_returns_address(wr_name_table_text(row->names, syscall->syscall_name));
}

static const struct wr_column columns[] = {
	// clang-format off
	{ "start_ns", WR_TYPE_UNSIGNED },
	{ "duration_ns", WR_TYPE_UNSIGNED },
	WR_WHO_COLUMNS,
	{ "syscall", WR_TYPE_TEXT },
	{ "arguments", WR_TYPE_TEXT },
	{ "result", WR_TYPE_SIGNED },
	{ "error", WR_TYPE_TEXT },
	{ "resumed", WR_TYPE_FLAG },
	WR_SYSCALL_TIME_COLUMNS,
	{ "caller", WR_TYPE_TEXT },
	{ "source", WR_TYPE_TEXT },
	{ "callchain", WR_TYPE_CHAIN },
	{ "succeeded", WR_TYPE_FLAG, .internal = true },
	{ "failed", WR_TYPE_FLAG, .internal = true },
	{ "address", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static void put_row(void *arg, const struct wr_single_syscall *syscall)
{
	struct syscall_listing *listing = arg;
	struct wr_row *row = listing->stream;
	const struct caller caller = caller_of(listing, syscall->named_chain);
	const char *arguments =
		syscall->has_args ? wr_arguments_text(&syscall->arguments, &listing->arguments)
				  : NULL;
	const bool is_address = returned_address(row, syscall);
	const struct wr_syscall_sums sums = {
		.stats.total = syscall->time.end - syscall->time.start,
		.waited = syscall->time.waited,
		.queued = syscall->time.queued,
		.bounds = wr_bounds_of(syscall->bound),
		.wait_bounds = syscall->time.wait_bounds,
		.has_wait = syscall->time.has_wait,
		.lacks_run = !syscall->time.has_run,
	};

	wr_begin_row(row);
	wr_put_unsigned(row, syscall->time.start);
	wr_put_unsigned(row, sums.stats.total);
	wr_put_who(row, syscall->who);
	wr_put_text(row, syscall->syscall_name);
	wr_put_string(row, arguments);
	if (syscall->outcome == WR_NO_RESULT)
		wr_put_nothing(row);
	else
		wr_put_signed(row, syscall->result);
	wr_put_text(row, syscall->error);
	wr_put_flag(row, syscall->resumed);
	wr_put_syscall_times(row, &sums);
	wr_put_text(row, caller.function);
	wr_put_text(row, caller.source);
	wr_put_chain(row, syscall->named_chain);
	wr_put_flag(row, syscall->outcome == WR_SUCCEEDED);
	wr_put_flag(row, syscall->outcome == WR_FAILED);
	wr_put_unsigned_if(row, is_address,
			   syscall->arguments.narrow ? (uint32_t)syscall->result
						     : (uint64_t)syscall->result);
	wr_end_row(row);
}

static void start(void *state, const struct wr_settings *settings)
{
	struct syscall_listing *listing = state;

	listing->syscalls.slowest = settings->slowest;
	listing->syscalls.take = put_row;
	listing->syscalls.arg = listing;
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct syscall_listing *listing = state;

	listing->stream = &reading->stream;
	wr_single_syscalls_attach(&listing->syscalls, &reading->scope);
	return wr_need_syscalls(reading, WR_SYSCALLS_NEEDS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_single_syscalls *syscalls = &((struct syscall_listing *)state)->syscalls;

	wr_single_syscalls_collect(syscalls);
	wr_note_syscall_limits(reading, WR_SYSCALLS_NEEDS);
	if (!syscalls->slowest && syscalls->with_chains < syscalls->count / 2)
		wr_note(&reading->diag,
			"only calls that waited can have a caller here; for all, record "
			"raw_syscalls:sys_enter with --call-graph and without /call-graph=no/");
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_single_syscalls *syscalls = &((struct syscall_listing *)state)->syscalls;

	wr_note_unseen_syscalls(reading, &syscalls->waits);
	wr_single_syscalls_finish(syscalls);
}

static void free_state(void *state)
{
	struct syscall_listing *listing = state;

	wr_single_syscalls_free(&listing->syscalls);
	wr_vec_free(&listing->arguments);
	wr_vec_free(&listing->callers);
}

const struct wr_view wr_each_syscall_view = {
	.name = "syscalls",
	.needs_lines = true,
	.size = sizeof(struct syscall_listing),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns } },
};
