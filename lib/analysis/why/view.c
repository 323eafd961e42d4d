/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The why view: the parts of one thread's critical path. Its state is a `struct wr_why`. */
#include <inttypes.h>

#include "analysis/view/notes.h"
#include "analysis/view/view.h"
#include "analysis/why/why.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS | WR_NEED_WALL
};

static struct wr_error *attach(void *why, struct wr_reading *reading)
{
	wr_why_attach(why, &reading->scope);
	return wr_need_waits(reading, NEEDS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_why *why = state;
	const struct wr_scope *scope = &reading->scope;
	const bool picks = wr_filter_picks_threads(scope->filter);
	struct wr_error *error = wr_check_waits(reading);

	if (error)
		return error;
	if (!wr_why_collect(why))
		return wr_error_create(
			"%s has %s; `waitreport threads --all` lists its threads, and --tid picks one",
			reading->name,
			picks ? "no such thread" : "no command of its own to explain");
	if (why->other_matches)
		wr_note(&reading->diag,
			"%" PRIu32
			" threads match, and this is the one that lived longest; --tid picks another",
			why->other_matches + 1);
	if (wr_why_picks_timekeeper(scope))
		wr_note(&reading->diag,
			"`sleep` only timed this recording; `waitreport threads` lists the threads, and --tid picks one");
	if (!scope->contents->wakeups && !scope->contents->delays)
		wr_note_lack(
			reading, NEEDS,
			"wake-ups were not recorded, so the path follows only exits and timers");
	return NULL;
}

static void finish(void *why, struct wr_reading *reading)
{
	wr_why_sort(why);
}

static void free_state(void *why)
{
	wr_why_free(why);
}

static const struct wr_column columns[] = {
	// clang-format off
	WR_WHO_COLUMNS,
	{ "state", WR_TYPE_TEXT },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "callchain", WR_TYPE_CHAIN },
	{ "count", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "syscall", WR_TYPE_TEXT },
	{ "waits_for", WR_TYPE_TEXT },
	{ "waker", WR_TYPE_TEXT },
	{ "waker_kind", WR_TYPE_TEXT },
	{ "via", WR_TYPE_TEXT },
	{ "via_inferred", WR_TYPE_FLAG },
	{ NULL },
	// clang-format on
};

static struct wr_extent measure(const void *state)
{
	const struct wr_why *why = state;

	return (struct wr_extent){ why->parts.count, why->total };
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_why *why = state;

	wr_vec_each(part, &why->parts) {
		const struct wr_path_part_key *key = &part->key;

		wr_put_who(row, key->who);
		wr_put_state(row, key->state);
		wr_put_unsigned(row, part->stats.total);
		wr_put_chain(row, key->named_chain);
		wr_put_unsigned(row, part->stats.count);
		wr_put_bound(row, key->bound);
		wr_put_text(row, key->syscall_name);
		wr_put_text(row, key->object);
		wr_put_text(row, wr_named_waker_text(row->names, &key->waker));
		wr_put_string(row,
			      wr_is_asleep(key->state) ? wr_waker_kind_name(key->waker.kind) : "");
		wr_put_text(row,
			    wr_route_text(&why->routes, row->names, key->route, key->who.comm));
		wr_put_flag(row, wr_route_is_inferred(&why->routes, key->route));
		if (!wr_end_row(row))
			break;
	}
}

const struct wr_view wr_why_view = {
	.name = "why",
	.can_answer = wr_scope_has_waits,
	.needs = NEEDS,
	.size = sizeof(struct wr_why),
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns, put_rows, measure } },
};
