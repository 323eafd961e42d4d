/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/cpu/view.h"

#include "analysis/view/notes.h"
#include "analysis/view/view.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_CPU
};

const char *wr_thief_kind_name(enum wr_thief_kind kind)
{
	static const char *const words[] = { [WR_THIEF_IRQ] = "irq",
					     [WR_THIEF_SOFTIRQ] = "softirq",
					     [WR_THIEF_VECTOR] = "vector",
					     [WR_THIEF_TASK] = "task" };

	return words[kind];
}

struct wr_interval wr_used_buckets(const struct wr_histogram *histogram)
{
	struct wr_interval used = { 0, WR_COUNT(histogram->buckets) };

	while (used.end && !histogram->buckets[used.end - 1].count)
		used.end--;
	while (used.start < used.end && !histogram->buckets[used.start].count)
		used.start++;
	return used;
}

uint64_t wr_bucket_start(uint64_t bucket)
{
	return !bucket ? 0 : bucket < 64 ? UINT64_C(1) << bucket : UINT64_MAX;
}

static bool can_answer(const struct wr_scope *scope)
{
	return scope->facts->has_switch_outs || scope->contents->interrupts;
}

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_cpu_result *result = state;

	result->use.grouping = settings->grouping;
	result->use.asleep = settings->asleep;
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	wr_cpu_use_attach(&((struct wr_cpu_result *)state)->use, &reading->scope);
	if (can_answer(&reading->scope))
		return NULL;
	return wr_refuse(reading, NEEDS, "does not have every switch, nor any interrupts");
}

/** The worst thing that the recording lacks, or NULL. */
static const char *lack_of(const struct wr_scope *scope)
{
	if (!scope->facts->has_switch_outs)
		return "the switches were not recorded, so only interrupts are known";
	if (!scope->facts->system_wide)
		return "a per-task recording shows only the first task to preempt a thread; -a adds "
		       "the others, their exact times, and who was ahead after a wake-up";
	if (!scope->contents->wakeups && !scope->contents->delays)
		return "wake-ups were not recorded, so a thread counts as runnable only when it was "
		       "preempted";
	return scope->contents->interrupts ? NULL : "interrupts were not recorded";
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_cpu_result *result = state;
	const char *lack = lack_of(&reading->scope);

	wr_cpu_use_collect(&result->use);
	result->has_interrupts |= reading->scope.contents->interrupts;
	if (lack)
		wr_note_lack(reading, NEEDS, lack);
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	wr_cpu_use_sort(&((struct wr_cpu_result *)state)->use);
}

static void free_state(void *state)
{
	wr_cpu_use_free(&((struct wr_cpu_result *)state)->use);
}

static const struct wr_column thief_columns[] = {
	// clang-format off
	{ "kind", WR_TYPE_TEXT },
	{ "name", WR_TYPE_TEXT },
	{ "id", WR_TYPE_UNSIGNED },
	{ "count", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "min_ns", WR_TYPE_UNSIGNED },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "mean_ns", WR_TYPE_UNSIGNED },
	{ "pid", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "victim_state", WR_TYPE_TEXT },
	{ "moved_count", WR_TYPE_UNSIGNED },
	{ "moved_ns", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_thieves(const void *state, struct wr_row *row)
{
	static const char *const states[] = { [WR_VICTIM_RUNNABLE] = "runnable",
					      [WR_VICTIM_ASLEEP] = "asleep",
					      [WR_VICTIM_RUNNING] = "running" };
	const struct wr_cpu_result *result = state;

	wr_vec_each(thief, &result->use.thieves) {
		const struct wr_who who = thief->key.who;

		wr_put_string(row, wr_thief_kind_name(thief->key.kind));
		wr_put_text(row, who.comm);
		wr_put_id(row, who.tid < 0 ? who.pid : who.tid);
		wr_put_unsigned(row, thief->stats.count);
		wr_put_unsigned(row, thief->stats.total);
		wr_put_unsigned(row, thief->stats.min);
		wr_put_unsigned(row, thief->stats.max);
		wr_put_unsigned(row, wr_stats_mean(&thief->stats));
		wr_put_id(row, who.pid);
		wr_put_bounds(row, thief->bounds);
		wr_put_string(row, states[thief->key.victim_state]);
		wr_put_unsigned(row, thief->moved.count);
		wr_put_unsigned(row, thief->moved.total);
		wr_end_row(row);
	}
}

static const struct wr_column bucket_columns[] = {
	// clang-format off
	{ "histogram", WR_TYPE_TEXT },
	{ "from_ns", WR_TYPE_UNSIGNED },
	{ "below_ns", WR_TYPE_UNSIGNED },
	{ "count", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_buckets(const void *state, struct wr_row *row)
{
	static const char *const names[WR_HISTOGRAM_COUNT] = { "on-cpu", "off-cpu", "runqueue" };
	const struct wr_cpu_result *result = state;

	for (size_t kind = 0; kind < WR_HISTOGRAM_COUNT; kind++) {
		const struct wr_histogram *histogram = &result->use.histograms[kind];
		const struct wr_interval used = wr_used_buckets(histogram);

		for (uint64_t i = used.start; i < used.end; i++) {
			wr_put_string(row, names[kind]);
			wr_put_unsigned(row, wr_bucket_start(i));
			wr_put_unsigned(row, wr_bucket_start(i + 1));
			wr_put_unsigned(row, histogram->buckets[i].count);
			wr_put_unsigned(row, histogram->buckets[i].total);
			wr_end_row(row);
		}
	}
}

static const struct wr_column migration_columns[] = {
	// clang-format off
	{ "from_cpu", WR_TYPE_UNSIGNED },
	{ "to_cpu", WR_TYPE_UNSIGNED },
	{ "count", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_migrations(const void *state, struct wr_row *row)
{
	const struct wr_cpu_result *result = state;

	wr_vec_each(migration, &result->use.migrations) {
		wr_put_id(row, migration->from);
		wr_put_id(row, migration->to);
		wr_put_unsigned(row, migration->count);
		wr_end_row(row);
	}
}

static void put_facts(const void *state, struct wr_row *row)
{
	wr_put_string(row, "idle_cpu_ns");
	wr_put_unsigned(row, ((const struct wr_cpu_result *)state)->use.idle_time);
	wr_end_row(row);
}

static const struct wr_view histogram_view = {
	.name = "cpu",
	.size = sizeof(struct wr_cpu_result),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", bucket_columns, put_buckets } },
};

static const struct wr_view *variant(const struct wr_settings *settings)
{
	return settings->histogram ? &histogram_view : NULL;
}

const struct wr_view wr_cpu_view = {
	.name = "cpu",
	.takes = "by histogram asleep",
	.variant = variant,
	.can_answer = can_answer,
	.needs = NEEDS,
	.size = sizeof(struct wr_cpu_result),
	.start = start,
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = {
		{ "rows", thief_columns, put_thieves },
		{ "histograms", bucket_columns, put_buckets },
		{ "migrations", migration_columns, put_migrations },
		{ "facts", wr_fact_columns, put_facts },
	},
};
