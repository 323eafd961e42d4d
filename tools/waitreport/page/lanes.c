/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/lanes.h"

#include <inttypes.h>

/** [comm, pid, tid, recording, start, end] */
static void put_lane(struct page_data *data, const struct wr_lane *lane)
{
	struct json *json = data->json;

	json_open(json, '[');
	json_number(json, page_data_text(data, lane->who.comm));
	json_signed(json, lane->who.pid);
	json_signed(json, lane->who.tid);
	json_number(json, lane->recording);
	json_signed(json, (int64_t)lane->life.start);
	json_signed(json, (int64_t)lane->life.end);
	json_close(json, ']');
}

/** [comm, state, bounds, ending, syscall, chain, whether it is merged] */
static void put_kind(struct page_data *data, const struct wr_lane_kind *kind)
{
	const uint32_t numbers[] = { page_data_text(data, kind->comm),
				     kind->state,
				     wr_bounds_of(kind->bound),
				     kind->ending,
				     page_data_text(data, kind->syscall_name),
				     page_data_chain(data, kind->named_chain),
				     kind->is_merged };

	json_open(data->json, '[');
	page_data_numbers(data, numbers, WR_COUNT(numbers));
	json_close(data->json, ']');
}

/** [its name, its tid or -1, its chain] */
static void put_waker(struct page_data *data, const struct wr_named_waker *waker)
{
	json_open(data->json, '[');
	json_number(data->json, page_data_text(data, wr_named_waker_text(data->names, waker)));
	json_signed(data->json, waker->kind == WR_WAKER_THREAD ? waker->who.tid : -1);
	json_number(data->json, page_data_chain(data, waker->named_chain));
	json_close(data->json, ']');
}

void page_write_lanes(struct page_data *data, const struct wr_lanes *lanes)
{
	struct json *json = data->json;

	json_open(json_key(json, "timeline"), '{');
	json_number(json_key(json, "resolution"), lanes->resolution);
	json_number(json_key(json, "blurred"), lanes->blurred);
	json_number(json_key(json, "timeless"), lanes->timeless);
	json_bool(json_key(json, "is_crowded"), lanes->list.count == WR_MOST_LANES);
	// As strings, since a clock's nanoseconds can have more digits than a script's numbers.
	json_open(json_key(json, "origins"), '[');
	wr_vec_each(origin, &lanes->origins)
		json_string(json, wr_word_of("%" PRIu64, *origin).text);
	json_close(json, ']');
	json_open(json_key(json, "lanes"), '[');
	wr_vec_each(lane, &lanes->list)
		put_lane(data, lane);
	json_close(json, ']');
	json_open(json_key(json, "kinds"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&lanes->kinds); id++)
		put_kind(data, wr_pool_bytes(&lanes->kinds, id));
	json_close(json, ']');
	json_open(json_key(json, "wakers"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&lanes->wakers); id++)
		put_waker(data, wr_pool_bytes(&lanes->wakers, id));
	json_close(json, ']');
	json_close(json, '}');
}
