/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/data.h"

#include <inttypes.h>

#include "formats/text.h"

/** Each costs some tens of bytes; the rows beyond them are summed without their chains. */
enum {
	MOST_FLAME_ROWS = 40000,
	MOST_FLAME_FRAMES = 200000,
};

/** The page's number for one of the name table's; 0 stays 0. */
static uint32_t renumber(struct wr_pool *pool, uint32_t id)
{
	return id ? wr_intern(pool, &id, sizeof(id)) : 0;
}

static uint32_t original(const struct wr_pool *pool, uint32_t number)
{
	return *(const uint32_t *)wr_pool_bytes(pool, number);
}

uint32_t page_data_chain(struct page_data *data, uint32_t named_chain)
{
	const struct wr_named_chain list = wr_name_table_chain(data->names, named_chain);
	uint32_t *chain = wr_vec_at(&data->chains_by_named_chain, named_chain);

	if (*chain)
		return *chain;
	for (size_t i = 0; i < list.count; i++) {
		const uint32_t frame[] = { *chain, renumber(&data->frames, list.frames[i]) - 1 };

		*chain = wr_intern(&data->links, frame, sizeof(frame));
	}
	return *chain;
}

static void put_numbers(struct json *json, const uint32_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_number(json, numbers[i]);
}

/** Written as [thread, state, bounds, chain, total, waits]. */
struct flame_key {
	uint32_t thread, state, bounds, chain;
};

struct flame_sum {
	uint64_t total, waits;
};

static uint32_t remark_chain(struct page_data *data, const char *text)
{
	const uint32_t frame = wr_name_table_add_remark(data->names, text);

	return page_data_chain(
		data, wr_name_table_add_chain(data->names, (struct wr_named_chain){ &frame, 1 }));
}

static struct flame_key flame_key_of(struct page_data *data, const struct wr_report_key *key,
				     bool has_room)
{
	struct wr_name_table *names = data->names;
	uint32_t thread = wr_name_table_add_text(names, wr_who_text(names, key->who));

	if (!has_room && !wr_pool_find(&data->texts, &thread, sizeof(thread)))
		thread = wr_name_table_add_text(names, "[other threads]");
	return (struct flame_key){
		renumber(&data->texts, thread),
		key->state,
		wr_bounds_of(key->bound),
		has_room ? page_data_chain(data, wr_report_named_chain(names, key))
			 : remark_chain(data, "[smaller chains]"),
	};
}

void page_data_flame(struct page_data *data, const struct wr_report *report, const char *about)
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
	json_open(json_key(json, "rows"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&keys); id++) {
		json_open(json, '[');
		put_numbers(json, wr_pool_bytes(&keys, id),
			    sizeof(struct flame_key) / sizeof(uint32_t));
		json_number(json, sums[id].total);
		json_number(json, sums[id].waits);
		json_close(json, ']');
	}
	json_close(json, ']');
	json_close(json, '}');
	wr_pool_free(&keys);
}

/** All about a span but its time. Each member is written as a signed number, in this order. */
struct span_kind {
	uint32_t comm;
	int32_t tid;
	uint32_t state, bounds, ending, syscall_name, chain, waker;
	int32_t waker_tid;
	uint32_t waker_chain, note;
};

static uint32_t span_of(struct page_data *data, const struct wr_lane_item *item)
{
	const struct wr_wait *span = &item->span;
	const struct span_kind kind = {
		renumber(&data->texts, span->who.comm),
		span->who.tid,
		span->state,
		item->bounds,
		span->ended_by,
		renumber(&data->texts, span->syscall_name),
		page_data_chain(data, span->named_chain),
		renumber(&data->texts, wr_named_waker_text(data->names, &span->waker)),
		span->waker.kind == WR_WAKER_THREAD ? span->waker.who.tid : -1,
		page_data_chain(data, span->waker.named_chain),
		renumber(&data->texts, item->note),
	};

	return wr_intern(&data->spans, &kind, sizeof(kind)) - 1;
}

/** [gap, length, span]; or for a blend [gap, length, count, bounds, state, time, state...]. */
static void put_item(struct page_data *data, const struct wr_lane_item *item, uint64_t since)
{
	struct json *json = data->json;

	json_open(json, '[');
	json_signed(json, (int64_t)(item->time.start - since));
	json_number(json, item->time.end - item->time.start);
	if (item->count == 1) {
		json_number(json, span_of(data, item));
	} else {
		json_number(json, item->count);
		json_number(json, item->bounds);
		for (unsigned int state = 0; state < WR_STATE_COUNT; state++) {
			if (item->times[state]) {
				json_number(json, state);
				json_number(json, item->times[state]);
			}
		}
	}
	json_close(json, ']');
}

