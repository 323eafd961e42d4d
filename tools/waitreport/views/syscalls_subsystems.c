/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `syscalls --subsystems` as text: a line for each part of the kernel. */
#include <inttypes.h>

#include "views/syscalls.h"

enum {
	MOST_SYSCALLS_NAMED = 3
};

struct subsystems_text {
	const struct text *text;
	bool is_grouped;
	/** The syscalls of all subsystems, and the first that belongs to the next one. */
	const struct sheet *syscalls;
	size_t next;
};

static void print_titles(const struct subsystems_text *subsystems, struct sheet_row first)
{
	const struct text *text = subsystems->text;

	if (subsystems->next)
		text_newline(text);
	if (subsystems->is_grouped)
		text_line(text, "%s:", who_of(text, first));
	text_styled(text, STYLE_STRONG, "%7s %*s %8s %*s  %-14s %s", "SHARE", time_width(text),
		    "TOTAL", "WAITS", time_width(text), "MAX", "SUBSYSTEM", "SYSCALLS");
	text_newline(text);
}

static void print_subsystem(struct sheet_row row, void *arg)
{
	struct subsystems_text *subsystems = arg;
	const struct text *text = subsystems->text;
	const size_t count = (size_t)number_of(row, "rows");

	if (number_of(row, "opens_group"))
		print_titles(subsystems, row);
	text_printf(text, "%6.2f%% %*s %8" PRIu64 " %*s  %-14s", cell_of(row, "percent")->real,
		    time_width(text), time_of(text, row, "total_ns", "bound").text,
		    number_of(row, "count"), time_width(text),
		    time_of(text, row, "max_ns", NULL).text, string_of(row, "subsystem"));
	for (size_t i = 0; i < wr_min(count, MOST_SYSCALLS_NAMED); i++) {
		const struct sheet_row syscall =
			sheet_row(subsystems->syscalls, subsystems->next + i);
		const char *name = string_of(syscall, "syscall");

		text_printf(text, "%s %s", i ? "," : "", *name ? name : "[unknown]");
		if (count > 1)
			text_printf(text, " %s", time_of(text, syscall, "total_ns", "bound").text);
	}
	text_line(text, "%s", count > MOST_SYSCALLS_NAMED ? ", ..." : "");
	subsystems->next += count;
}

void print_subsystems(const struct answer *answer)
{
	AUTO_SHEET syscalls = sheet_of(answer, "rows");
	struct subsystems_text subsystems = { answer->text,
					      answer->reading->settings->grouping_given,
					      &syscalls };

	if (!answer_visit(answer, "subsystems", print_subsystem, &subsystems))
		text_line(answer->text, "No waits to show.");
}
