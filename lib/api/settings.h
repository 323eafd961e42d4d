/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Settings by name, as wr_query_set() takes them. The names and the values are those of the
 * command's long options, which the command passes on as they are. Messages therefore write a
 * setting's name with two dashes before it.
 */
#pragma once

#include "analysis/view/view.h"

/** All zeroes has the defaults. */
struct wr_named_settings {
	struct wr_settings values;
	/** Copies of the strings that the values point to. */
	struct wr_pool texts;
	/** The names of the given settings that only some views take. */
	wr_strings particular;
};

/** `value` is NULL for a setting that takes none. */
struct wr_error *wr_settings_set(struct wr_named_settings *settings, const char *name,
				 const char *value);
/** An error if the view does not take one of them, or if they contradict each other. */
struct wr_error *wr_settings_check(const struct wr_named_settings *settings,
				   const struct wr_view *view);
void wr_settings_free(struct wr_named_settings *settings);
