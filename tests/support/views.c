/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/views.h"

#include "support/command.h"
#include "support/suite.h"

/* A copy of what lies between two marks, which must be there. */
static char *between(const char *help, const char *opening, const char *closing)
{
	assert_contains(help, opening);

	char *part = text("%s", strstr(help, opening) + strlen(opening));

	assert_contains(part, closing);
	*strstr(part, closing) = '\0';
	return part;
}

static struct view describe_view(const char *name)
{
	const char *help = waitreport("%s --help", name).out;
	struct view view = { name, .compares = strstr(help, "BEFORE AFTER") != NULL };
	char *rest = between(help, "\nFormats: ", ".");

	for (const char *word; (word = strsep(&rest, ", \n"));)
		if (*word && !wr_equal(word, "or"))
			wr_vec_push(&view.formats, word);
	keep(view.formats.data);
	ck_assert_uint_gt(view.formats.count, 0);
	return view;
}

struct views list_views(void)
{
	char *rest = between(waitreport("--help").out, "\nViews:\n", "\n\n");
	WR_VEC(struct view) views = { 0 };

	/* A line is two spaces, the name and a summary. */
	for (const char *line; (line = strsep(&rest, "\n"));)
		wr_vec_push(&views, describe_view(between(line, "  ", " ")));
	ck_assert_uint_gt(views.count, 1);
	return (struct views){ keep(views.data), views.count };
}

const char *view_arguments(const struct view *view, size_t format, const char *path)
{
	return text("%s --format %s %s %s", view->name, view->formats.data[format],
		    view->compares ? path : "", path);
}
