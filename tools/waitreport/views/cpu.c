/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/cpu.h"

#include "advice.h"
#include "formats/table.h"
#include "views/views.h"

struct job {
	struct wr_cpu_use use;
	bool has_interrupts;
};

const char *thief_kind_name(enum wr_thief_kind kind)
{
	static const char *const words[] = { [WR_THIEF_IRQ] = "irq",
					     [WR_THIEF_SOFTIRQ] = "softirq",
					     [WR_THIEF_VECTOR] = "vector",
					     [WR_THIEF_TASK] = "task" };

	return words[kind];
}

struct wr_interval used_buckets(const struct wr_histogram *histogram)
{
	struct wr_interval used = { 0, WR_COUNT(histogram->buckets) };

	while (used.end && !histogram->buckets[used.end - 1].count)
		used.end--;
	while (used.start < used.end && !histogram->buckets[used.start].count)
		used.start++;
	return used;
}

uint64_t bucket_start(uint64_t bucket)
{
	return !bucket ? 0 : bucket < 64 ? UINT64_C(1) << bucket : UINT64_MAX;
}

static bool can_answer(const struct wr_scope *scope)
{
	return scope->facts->has_switch_outs || scope->contents->interrupts;
}

static struct wr_error *begin(struct app *app, void *arg)
{
	struct job *job = arg;

	wr_cpu_use_attach(&job->use, &app->scope);
	return can_answer(&app->scope)
		       ? NULL
		       : advice_refuse(app, cpu_view.needs,
				       "does not have every switch, nor any interrupts");
}

static struct wr_error *end(struct app *app, void *arg)
{
	struct job *job = arg;
	const struct wr_contents *contents = app->scope.contents;

	wr_cpu_use_collect(&job->use);
	job->has_interrupts |= contents->interrupts;
	if (!app->scope.facts->has_switch_outs)
		note_lack(app, cpu_view.needs,
			  "the switches were not recorded, so only interrupts are known");
	else if (!app->scope.facts->system_wide)
		note_lack(
			app, cpu_view.needs,
			"a per-task recording shows only the first task to preempt a thread; -a adds the others, their exact times, and who was ahead after a wake-up");
	else if (!contents->wakeups && !contents->delays)
		note_lack(
			app, cpu_view.needs,
			"wake-ups were not recorded, so a thread counts as runnable only when it was preempted");
	else if (!contents->interrupts)
		note_lack(app, cpu_view.needs, "interrupts were not recorded");
	return NULL;
}

static const char *const thief_columns[] = { "kind",     "name",   "id",           "count",
					     "total_ns", "min_ns", "max_ns",       "mean_ns",
					     "pid",      "bound",  "victim_state", "moved_count",
					     "moved_ns", NULL };

static void write_thieves(struct table *table, const struct wr_cpu_use *use)
{
	static const char *const states[] = { [WR_VICTIM_RUNNABLE] = "runnable",
					      [WR_VICTIM_ASLEEP] = "asleep",
					      [WR_VICTIM_RUNNING] = "running" };

	wr_vec_each(thief, &use->thieves) {
		const struct wr_who who = thief->key.who;

		table_string(table, thief_kind_name(thief->key.kind));
		table_text(table, who.comm);
		table_id(table, who.tid < 0 ? who.pid : who.tid);
		table_number(table, thief->stats.count);
		table_number(table, thief->stats.total);
		table_number(table, thief->stats.min);
		table_number(table, thief->stats.max);
		table_number(table, wr_stats_mean(&thief->stats));
		table_id(table, who.pid);
		table_string(table, wr_bounds_name(thief->bounds));
		table_string(table, states[thief->key.victim_state]);
		table_number(table, thief->moved.count);
		table_number(table, thief->moved.total);
	}
	table_end(table);
}

static const char *const bucket_columns[] = { "histogram", "from_ns",  "below_ns",
					      "count",     "total_ns", NULL };

static void write_buckets(struct table *table, const struct wr_cpu_use *use)
{
	static const char *const names[WR_HISTOGRAM_COUNT] = { "on-cpu", "off-cpu", "runqueue" };

	for (size_t kind = 0; kind < WR_HISTOGRAM_COUNT; kind++) {
		const struct wr_histogram *histogram = &use->histograms[kind];
		const struct wr_interval used = used_buckets(histogram);

		for (uint64_t i = used.start; i < used.end; i++) {
			table_string(table, names[kind]);
			table_number(table, bucket_start(i));
			table_number(table, bucket_start(i + 1));
			table_number(table, histogram->buckets[i].count);
			table_number(table, histogram->buckets[i].total);
		}
	}
	table_end(table);
}

static void write_json(struct app *app, const struct wr_cpu_use *use)
{
	static const char *const migration_columns[] = { "from_cpu", "to_cpu", "count", NULL };
	struct json json = { app->output.file, 2 };
	struct table table;

	json_open(&json, '{');
	table_begin_in(&table, json_key(&json, "rows"), &app->names, thief_columns);
	write_thieves(&table, use);
	table_begin_in(&table, json_key(&json, "histograms"), &app->names, bucket_columns);
	write_buckets(&table, use);
	table_begin_in(&table, json_key(&json, "migrations"), &app->names, migration_columns);
	wr_vec_each(migration, &use->migrations) {
		table_id(&table, migration->from);
		table_id(&table, migration->to);
		table_number(&table, migration->count);
	}
	table_end(&table);
	json_number(json_key(&json, "idle_cpu_ns"), use->idle_time);
	json_close(&json, '}');
}

static void write_result(struct app *app, const struct job *job)
{
	const struct options *options = &app->options;
	struct table table;

	if (options->format == FORMAT_TEXT) {
		print_cpu_use(app, &job->use, job->has_interrupts);
	} else if (options->format == FORMAT_JSON && !options->histogram) {
		write_json(app, &job->use);
	} else {
		table_begin(&table, app->output.file, options->format, &app->names,
			    options->histogram ? bucket_columns : thief_columns);
		(options->histogram ? write_buckets : write_thieves)(&table, &job->use);
	}
}

static struct wr_error *run(struct app *app)
{
	struct job job = { { app->options.grouping, app->options.asleep } };
	struct wr_error *error = app_read(app, (struct pass){ &job, begin, end });

	wr_cpu_use_sort(&job.use);
	if (!error)
		write_result(app, &job);
	wr_cpu_use_free(&job.use);
	return error;
}

const struct view cpu_view = {
	.name = "cpu",
	.summary = "the tasks and interrupts that took the CPU",
	.examples = "  waitreport cpu --comm worker\n"
		    "  waitreport cpu --tid 1234 --asleep --by name\n"
		    "  waitreport cpu --histogram --csv\n",
	.formats = TABLE_FORMATS,
	.run = run,
	.can_answer = can_answer,
	.needs = NEED_WAITS | NEED_CPU,
};