static void put_lane(struct page_data *data, const struct wr_lane *lane)
{
	struct json *json = data->json;
	uint64_t since = lane->origin;

	json_open(json, '{');
	json_string(json_key(json, "comm"), wr_name_table_text(data->names, lane->who.comm));
	json_signed(json_key(json, "pid"), lane->who.pid);
	json_signed(json_key(json, "tid"), lane->who.tid);
	json_bool(json_key(json, "is_path"), lane->is_path);
	json_number(json_key(json, "recording"), lane->recording);
	json_string(json_key(json, "origin"), wr_word_of("%" PRIu64, lane->origin).text);
	json_open(json_key(json, "items"), '[');
	wr_vec_each(item, &lane->items) {
		put_item(data, item, since);
		since = item->time.end;
	}
	json_close(json, ']');
	json_close(json, '}');
}

void page_data_timeline(struct page_data *data, const struct wr_lanes *lanes)
{
	struct json *json = data->json;
	uint64_t from = lanes->list.count ? UINT64_MAX : 0, to = 0;

	// A wait that began long before its recording would squeeze all else into a corner.
	wr_vec_each(lane, &lanes->list) {
		from = wr_min(from, wr_minus(lane->items.data->time.start, lane->origin));
		to = wr_max(to, wr_minus(wr_vec_last(&lane->items)->time.end, lane->origin));
	}
	json_open(json_key(json, "timeline"), '{');
	json_number(json_key(json, "from"), from);
	json_number(json_key(json, "to"), to);
	json_number(json_key(json, "resolution"), lanes->resolution);
	json_number(json_key(json, "merged"), lanes->merged);
	json_number(json_key(json, "lanes_left_out"), lanes->left_out);
	json_number(json_key(json, "timeless"), lanes->timeless);
	json_open(json_key(json, "lanes"), '[');
	wr_vec_each(lane, &lanes->list)
		put_lane(data, lane);
	json_close(json, ']');
	json_close(json, '}');
}

static void put_spans(const struct page_data *data)
{
	struct json *json = data->json;

	json_open(json_key(json, "spans"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&data->spans); id++) {
		const int32_t *members = wr_pool_bytes(&data->spans, id);

		json_open(json, '[');
		for (size_t i = 0; i < sizeof(struct span_kind) / sizeof(*members); i++)
			json_signed(json, members[i]);
		json_close(json, ']');
	}
	json_close(json, ']');
}

static const char *kind_of(const struct wr_name_table *names, const struct wr_named_frame *frame)
{
	if (frame->remark)
		return "remark";
	if (frame->kernel)
		return "kernel";
	return !frame->named ? "nameless" : wr_frame_is_runtime(frame) ? "runtime" : "own";
}

/** Each is [label, binary, kind]. */
static void put_frames(struct page_data *data)
{
	struct json *json = data->json;

	json_open(json_key(json, "sites"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&data->frames); id++) {
		const struct wr_named_frame *frame =
			wr_name_table_frame(data->names, original(&data->frames, id));

		json_open(json, '[');
		json_number(json, renumber(&data->texts, frame->label));
		json_number(json, renumber(&data->texts, frame->binary));
		json_string(json, kind_of(data->names, frame));
		json_close(json, ']');
	}
	json_close(json, ']');
}

void page_data_end(struct page_data *data)
{
	struct json *json = data->json;

	put_spans(data);
	// A caller's frame and a frame, in turn, from frame 1 on.
	json_open(json_key(json, "frames"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&data->links); id++)
		put_numbers(json, wr_pool_bytes(&data->links, id), 2);
	json_close(json, ']');
	put_frames(data);
	json_open(json_key(json, "texts"), '[');
	for (uint32_t id = 0; id <= wr_pool_count(&data->texts); id++)
		json_string(json, wr_name_table_text(data->names, original(&data->texts, id)));
	json_close(json, ']');

	wr_pool_free(&data->texts);
	wr_pool_free(&data->frames);
	wr_pool_free(&data->links);
	wr_pool_free(&data->spans);
	wr_vec_free(&data->chains_by_named_chain);
}
