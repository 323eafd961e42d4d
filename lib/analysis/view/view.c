/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/view/view.h"

const struct wr_view *wr_view_variant(const struct wr_view *view,
				      const struct wr_settings *settings)
{
	const struct wr_view *variant = view->variant ? view->variant(settings) : NULL;

	return variant ? variant : view;
}

bool wr_view_can_answer(const struct wr_view *view, const struct wr_scope *scope)
{
	return !view->can_answer || view->can_answer(scope);
}

const struct wr_table *wr_view_table(const struct wr_view *view, const char *name)
{
	for (size_t i = 0; i < WR_MOST_TABLES && view->tables[i].name; i++)
		if (wr_equal(view->tables[i].name, name))
			return &view->tables[i];
	return NULL;
}

void *wr_view_start(const struct wr_view *view, const struct wr_settings *settings)
{
	void *state = wr_alloc(1, view->size);

	if (view->start)
		view->start(state, settings);
	return state;
}

void wr_view_free(const struct wr_view *view, void *state)
{
	if (state)
		view->free(state);
	free(state);
}

void wr_table_rows(const struct wr_table *table, const void *state, struct wr_name_table *names,
		   wr_row_fn *take, void *arg)
{
	struct wr_row row = { table, names, take, arg };

	table->put_rows(state, &row);
}
