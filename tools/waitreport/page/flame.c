/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/flame.h"

/** Each costs some tens of bytes; the rows beyond them are summed without their chains. */
enum {
	MOST_FLAME_ROWS = 30000,
	MOST_FLAME_FRAMES = 150000,
};

/** Written as [thread, state, bounds, chain, total, waits]. */
struct flame_key {
	uint32_t thread, state, bounds, chain;
};

struct flame_sum {
	uint64_t total, waits;
};

static struct flame_key flame_key_of(struct page_data *data, const struct wr_report_key *key,
				     bool has_room)
{
	struct wr_name_table *names = data->names;
	uint32_t thread = wr_name_table_add_text(names, wr_who_text(names, key->who));

	if (!has_room && !wr_pool_find(&data->texts, &thread, sizeof(thread)))
		thread = wr_name_table_add_text(names, "[other threads]");
	return (struct flame_key){
		page_data_text(data, thread),
		key->state,
		wr_bounds_of(key->bound),
		has_room ? page_data_chain(data, wr_report_named_chain(names, key))
			 : page_data_other_chains(data),
	};
}

void page_write_flame(struct page_data *data, const struct wr_report *report, const char *about)
{
	struct json *json = data->json;
	struct wr_pool keys = { 0 };
	WR_AUTO_FREE struct flame_sum *sums = wr_alloc(report->rows.count + 1, sizeof(*sums));
	uint64_t merged = 0;

	wr_vec_each(row, &report->rows) {
		const bool has_room = wr_pool_count(&keys) < MOST_FLAME_ROWS &&
				      wr_pool_count(&data->links) < MOST_FLAME_FRAMES;
		const struct flame_key key = flame_key_of(data, &row->key, has_room);
		struct flame_sum *sum = &sums[wr_intern(&keys, &key, sizeof(key))];

		sum->total += row->stats.total;
		sum->waits += wr_is_wait(row->key.state) ? row->stats.count : 0;
		merged += !has_room;
	}
	json_open(json_key(json, "flame"), '{');
	json_string(json_key(json, "about"), about);
	json_number(json_key(json, "rows_merged"), merged);
	json_number(json_key(json, "grouping"), report->grouping);
	json_bool(json_key(json, "has_wakers"), report->by_waker);
	json_bool(json_key(json, "is_wall"), report->wall);
	json_open(json_key(json, "rows"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&keys); id++) {
		json_open(json, '[');
		page_data_numbers(data, wr_pool_bytes(&keys, id),
				  sizeof(struct flame_key) / sizeof(uint32_t));
		json_number(json, sums[id].total);
		json_number(json, sums[id].waits);
		json_close(json, ']');
	}
	json_close(json, ']');
	json_close(json, '}');
	wr_pool_free(&keys);
}
