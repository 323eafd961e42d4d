/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cpu view: what took the CPU from the chosen threads, and histograms of their times. */
#include "analysis/view/view.h"
#include "analysis/cpu/cpu.h"
#include "analysis/view/notes.h"

enum {
	NEEDS = WR_NEED_WAITS | WR_NEED_CPU
};

/** The view's state. */
struct wr_cpu_result {
	struct wr_cpu_use use;
	/** Some recording has interrupts. */
	bool has_interrupts;
};

static const char *const victim_states[] = { [WR_VICTIM_RUNNABLE] = "runnable",
					     [WR_VICTIM_ASLEEP] = "asleep",
					     [WR_VICTIM_MOVED] = "moved",
					     [WR_VICTIM_RUNNING] = "running",
					     [WR_VICTIM_THROTTLED] = "throttled" };
static const char *const histogram_names[WR_HISTOGRAM_COUNT] = { "on-cpu", "off-cpu", "runqueue" };

static const char *thief_kind_name(enum wr_thief_kind kind)
{
	static const char *const words[] = { [WR_THIEF_IRQ] = "irq",
					     [WR_THIEF_SOFTIRQ] = "softirq",
					     [WR_THIEF_VECTOR] = "vector",
					     [WR_THIEF_TASK] = "task",
					     [WR_THIEF_QUOTA] = "quota" };

	return words[kind];
}

/** The range of a histogram's buckets that holds all which are not empty. */
static struct wr_interval used_buckets(const struct wr_histogram *histogram)
{
	struct wr_interval used = { 0, WR_COUNT(histogram->buckets) };

	while (used.end && !histogram->buckets[used.end - 1].count)
		used.end--;
	while (used.start < used.end && !histogram->buckets[used.start].count)
		used.start++;
	return used;
}

