/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The command's views, as its --help lists them. A test that goes through this list covers a view
 * from the day that it is added. Results live until the test ends.
 */
#pragma once

#include "base/vec.h"

struct view {
	const char *name;
	/** It takes two recordings, one from before and one from after. */
	bool compares;
	/** What its --format takes. */
	WR_VEC(const char *) formats;
};

struct views {
	struct view *data;
	size_t count;
};

struct views list_views(void);

/** The arguments that show a view of the recording at `path`, in the format with that index. */
const char *view_arguments(const struct view *view, size_t format, const char *path);
