/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The info view's life: it gathers the facts of info.h from each recording. */
#include "analysis/info/info.h"
#include "analysis/info/tables.h"
#include "analysis/view/notes.h"
#include "base/words.h"

static uint32_t text_of(struct wr_reading *reading, const char *text)
{
	return text ? wr_name_table_add_text(&reading->names, text) : 0;
}

static void describe(struct wr_reading *reading, struct wr_info *info)
{
	const struct wr_description *description = reading->scope.description;
	const struct wr_machine *machine = description->machine;
	WR_AUTO_FREE char *command =
		wr_shell_words(description->recorder.words, description->recorder.count);

	info->container = text_of(reading, description->container);
	info->hostname = text_of(reading, machine->hostname);
	info->kernel = text_of(reading, machine->release);
	info->arch = text_of(reading, machine->arch);
	info->cpu_model = text_of(reading, machine->cpu_model);
	info->perf_version = text_of(reading, machine->perf_version);
	info->command = text_of(reading, command);
	info->cpus = machine->cpus;
	info->big_endian = machine->big_endian;
	info->system_wide = reading->scope.facts->system_wide;
	info->pid_namespace = reading->scope.facts->pid_namespace;
	info->start = reading->scope.facts->start;
	info->end = reading->scope.facts->end;
}

static void count(struct wr_reading *reading, struct wr_info *info)
{
	const struct wr_scope *scope = &reading->scope;
	const struct wr_totals totals = reading->scope.description->totals;

	info->samples += totals.samples;
	info->records += totals.records;
	info->malformed += totals.malformed;
	info->out_of_order += totals.out_of_order;
	info->unknown_records += totals.unknown_records;
	info->unknown_features += totals.unknown_features;
	info->holes += scope->facts->holes;
	info->throttles += scope->facts->throttles;
	for (uint32_t id = 1; id <= scope->facts->threads; id++)
		info->threads += wr_timeline_thread(scope->timeline, id)->recorded;
	wr_vec_each(event, &scope->description->event_counts) {
		const uint32_t name = text_of(reading, event->name);

		if (!wr_map_get(&info->event_places, name)) {
			wr_vec_push(&info->events, (struct wr_info_event){ name });
			wr_map_set(&info->event_places, name, (uint32_t)info->events.count);
		}
		info->events.data[wr_map_get(&info->event_places, name) - 1].samples +=
			event->samples;
	}
}

static void list_missing(struct wr_reading *reading, struct wr_info *info)
{
	struct wr_missing_binary binary;

	for (size_t i = 0; wr_stacks_missing(reading->scope.stacks, i, &binary); i++) {
		const struct wr_info_binary missing = { text_of(reading, binary.path),
							text_of(reading, binary.build_id),
							text_of(reading, binary.reason) };
		const uint64_t key = wr_pair(missing.path, missing.build_id);

		if (wr_map_get(&info->missing_places, key))
			continue;
		wr_vec_push(&info->missing, missing);
		wr_map_set(&info->missing_places, key, (uint32_t)info->missing.count);
	}
}

static void advise(struct wr_reading *reading, struct wr_info *info)
{
	const struct wr_contents *contents = reading->scope.contents;
	unsigned int needs = 0;
	bool lacking = !reading->scope.facts->has_switch_ins || !contents->switch_chains;

	for (size_t i = 0; reading->views[i]; i++) {
		const bool answers = wr_view_can_answer(reading->views[i], &reading->scope);

		info->unanswered |= (uint32_t)!answers << i;
		needs |= reading->views[i]->needs;
		lacking |= !answers;
	}

	WR_AUTO_FREE char *line = lacking && !info->advice ? wr_advice(reading, needs) : NULL;

	if (line)
		info->advice = text_of(reading, line);
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct wr_info *info = state;

	info->reading = reading;
	wr_quality_attach(&info->quality, &reading->scope);
	return NULL;
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_info *info = state;

	wr_quality_collect(&info->quality);
	if (reading->overview.recordings == 1)
		describe(reading, info);
	count(reading, info);
	list_missing(reading, info);
	advise(reading, info);
	return NULL;
}

static void free_state(void *state)
{
	struct wr_info *info = state;

	wr_quality_free(&info->quality);
	wr_vec_free(&info->events);
	wr_vec_free(&info->missing);
	wr_map_free(&info->event_places);
	wr_map_free(&info->missing_places);
}

const struct wr_view wr_info_view = {
	.name = "info",
	.size = sizeof(struct wr_info),
	.attach = attach,
	.collect = collect,
	.free = free_state,
	.tables = {
		{ "rows", wr_fact_columns, wr_info_put_everything },
		{ "facts", wr_fact_columns, wr_info_put_facts },
		{ "events", wr_info_event_columns, wr_info_put_events },
		{ "missing_binaries", wr_info_binary_columns, wr_info_put_binaries },
		{ "views", wr_info_list_columns, wr_info_put_views },
		{ "warnings", wr_info_list_columns, wr_info_put_warnings },
		{ "flaws", wr_fact_columns, wr_info_put_flaws, .internal = true },
		{ "unanswered_views", wr_info_list_columns, wr_info_put_unanswered, .internal = true },
	},
};