/** The shortest time that belongs in a bucket. */
static uint64_t bucket_start(uint64_t bucket)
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
	wr_note_throttling(reading, &result->use.throttling);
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
	{ "tid", WR_TYPE_SIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

/** What a thief took from threads in that state; NULL if nothing. */
static const struct wr_stats *taken(const struct wr_thief *thief, enum wr_victim_state state)
{
	const struct wr_stats *stats = state == WR_VICTIM_MOVED ? &thief->moved : &thief->stats;
	const enum wr_victim_state own =
		thief->key.kind == WR_THIEF_QUOTA ? WR_VICTIM_THROTTLED : thief->key.victim_state;

	return (stats->count || stats->carried) && (state == WR_VICTIM_MOVED || state == own)
		       ? stats
		       : NULL;
}

static void put_thief(struct wr_row *row, const struct wr_thief *thief, enum wr_victim_state state,
		      const struct wr_stats *stats)
{
	const struct wr_who who = thief->key.who;

	wr_put_string(row, thief_kind_name(thief->key.kind));
	wr_put_text(row, who.comm);
	wr_put_id(row, who.tid < 0 ? who.pid : who.tid);
	wr_put_unsigned(row, stats->count);
	wr_put_unsigned(row, stats->total);
	wr_put_unsigned(row, stats->min);
	wr_put_unsigned(row, stats->max);
	wr_put_unsigned(row, wr_stats_mean(stats));
	wr_put_id(row, who.pid);
	wr_put_bounds(row, thief->bounds);
	wr_put_string(row, victim_states[state]);
	wr_put_unsigned(row, thief->moved.count);
	wr_put_unsigned(row, thief->moved.total);
	wr_put_signed(row, who.tid);
	wr_end_row(row);
}

static void put_thieves(const void *state, struct wr_row *row)
{
	const struct wr_cpu_result *result = state;

	wr_vec_each(thief, &result->use.thieves)
		put_thief(row, thief, thief->key.victim_state, &thief->stats);
}

static uint64_t total_taken(const struct wr_cpu_use *use, enum wr_victim_state state)
{
	uint64_t total = 0;

	wr_vec_each(thief, &use->thieves)
		total += taken(thief, state) ? taken(thief, state)->total : 0;
	return total;
}

/**
 * Here the turns after which a thread moved are also rows of their own, in the state "moved"; and
 * quotas are apart from the tasks, in the state "throttled".
 */
static void put_large_thieves(const void *result, struct wr_row *row)
{
	const struct wr_cpu_use *use = &((const struct wr_cpu_result *)result)->use;

	for (unsigned int state = 0; state < WR_COUNT(victim_states); state++) {
		const uint64_t total = total_taken(use, state);

		wr_vec_each(thief, &use->thieves) {
			const struct wr_stats *stats = taken(thief, state);

			if (stats && wr_is_large(row, stats->total, total))
				put_thief(row, thief, state, stats);
		}
	}
}

static const struct wr_column victim_columns[] = {
	// clang-format off
	{ "victim_state", WR_TYPE_TEXT },
	{ "first_only", WR_TYPE_FLAG },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "small_thieves", WR_TYPE_UNSIGNED },
	{ "small_ns", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_victim_state(struct wr_row *row, const struct wr_cpu_use *use,
			     enum wr_victim_state state)
{
	const uint64_t total = total_taken(use, state);
	uint64_t small = 0, small_time = 0;
	wr_bounds bounds = 0;

	wr_vec_each(thief, &use->thieves) {
		const struct wr_stats *stats = taken(thief, state);

		bounds |= stats ? thief->bounds : 0;
		if (stats && !wr_is_large(row, stats->total, total)) {
			small++;
			small_time += stats->total;
		}
	}
	wr_put_string(row, victim_states[state]);
	wr_put_flag(row, use->first_only);
	wr_put_unsigned(row, total);
	wr_put_bounds(row, bounds);
	wr_put_unsigned(row, small);
	wr_put_unsigned(row, small_time);
	wr_end_row(row);
}

/** The totals of the states about which there is something to say. */
static void put_victim_states(const void *state, struct wr_row *row)
{
	const struct wr_cpu_result *result = state;
	const struct wr_cpu_use *use = &result->use;

	if (total_taken(use, WR_VICTIM_THROTTLED))
		put_victim_state(row, use, WR_VICTIM_THROTTLED);
	put_victim_state(row, use, WR_VICTIM_RUNNABLE);
	if (total_taken(use, WR_VICTIM_MOVED))
		put_victim_state(row, use, WR_VICTIM_MOVED);
	if (use->asleep)
		put_victim_state(row, use, WR_VICTIM_ASLEEP);
	if (result->has_interrupts)
		put_victim_state(row, use, WR_VICTIM_RUNNING);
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
	const struct wr_cpu_result *result = state;

	for (size_t kind = 0; kind < WR_HISTOGRAM_COUNT; kind++) {
		const struct wr_histogram *histogram = &result->use.histograms[kind];
		const struct wr_interval used = used_buckets(histogram);

		for (uint64_t i = used.start; i < used.end; i++) {
			wr_put_string(row, histogram_names[kind]);
			wr_put_unsigned(row, bucket_start(i));
			wr_put_unsigned(row, bucket_start(i + 1));
			wr_put_unsigned(row, histogram->buckets[i].count);
			wr_put_unsigned(row, histogram->buckets[i].total);
			wr_end_row(row);
		}
	}
}

static const struct wr_column histogram_columns[] = {
	// clang-format off
	{ "histogram", WR_TYPE_TEXT },
	{ "title", WR_TYPE_TEXT },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "largest_count", WR_TYPE_UNSIGNED },
	{ "left_out", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_histogram_totals(const void *state, struct wr_row *row)
{
	static const char *const titles[WR_HISTOGRAM_COUNT] = {
		"On the CPU", "Off the CPU", "In the run queue, woken or preempted"
	};
	const struct wr_cpu_result *result = state;

	for (size_t kind = 0; kind < WR_HISTOGRAM_COUNT; kind++) {
		const struct wr_histogram *histogram = &result->use.histograms[kind];
		uint64_t total = 0, largest = 0;

		for (size_t i = 0; i < WR_COUNT(histogram->buckets); i++) {
			total += histogram->buckets[i].total;
			largest = wr_max(largest, histogram->buckets[i].count);
		}
		wr_put_string(row, histogram_names[kind]);
		wr_put_string(row, titles[kind]);
		wr_put_unsigned(row, total);
		wr_put_unsigned(row, largest);
		wr_put_unsigned(row, histogram->left_out);
		wr_end_row(row);
	}
}

static const struct wr_column migration_columns[] = {
	// clang-format off
	{ "from_cpu", WR_TYPE_UNSIGNED },
	{ "to_cpu", WR_TYPE_UNSIGNED },
	{ "count", WR_TYPE_UNSIGNED },
	// The count of this row and all that follow.
	{ "count_from_here", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static void put_migrations(const void *state, struct wr_row *row)
{
	const struct wr_cpu_result *result = state;
	uint64_t left = 0;

	wr_vec_each(migration, &result->use.migrations)
		left += migration->count;
	wr_vec_each(migration, &result->use.migrations) {
		wr_put_id(row, migration->from);
		wr_put_id(row, migration->to);
		wr_put_unsigned(row, migration->count);
		wr_put_unsigned(row, left);
		wr_end_row(row);
		left -= migration->count;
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
	.tables = {
		{ "rows", bucket_columns, put_buckets },
		{ "histogram_totals", histogram_columns, put_histogram_totals, .internal = true },
	},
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
		{ "victim_states", victim_columns, put_victim_states, .internal = true },
		{ "large_thieves", thief_columns, put_large_thieves, .internal = true },
		{ "histogram_totals", histogram_columns, put_histogram_totals, .internal = true },
	},
};
