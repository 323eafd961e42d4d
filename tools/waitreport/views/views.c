/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/views.h"

#include "advice.h"

// clang-format off
const struct view *const views[] = {
	&report_view,
	&why_view,
	&waits_view,
	&threads_view,
	&syscalls_view,
	&files_view,
	&locks_view,
	&cpu_view,
	&diff_view,
	&info_view,
};
// clang-format on

const size_t view_count = WR_COUNT(views);

const struct view *view_named(const char *name)
{
	for (size_t i = 0; i < view_count; i++)
		if (wr_equal(name, views[i]->name))
			return views[i];
	return NULL;
}

bool has_waits(const struct wr_scope *scope)
{
	return wr_has_waits(scope->contents);
}

void note_lack(struct app *app, unsigned int needs, const char *lack)
{
	WR_AUTO_FREE char *line = advice_line(app, needs);

	wr_note(&app->diag, "%s; record with: %s", lack, line);
}
