/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/view/reading.h"

#include <inttypes.h>

#include "base/words.h"

static char *describe_subject(const struct wr_scope *scope)
{
	enum {
		LONGEST = 60
	};
	const struct wr_target *target = &scope->description->target;
	const struct wr_thread *main_thread = scope->facts->main_thread;
	WR_AUTO_FREE char *command =
		target->command.count && !target->attached
			? wr_shell_words(target->command.words, target->command.count)
			: NULL;

	if (command)
		return wr_format("%s%.*s%s", scope->facts->system_wide ? "all CPUs during " : "",
				 LONGEST, command, strlen(command) > LONGEST ? "..." : "");
	if (main_thread && !scope->facts->system_wide)
		return wr_format("%s (pid %" PRId32 ")",
				 wr_timeline_text(scope->timeline, main_thread->comm),
				 main_thread->pid);
	return wr_strdup(scope->facts->system_wide ? "all CPUs" : "some threads");
}

static char *describe_machine(const struct wr_machine *machine)
{
	char *text = wr_strdup("");

	if (machine->release)
		wr_append(&text, ", Linux %s", machine->release);
	if (machine->cpus)
		wr_append(&text, ", %" PRIu32 " CPU%s", machine->cpus, wr_plural(machine->cpus));
	return text;
}

void wr_overview_add(struct wr_reading *reading)
{
	struct wr_overview *overview = &reading->overview;
	const struct wr_scope *scope = &reading->scope;

	if (!overview->recordings++) {
		overview->name = wr_strdup(reading->name);
		overview->subject = describe_subject(scope);
		overview->machine = describe_machine(scope->description->machine);
	}
	overview->length += scope->facts->end - scope->facts->start;
	overview->repeats_removed += scope->facts->repeats_removed;
	overview->lost += scope->description->totals.lost;
	overview->has_waits |= wr_has_waits(scope->contents);
}

void wr_overview_free(struct wr_overview *overview)
{
	free(overview->name);
	free(overview->subject);
	free(overview->machine);
	*overview = (struct wr_overview){ 0 };
}
