/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of names in one string, for tables that sort functions and syscalls into kinds. */
#pragma once

#include "base/util.h"

/**
 * Whether a name is in a list with spaces between its items. An item that ends in `*` is the start
 * of a name. A compiler's suffix on the name, such as ".isra.0", does not count.
 */
static inline bool wr_name_in(const char *name, const char *list)
{
	const size_t size = strcspn(name, ".");

	for (size_t length; *list; list += length + (list[length] == ' ')) {
		length = (size_t)(strchrnul(list, ' ') - list);

		const bool is_prefix = length && list[length - 1] == '*';

		if ((is_prefix ? size >= length - 1 : size == length) &&
		    memcmp(name, list, length - is_prefix) == 0)
			return true;
	}
	return false;
}
