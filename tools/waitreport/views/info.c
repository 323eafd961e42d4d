/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The doctor: what a recording holds, how good it is, and what would make it better. */
#include "views/info.h"

#include "advice.h"
#include "views/views.h"

static uint32_t text_of(struct app *app, const char *text)
{
	return text ? wr_name_table_add_text(&app->names, text) : 0;
}

static void describe(struct app *app, struct info *info)
{
	const struct wr_description *description = app->scope.description;
	const struct wr_machine *machine = description->machine;
	WR_AUTO_FREE char *command =
		shell_words(description->recorder.words, description->recorder.count);

	info->container = text_of(app, description->container);
	info->hostname = text_of(app, machine->hostname);
	info->kernel = text_of(app, machine->release);
	info->arch = text_of(app, machine->arch);
	info->cpu_model = text_of(app, machine->cpu_model);
	info->perf_version = text_of(app, machine->perf_version);
	info->command = text_of(app, command);
	info->cpus = machine->cpus;
	info->big_endian = machine->big_endian;
	info->system_wide = app->scope.facts->system_wide;
	info->pid_namespace = app->scope.facts->pid_namespace;
	info->start = app->scope.facts->start;
	info->end = app->scope.facts->end;
}

static void count(struct app *app, struct info *info)
{
	const struct wr_scope *scope = &app->scope;
	const struct wr_totals totals = app->scope.description->totals;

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
		const uint32_t name = text_of(app, event->name);

		if (!wr_map_get(&info->event_places, name)) {
			wr_vec_push(&info->events, (struct event_count){ name });
			wr_map_set(&info->event_places, name, (uint32_t)info->events.count);
		}
		info->events.data[wr_map_get(&info->event_places, name) - 1].samples +=
			event->samples;
	}
}

static void list_missing(struct app *app, struct info *info)
{
	struct wr_missing_binary binary;

	for (size_t i = 0; wr_stacks_missing(app->scope.stacks, i, &binary); i++) {
		const struct missing_binary missing = { text_of(app, binary.path),
							text_of(app, binary.build_id),
							text_of(app, binary.reason) };
		const uint64_t key = wr_pair(missing.path, missing.build_id);

		if (wr_map_get(&info->missing_places, key))
			continue;
		wr_vec_push(&info->missing, missing);
		wr_map_set(&info->missing_places, key, (uint32_t)info->missing.count);
	}
}

static void advise(struct app *app, struct info *info)
{
	const struct wr_contents *contents = app->scope.contents;
	unsigned int needs = 0;
	bool lacking = !app->scope.facts->has_switch_ins || !contents->switch_chains;

	for (size_t i = 0; i < view_count; i++) {
		const bool answers = !views[i]->can_answer || views[i]->can_answer(&app->scope);

		info->unanswered |= (uint32_t)!answers << i;
		needs |= views[i]->needs;
		lacking |= !answers;
	}

	WR_AUTO_FREE char *line = lacking && !info->advice ? advice_line(app, needs) : NULL;

	if (line)
		info->advice = text_of(app, line);
}

static struct wr_error *begin(struct app *app, void *arg)
{
	wr_quality_attach(&((struct info *)arg)->quality, &app->scope);
	return NULL;
}

static struct wr_error *end(struct app *app, void *arg)
{
	struct info *info = arg;

	wr_quality_collect(&info->quality);
	if (app->overview.recordings == 1)
		describe(app, info);
	count(app, info);
	list_missing(app, info);
	advise(app, info);
	return NULL;
}

static struct wr_error *run(struct app *app)
{
	struct info info = { 0 };
	struct wr_error *error = app_read(app, (struct pass){ &info, begin, end });

	if (!error)
		(app->options.format == FORMAT_TEXT ? print_info_text : print_info_data)(app,
											 &info);
	wr_quality_free(&info.quality);
	wr_vec_free(&info.events);
	wr_vec_free(&info.missing);
	wr_map_free(&info.event_places);
	wr_map_free(&info.missing_places);
	return error;
}

const struct view info_view = {
	.name = "info",
	.summary = "what a recording holds and lacks, and how to make a better one",
	.examples = "  waitreport info\n"
		    "  waitreport info --format json server.data\n",
	.formats = TABLE_FORMATS,
	.run = run,
};
