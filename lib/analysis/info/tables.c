/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/info/tables.h"

#include "analysis/info/info.h"
#include "analysis/view/figures.h"

static void put_string(struct wr_row *row, const char *key, const char *value)
{
	wr_put_string(row, key);
	wr_put_string(row, value);
	wr_end_row(row);
}

static void put_text(struct wr_row *row, const char *key, uint32_t text)
{
	put_string(row, key, text ? wr_name_table_text(row->names, text) : NULL);
}

static void put_count(struct wr_row *row, const char *key, uint64_t value)
{
	wr_put_string(row, key);
	wr_put_unsigned(row, value);
	wr_end_row(row);
}

static void put_flag(struct wr_row *row, const char *key, bool value)
{
	wr_put_string(row, key);
	wr_put_flag(row, value);
	wr_end_row(row);
}

static void put_share(struct wr_row *row, const char *key, uint64_t part, uint64_t whole)
{
	wr_put_string(row, key);
	if (whole)
		wr_put_real(row, wr_percent_of(part, whole));
	else
		wr_put_nothing(row);
	wr_end_row(row);
}

void wr_info_put_facts(const void *state, struct wr_row *row)
{
	const struct wr_info *info = state;
	const struct wr_overview *overview = &info->reading->overview;
	const struct wr_quality *quality = &info->quality;

	put_string(row, "file", overview->name);
	put_count(row, "recordings", overview->recordings);
	put_text(row, "container", info->container);
	put_flag(row, "big_endian", info->big_endian);
	put_text(row, "hostname", info->hostname);
	put_text(row, "kernel", info->kernel);
	put_text(row, "arch", info->arch);
	put_count(row, "cpus", info->cpus);
	put_text(row, "cpu_model", info->cpu_model);
	put_text(row, "perf_version", info->perf_version);
	put_text(row, "command", info->command);
	put_flag(row, "system_wide", info->system_wide);
	put_flag(row, "pid_namespace", info->pid_namespace);
	put_count(row, "start_ns", info->start);
	put_count(row, "end_ns", info->end);
	put_count(row, "duration_ns", overview->length);
	put_count(row, "threads", info->threads);
	put_count(row, "records", info->records);
	put_count(row, "samples", info->samples);
	put_count(row, "lost", overview->lost);
	put_count(row, "holes", info->holes);
	put_count(row, "throttled", info->throttles);
	put_count(row, "repeats_removed", overview->repeats_removed);
	put_count(row, "damaged_records", info->malformed);
	put_count(row, "out_of_order_records", info->out_of_order);
	put_count(row, "unknown_records", info->unknown_records);
	put_count(row, "unknown_features", info->unknown_features);
	put_count(row, "waits", quality->waits);
	put_share(row, "exact_percent", quality->waits_by_bound[WR_BOUND_EXACT], quality->waits);
	put_count(row, "chains", quality->with_chain);
	put_share(row, "whole_chains_percent", quality->by_end[WR_CHAIN_WHOLE],
		  quality->with_chain);
	put_text(row, "advice", info->advice);
}

void wr_info_put_everything(const void *state, struct wr_row *row)
{
	const struct wr_info *info = state;

	wr_info_put_facts(info, row);
	wr_vec_each(event, &info->events) {
		WR_AUTO_FREE char *key =
			wr_format("event %s", wr_name_table_text(row->names, event->name));

		put_count(row, key, event->samples);
	}
	wr_vec_each(binary, &info->missing)
		put_text(row, "missing_binary", binary->path);
	for (size_t i = 0; info->reading->views[i]; i++)
		if (wr_info_answers(info, i))
			put_string(row, "view", info->reading->views[i]->name);
}

void wr_info_put_flaws(const void *state, struct wr_row *row)
{
	const struct wr_quality *quality = &((const struct wr_info *)state)->quality;

	put_count(row, "at_most", quality->waits_by_bound[WR_BOUND_AT_MOST]);
	put_count(row, "at_least", quality->waits_by_bound[WR_BOUND_AT_LEAST]);
	put_count(row, "dump_too_small", quality->by_end[WR_CHAIN_DUMP_TOO_SMALL]);
	put_count(row, "no_unwind_info", quality->by_end[WR_CHAIN_NO_UNWIND_INFO]);
	put_count(row, "broken", quality->by_end[WR_CHAIN_BROKEN]);
	put_count(row, "too_deep", quality->by_end[WR_CHAIN_TOO_DEEP]);
	put_count(row, "shed", quality->by_end[WR_CHAIN_SHED]);
	put_count(row, "nameless_frame", quality->with_nameless_frame);
}

const struct wr_column wr_info_event_columns[] = {
	// clang-format off
	{ "name", WR_TYPE_TEXT },
	{ "samples", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

void wr_info_put_events(const void *state, struct wr_row *row)
{
	const struct wr_info *info = state;

	wr_vec_each(event, &info->events) {
		wr_put_text(row, event->name);
		wr_put_unsigned(row, event->samples);
		wr_end_row(row);
	}
}

const struct wr_column wr_info_binary_columns[] = {
	// clang-format off
	{ "path", WR_TYPE_TEXT },
	{ "build_id", WR_TYPE_TEXT },
	{ "reason", WR_TYPE_TEXT },
	{ NULL },
	// clang-format on
};

void wr_info_put_binaries(const void *state, struct wr_row *row)
{
	const struct wr_info *info = state;

	wr_vec_each(binary, &info->missing) {
		wr_put_text(row, binary->path);
		wr_put_text(row, binary->build_id);
		wr_put_text(row, binary->reason);
		wr_end_row(row);
	}
}

const struct wr_column wr_info_list_columns[] = { { "value", WR_TYPE_TEXT }, { NULL } };

static void put_views(const struct wr_info *info, struct wr_row *row, bool answered)
{
	for (size_t i = 0; info->reading->views[i]; i++) {
		if (wr_info_answers(info, i) == answered) {
			wr_put_string(row, info->reading->views[i]->name);
			wr_end_row(row);
		}
	}
}

void wr_info_put_views(const void *state, struct wr_row *row)
{
	put_views(state, row, true);
}

void wr_info_put_unanswered(const void *state, struct wr_row *row)
{
	put_views(state, row, false);
}

void wr_info_put_warnings(const void *state, struct wr_row *row)
{
	const struct wr_pool *warnings = &((const struct wr_info *)state)->reading->diag.warnings;

	for (uint32_t i = 1; i <= wr_pool_count(warnings); i++) {
		wr_put_string(row, wr_pool_text(warnings, i));
		wr_end_row(row);
	}
}
