/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/short_list.h"

enum {
	MOST_SHOWN = 3
};

void wr_short_list_free(struct wr_short_list *list)
{
	free(list->text);
	wr_pool_free(&list->items);
}

void wr_short_list_add(struct wr_short_list *list, const char *item, const char *remark)
{
	const uint32_t before = wr_pool_count(&list->items);

	if (wr_intern_text(&list->items, item) <= before || before >= MOST_SHOWN)
		return;
	wr_append(&list->text, "%s%s", before ? ", " : "", item);
	if (remark)
		wr_append(&list->text, " (%s)", remark);
}

bool wr_short_list_finish(struct wr_short_list *list)
{
	if (wr_pool_count(&list->items) > MOST_SHOWN)
		wr_append(&list->text, " and %u more", wr_pool_count(&list->items) - MOST_SHOWN);
	return list->text;
}
