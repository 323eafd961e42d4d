/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The locks view: waits by lock, waiter and releaser. Its state is a `struct wr_locks`. */
#include "analysis/view/view.h"
#include "analysis/locks/locks.h"
#include "analysis/view/notes.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS
};

static bool can_answer(const struct wr_scope *scope)
{
	const struct wr_contents *contents = scope->contents;

	return wr_scope_has_waits(scope) &&
	       (contents->switch_chains || contents->syscalls || contents->off_cpu);
}

static struct wr_error *attach(void *locks, struct wr_reading *reading)
{
	wr_locks_attach(locks, &reading->scope);
	if (can_answer(&reading->scope))
		return NULL;
	return wr_refuse(reading, NEEDS,
			 wr_scope_has_waits(&reading->scope)
				 ? "has neither call chains nor syscalls to tell waits for locks by"
				 : "has no events about waiting");
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_locks *locks = state;
	const struct wr_contents *contents = reading->scope.contents;

	wr_locks_collect(locks);
	if (locks->lacks_addresses && !contents->syscalls)
		wr_note_lack(
			reading, NEEDS,
			"locks are told apart by call site, as their addresses were not recorded");
	else if (locks->rows.count && !contents->wakeup_chains)
		wr_note_lack(reading, NEEDS,
			     "the chains that released the locks were not recorded");
	return wr_check_waits(reading);
}

static void finish(void *locks, struct wr_reading *reading)
{
	wr_locks_sort(locks);
}

static void free_state(void *locks)
{
	wr_locks_free(locks);
}

static const struct wr_column columns[] = {
	// clang-format off
	{ "lock", WR_TYPE_TEXT },
	{ "kind", WR_TYPE_TEXT },
	{ "pid", WR_TYPE_UNSIGNED },
	{ "comm", WR_TYPE_TEXT },
	{ "count", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "p50_ns", WR_TYPE_UNSIGNED },
	{ "p99_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "waiter_callchain", WR_TYPE_CHAIN },
	{ "releaser", WR_TYPE_TEXT },
	{ "releaser_callchain", WR_TYPE_CHAIN },
	{ "releaser_wait_ns", WR_TYPE_UNSIGNED },
	{ "releaser_wait_state", WR_TYPE_TEXT },
	{ "releaser_wait_syscall", WR_TYPE_TEXT },
	{ "releaser_wait_callchain", WR_TYPE_CHAIN },
	{ NULL },
	// clang-format on
};

static struct wr_extent measure(const void *state)
{
	const struct wr_locks *locks = state;
	struct wr_extent extent = { locks->rows.count };

	wr_vec_each(sum, &locks->rows)
		extent.total += sum->stats.total;
	return extent;
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_locks *locks = state;

	wr_vec_each(sum, &locks->rows) {
		const struct wr_lock *lock = wr_locks_lock(locks, sum->key.lock);

		wr_put_text(row, lock->name);
		wr_put_string(row, wr_lock_kind_name(lock->kind));
		wr_put_id(row, sum->key.waiter.pid);
		wr_put_text(row, sum->key.waiter.comm);
		wr_put_unsigned(row, sum->stats.count);
		wr_put_unsigned(row, sum->stats.total);
		wr_put_unsigned(row, sum->stats.max);
		wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 50));
		wr_put_unsigned(row, wr_stats_percentile(&sum->stats, 99));
		wr_put_bounds(row, sum->bounds);
		wr_put_chain(row, sum->key.named_chain);
		wr_put_text(row, wr_named_waker_text(row->names, &sum->key.releaser));
		wr_put_chain(row, sum->key.releaser.named_chain);
		wr_put_unsigned(row, sum->releaser_waited);
		wr_put_string(row, sum->holdup.total ? wr_state_name(sum->holdup.state) : "");
		wr_put_text(row, sum->holdup.syscall_name);
		wr_put_chain(row, sum->holdup.named_chain);
		if (!wr_end_row(row))
			break;
	}
}

const struct wr_view wr_locks_view = {
	.name = "locks",
	.can_answer = can_answer,
	.needs = NEEDS,
	.size = sizeof(struct wr_locks),
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns, put_rows, measure } },
};
