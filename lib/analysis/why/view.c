/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/why/view.h"

#include <inttypes.h>

#include "analysis/view/notes.h"
#include "analysis/view/runtime_notes.h"
#include "analysis/view/view.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS | WR_NEED_WALL
};

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct wr_why_result *result = state;

	wr_why_attach(&result->why, &reading->scope);
	return wr_need_waits(reading, NEEDS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_why *why = &((struct wr_why_result *)state)->why;
	const struct wr_scope *scope = &reading->scope;
	struct wr_error *error = wr_check_waits(reading);

	if (error)
		return error;
	if (!wr_why_collect(why, reading))
		return wr_error_create(
			"%s has no such thread; `waitreport threads --all` lists its threads, and --tid picks one",
			reading->name);
	wr_note_runtimes(reading);
	if (why->other_matches)
		wr_note(&reading->diag,
			"%" PRIu32
			" threads match, and this is the one that lived longest; --tid picks another",
			why->other_matches + 1);
	if (scope->facts->system_wide && !why->who.tid && wr_scope_command_is_sleep(scope))
		wr_note(&reading->diag,
			"`sleep` only timed this recording, so this is about all threads; --pid picks a program");
	if (!scope->contents->wakeups && !scope->contents->delays)
		wr_note_lack(
			reading, NEEDS,
			"wake-ups were not recorded, so the path follows only exits and timers");
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_why_result *result = state;

	wr_why_sort(&result->why);
	wr_findings_make(&result->why, &result->why.pools, reading, &result->findings);
}

static void free_state(void *state)
{
	struct wr_why_result *result = state;

	wr_why_free(&result->why);
	wr_findings_free(&result->findings);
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
	{ "queued_ns", WR_TYPE_UNSIGNED },
	{ "throttled_ns", WR_TYPE_UNSIGNED },
	{ "idle", WR_TYPE_FLAG },
	{ "target", WR_TYPE_TEXT },
	{ "holds", WR_TYPE_TEXT },
	{ "preempted_by", WR_TYPE_TEXT },
	{ "cmdline", WR_TYPE_TEXT },
	// The findings that have its time, and its throttled time.
	{ "group", WR_TYPE_UNSIGNED, .internal = true },
	{ "throttled_group", WR_TYPE_UNSIGNED, .internal = true },
	{ "entry", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static struct wr_extent measure(const void *state)
{
	const struct wr_parts *parts = &((const struct wr_why_result *)state)->why.parts;

	return (struct wr_extent){ parts->counts[WR_SECTION_MAIN], parts->totals[WR_SECTION_MAIN] };
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_parts *parts = &((const struct wr_why_result *)state)->why.parts;
	const struct wr_membership *groups =
		((const struct wr_why_result *)state)->findings.of_parts.data;

	for (size_t i = 0; i < parts->counts[WR_SECTION_MAIN]; i++) {
		const struct wr_path_part *part = &parts->list.data[i];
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
			    wr_route_text(&parts->routes, row->names, key->route, key->who.comm));
		wr_put_flag(row, wr_route_is_inferred(&parts->routes, key->route));
		wr_put_unsigned(row, part->queued);
		wr_put_unsigned(row, part->throttled);
		wr_put_flag(row, key->is_idle);
		wr_put_text(row, key->target);
		wr_put_text(row, key->holder_waits ? 0 : key->held);
		wr_put_text(row, key->rival);
		wr_put_text(row, part->command_line);
		wr_put_unsigned(row, groups[i].plain);
		wr_put_unsigned(row, groups[i].throttled);
		wr_put_unsigned(row, i + 1);
		if (!wr_end_row(row))
			break;
	}
}

static const struct wr_column finding_columns[] = {
	// clang-format off
	{ "kind", WR_TYPE_TEXT },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "percent", WR_TYPE_REAL },
	{ "bound", WR_TYPE_TEXT },
	{ "state", WR_TYPE_TEXT },
	{ "sentence", WR_TYPE_TEXT },
	{ "details", WR_TYPE_TEXT },
	{ "group", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static void put_findings(const void *state, struct wr_row *row)
{
	const struct wr_why_result *result = state;

	wr_vec_each(finding, &result->findings.list) {
		wr_put_string(row, wr_finding_kind_name(finding->kind));
		wr_put_unsigned(row, finding->total);
		if (finding->whole)
			wr_put_real(row, wr_percent_of(finding->total, finding->whole));
		else
			wr_put_nothing(row);
		wr_put_bounds(row, finding->bounds);
		wr_put_state(row, finding->state);
		wr_put_string(row, wr_finding_sentence(row->names, finding));
		wr_put_string(row, wr_finding_details(row->names, finding));
		wr_put_unsigned(row, finding->group);
		if (!wr_end_row(row))
			break;
	}
}

const struct wr_view wr_why_view = {
	.name = "why",
	.can_answer = wr_scope_has_waits,
	.needs = NEEDS,
	.size = sizeof(struct wr_why_result),
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns, put_rows, measure },
		    { "findings", finding_columns, put_findings } },
};
