/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The list of all views. */
#pragma once

#include "analysis/view/view.h"

/**
 * Each NAME here has a wr_NAME_view in analysis/NAME/view.c, and a NAME_command in the command's
 * views/NAME.c. The first is the default, and the help lists them in this order.
 */
#define WR_EACH_VIEW(X)                                                                            \
	X(report)                                                                                  \
	X(why)                                                                                     \
	X(requests)                                                                                \
	X(waits)                                                                                   \
	X(threads)                                                                                 \
	X(syscalls)                                                                                \
	X(files)                                                                                   \
	X(locks)                                                                                   \
	X(cpu)                                                                                     \
	X(diff)                                                                                    \
	X(info)

#define WR_DECLARE_VIEW(name) extern const struct wr_view wr_##name##_view;
WR_EACH_VIEW(WR_DECLARE_VIEW)

/** It ends with NULL. */
extern const struct wr_view *const wr_views[];

/** NULL if there is no view of that name. */
const struct wr_view *wr_view_named(const char *name);
