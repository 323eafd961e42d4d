/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The waits view: single waits, streamed in the order of their ends; or only the slowest. */
#include "analysis/view/view.h"
#include "analysis/view/notes.h"
#include "analysis/waits/waits.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS
};

static const struct wr_column columns[] = {
	// clang-format off
	{ "start_ns", WR_TYPE_UNSIGNED },
	{ "duration_ns", WR_TYPE_UNSIGNED },
	WR_WHO_COLUMNS,
	{ "cpu", WR_TYPE_UNSIGNED },
	{ "state", WR_TYPE_TEXT },
	{ "bound", WR_TYPE_TEXT },
	{ "ended_by", WR_TYPE_TEXT },
	{ "syscall", WR_TYPE_TEXT },
	WR_WAKER_COLUMNS,
	{ "callchain", WR_TYPE_CHAIN },
	{ "subsystem", WR_TYPE_TEXT },
	{ NULL },
	// clang-format on
};

static void put_row(void *row, const struct wr_wait *wait)
{
	wr_put_unsigned(row, wait->start);
	wr_put_unsigned(row, wait->end - wait->start);
	wr_put_who(row, wait->who);
	wr_put_id(row, wait->cpu);
	wr_put_state(row, wait->state);
	wr_put_bound(row, wait->bound);
	wr_put_string(row, wr_ending_name(wait->ended_by));
	wr_put_text(row, wait->syscall_name);
	wr_put_waker(row, &wait->waker);
	wr_put_chain(row, wait->named_chain);
	wr_put_string(row, wr_subsystem_name(wait->subsystem));
	wr_end_row(row);
}

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_waits *waits = state;

	waits->slowest = settings->slowest;
	waits->take = put_row;
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct wr_waits *waits = state;

	waits->arg = &reading->stream;
	wr_waits_attach(waits, &reading->scope);
	return wr_need_waits(reading, NEEDS);
}

static struct wr_error *collect(void *waits, struct wr_reading *reading)
{
	wr_waits_collect(waits);
	return wr_check_waits(reading);
}

static void finish(void *waits, struct wr_reading *reading)
{
	wr_waits_finish(waits);
}

static void free_state(void *waits)
{
	wr_waits_free(waits);
}

const struct wr_view wr_waits_view = {
	.name = "waits",
	.takes = "slowest",
	.can_answer = wr_scope_has_waits,
	.needs = NEEDS,
	.size = sizeof(struct wr_waits),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns } },
};
