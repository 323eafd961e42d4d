/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/table.h"
#include "views/info.h"
#include "views/views.h"

/** Takes each fact once, for either format. */
struct writer {
	struct app *app;
	bool is_json;
	struct json json;
	struct table table;
};

static struct table *row(struct writer *writer, const char *key)
{
	table_string(&writer->table, key);
	return &writer->table;
}

static void put_text(struct writer *writer, const char *key, uint32_t text)
{
	const char *value = text ? wr_name_table_text(&writer->app->names, text) : NULL;

	if (writer->is_json)
		json_string(json_key(&writer->json, key), value);
	else
		table_string(row(writer, key), value);
}

static void put_count(struct writer *writer, const char *key, uint64_t value)
{
	if (writer->is_json)
		json_number(json_key(&writer->json, key), value);
	else
		table_number(row(writer, key), value);
}

static void put_flag(struct writer *writer, const char *key, bool value)
{
	if (writer->is_json)
		json_bool(json_key(&writer->json, key), value);
	else
		table_bool(row(writer, key), value);
}

static void put_share(struct writer *writer, const char *key, uint64_t part, uint64_t whole)
{
	if (!whole)
		put_text(writer, key, 0);
	else if (writer->is_json)
		json_real(json_key(&writer->json, key), percent_of(part, whole));
	else
		table_real(row(writer, key), percent_of(part, whole));
}

static void put_facts(struct writer *writer, const struct info *info)
{
	const struct overview *overview = &writer->app->overview;
	const struct wr_quality *quality = &info->quality;

	put_text(writer, "file", wr_name_table_add_text(&writer->app->names, overview->name));
	put_count(writer, "recordings", overview->recordings);
	put_text(writer, "container", info->container);
	put_flag(writer, "big_endian", info->big_endian);
	put_text(writer, "hostname", info->hostname);
	put_text(writer, "kernel", info->kernel);
	put_text(writer, "arch", info->arch);
	put_count(writer, "cpus", info->cpus);
	put_text(writer, "cpu_model", info->cpu_model);
	put_text(writer, "perf_version", info->perf_version);
	put_text(writer, "command", info->command);
	put_flag(writer, "system_wide", info->system_wide);
	put_flag(writer, "pid_namespace", info->pid_namespace);
	put_count(writer, "start_ns", info->start);
	put_count(writer, "end_ns", info->end);
	put_count(writer, "duration_ns", overview->length);
	put_count(writer, "threads", info->threads);
	put_count(writer, "records", info->records);
	put_count(writer, "samples", info->samples);
	put_count(writer, "lost", overview->lost);
	put_count(writer, "holes", info->holes);
	put_count(writer, "throttled", info->throttles);
	put_count(writer, "repeats_removed", overview->repeats_removed);
	put_count(writer, "damaged_records", info->malformed);
	put_count(writer, "out_of_order_records", info->out_of_order);
	put_count(writer, "unknown_records", info->unknown_records);
	put_count(writer, "unknown_features", info->unknown_features);
	put_count(writer, "waits", quality->waits);
	put_share(writer, "exact_percent", quality->waits_by_bound[WR_BOUND_EXACT], quality->waits);
	put_count(writer, "chains", quality->with_chain);
	put_share(writer, "whole_chains_percent", quality->by_end[WR_CHAIN_WHOLE],
		  quality->with_chain);
	put_text(writer, "advice", info->advice);
}

static void put_json_lists(struct writer *writer, const struct info *info)
{
	static const char *const event_columns[] = { "name", "samples", NULL };
	static const char *const binary_columns[] = { "path", "build_id", "reason", NULL };
	const struct wr_pool *warnings = &writer->app->diag.warnings;
	struct json *json = &writer->json;
	struct table *table = &writer->table;

	table_begin_in(table, json_key(json, "events"), &writer->app->names, event_columns);
	wr_vec_each(event, &info->events) {
		table_text(table, event->name);
		table_number(table, event->samples);
	}
	table_end(table);
	table_begin_in(table, json_key(json, "missing_binaries"), &writer->app->names,
		       binary_columns);
	wr_vec_each(binary, &info->missing) {
		table_text(table, binary->path);
		table_text(table, binary->build_id);
		table_text(table, binary->reason);
	}
	table_end(table);
	json_open(json_key(json, "views"), '[');
	for (size_t i = 0; i < view_count; i++)
		if (!(info->unanswered >> i & 1))
			json_string(json, views[i]->name);
	json_close(json, ']');
	json_open(json_key(json, "warnings"), '[');
	for (uint32_t i = 1; i <= wr_pool_count(warnings); i++)
		json_string(json, wr_pool_text(warnings, i));
	json_close(json, ']');
}

static void put_csv_lists(struct writer *writer, const struct info *info)
{
	wr_vec_each(event, &info->events) {
		WR_AUTO_FREE char *key =
			wr_format("event %s", wr_name_table_text(&writer->app->names, event->name));

		put_count(writer, key, event->samples);
	}
	wr_vec_each(binary, &info->missing)
		put_text(writer, "missing_binary", binary->path);
	for (size_t i = 0; i < view_count; i++)
		if (!(info->unanswered >> i & 1))
			table_string(row(writer, "view"), views[i]->name);
}

void print_info_data(struct app *app, const struct info *info)
{
	static const char *const columns[] = { "key", "value", NULL };
	struct writer writer = { app, app->options.format == FORMAT_JSON, { app->output.file, 2 } };

	if (writer.is_json) {
		json_open(&writer.json, '{');
		put_facts(&writer, info);
		put_json_lists(&writer, info);
		json_close(&writer.json, '}');
	} else {
		table_begin(&writer.table, app->output.file, FORMAT_CSV, &app->names, columns);
		put_facts(&writer, info);
		put_csv_lists(&writer, info);
		table_end(&writer.table);
	}
}
