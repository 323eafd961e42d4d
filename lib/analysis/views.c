/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/views.h"

#define ADDRESS(name) &wr_##name##_view,

const struct wr_view *const wr_views[] = { WR_EACH_VIEW(ADDRESS) NULL };

const struct wr_view *wr_view_named(const char *name)
{
	const struct wr_view *const *view = wr_views;

	while (*view && !wr_equal(name, (*view)->name))
		view++;
	return *view;
}
