/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `syscalls --subsystems` as text: a line for each part of the kernel. */
#include <inttypes.h>

#include "formats/heading.h"
#include "views/syscalls.h"

enum {
	MOST_SYSCALLS_NAMED = 3
};

static void print_subsystem(const struct text *text, const struct wr_subsystem_row *rows,
			    size_t count, int width)
{
	uint64_t waits = 0, longest = 0;
	wr_bounds bounds = 0;

	for (size_t i = 0; i < count; i++) {
		waits += rows[i].stats.count;
		longest = wr_max(longest, rows[i].stats.max);
		bounds |= rows[i].bounds;
	}
	text_printf(text, "%6.2f%% %*s %8" PRIu64 " %*s  %-14s",
		    wr_percent_of(rows->subsystem_total, rows->group_total), width,
		    bounded_text(text, rows->subsystem_total, bounds).text, waits, width,
		    duration_text(text, longest).text, wr_subsystem_name(rows->subsystem));
	for (size_t i = 0; i < wr_min(count, MOST_SYSCALLS_NAMED); i++) {
		text_printf(text, "%s %s", i ? "," : "",
			    rows[i].syscall_name
				    ? wr_name_table_text(text->names, rows[i].syscall_name)
				    : "[unknown]");
		if (count > 1)
			text_printf(text, " %s",
				    bounded_text(text, rows[i].stats.total, rows[i].bounds).text);
	}
	text_line(text, "%s", count > MOST_SYSCALLS_NAMED ? ", ..." : "");
}

void print_subsystems(const struct app *app, const struct wr_by_subsystem *result)
{
	const wr_subsystem_rows *list = &result->rows;
	const struct text *text = &app->text;
	const struct wr_subsystem_row *rows = list->data;
	const int width = time_width(text);

	print_heading(&app->text, app->reading);
	if (!list->count)
		text_line(text, "No waits to show.");
	for (size_t first = 0, end = 0; first < list->count; first = end) {
		while (end < list->count && rows[end].group == rows[first].group &&
		       rows[end].subsystem == rows[first].subsystem)
			end++;
		if (!first || rows[first].group != rows[first - 1].group) {
			if (first)
				text_newline(text);
			if (result->grouped)
				text_line(text, "%s:", who_text(text->names, rows[first].who));
			text_styled(text, STYLE_STRONG, "%7s %*s %8s %*s  %-14s %s", "SHARE", width,
				    "TOTAL", "WAITS", width, "MAX", "SUBSYSTEM", "SYSCALLS");
			text_newline(text);
		}
		print_subsystem(text, rows + first, end - first, width);
	}
}
