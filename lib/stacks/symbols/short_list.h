/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A list for a message, such as "a, b, c and 4 more". It stays short however much is added. */
#pragma once

#include "base/intern.h"

/** All zeroes is an empty one. */
struct wr_short_list {
	char *text;
	struct wr_pool items;
};

void wr_short_list_free(struct wr_short_list *list);

/** The type of a list that is freed when it goes out of scope. */
#define WR_AUTO_SHORT_LIST __attribute__((cleanup(wr_short_list_free))) struct wr_short_list

/** Add an item, unless it is there already. A remark, if not NULL, follows it in parentheses. */
void wr_short_list_add(struct wr_short_list *list, const char *item, const char *remark);
/** Complete `text`. False if the list is empty. */
bool wr_short_list_finish(struct wr_short_list *list);
