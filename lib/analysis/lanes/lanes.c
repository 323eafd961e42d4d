/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/lanes/lanes.h"

enum {
	MOST_ITEMS = 60000,
	MOST_LANES = 2000,
	/** Until the lanes to drop are known, many brief threads must not blur the others. */
	SPARE_ITEMS_OF_A_LANE = 8,
};

static uint64_t length_of(const struct wr_lane_item *item)
{
	return item->time.end - item->time.start;
}

static void add_times(uint64_t *times, const struct wr_lane_item *item)
{
	if (item->count == 1)
		times[item->span.state] += length_of(item);
	else
		for (int state = 0; state < WR_STATE_COUNT; state++)
			times[state] += item->times[state];
}

/** False if either is long enough to be seen, or a filter has left too much room between them. */
static bool merge(struct wr_lane_item *into, const struct wr_lane_item *next, uint64_t resolution)
{
	if (length_of(into) >= resolution || length_of(next) >= resolution ||
	    (next->time.end - into->time.start) / 2 > resolution)
		return false;
	if (into->count == 1) {
		uint64_t times[WR_STATE_COUNT] = { 0 };

		add_times(times, into);
		memcpy(into->times, times, sizeof(times));
	}
	add_times(into->times, next);
	into->time.end = next->time.end;
	into->count += next->count;
	into->bounds |= next->bounds;
	return true;
}

static void coarsen(struct wr_lanes *lanes, size_t most)
{
	while (lanes->items > most && lanes->resolution <= UINT64_MAX / 2) {
		lanes->resolution = wr_max(2 * lanes->resolution, WR_US);
		lanes->items = 0;
		wr_vec_each(lane, &lanes->list) {
			size_t kept = 0;

			wr_vec_each(item, &lane->items)
				if (!kept ||
				    !merge(&lane->items.data[kept - 1], item, lanes->resolution))
					lane->items.data[kept++] = *item;
			lane->items.count = kept;
			lanes->items += kept;
		}
	}
}

static struct wr_lane *lane_of(struct wr_lanes *lanes, uint32_t thread)
{
	uint32_t *place = wr_vec_at(&lanes->places, thread);

	if (!*place) {
		wr_vec_push(&lanes->list,
			    (struct wr_lane){ .is_path = !thread, .recording = lanes->recording });
		*place = (uint32_t)lanes->list.count;
	}
	return &lanes->list.data[*place - 1];
}

static void add_item(struct wr_lanes *lanes, struct wr_lane *lane, const struct wr_wait *span,
		     uint32_t note)
{
	const struct wr_lane_item item = {
		{ span->start, span->end }, 1, wr_bounds_of(span->bound), note, { *span }
	};

	lane->spans++;
	if (lane->items.count && merge(wr_vec_last(&lane->items), &item, lanes->resolution))
		return;
	wr_vec_push(&lane->items, item);
	lanes->items++;
	coarsen(lanes, MOST_ITEMS + SPARE_ITEMS_OF_A_LANE * lanes->list.count);
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_lanes *lanes = arg;
	struct wr_scope *scope = lanes->scope;
	struct wr_interval shown;

	if (!wr_scope_shows_span(scope, span, &shown) || wr_scope_hides_idle(scope, span))
		return;
	if (span->summed) {
		lanes->timeless += shown.end - shown.start;
		return;
	}

	const struct wr_wait named = wr_wait_of(scope, span, shown);
	struct wr_lane *lane = lane_of(lanes, span->thread->id);

	lane->who = named.who;
	add_item(lanes, lane, &named, 0);
}

void wr_lanes_attach(struct wr_lanes *lanes, struct wr_scope *scope)
{
	lanes->scope = scope;
	wr_timeline_add_sink(
		scope->timeline,
		(struct wr_sink){ lanes, WR_WANT_CHAINS | WR_WANT_WAKER_CHAINS, .span = add_span });
}

void wr_lanes_add_path(struct wr_lanes *lanes, struct wr_who who, const struct wr_wait *part,
		       uint32_t note)
{
	struct wr_lane *lane = lane_of(lanes, 0);

	lane->who = who;
	add_item(lanes, lane, part, note);
}

void wr_lanes_collect(struct wr_lanes *lanes)
{
	wr_vec_each(place, &lanes->places)
		if (*place)
			lanes->list.data[*place - 1].origin = lanes->scope->facts->start;
	lanes->places.count = 0;
	lanes->recording++;
}

static int in_reading_order(const void *left, const void *right)
{
	const struct wr_lane *a = left, *b = right;
	const uint64_t keys[][2] = {
		{ a->recording, b->recording },
		{ b->is_path, a->is_path },
		{ (uint32_t)a->who.pid, (uint32_t)b->who.pid },
		{ b->who.tid == b->who.pid, a->who.tid == a->who.pid },
		{ (uint32_t)a->who.tid, (uint32_t)b->who.tid },
		{ a->items.data->time.start, b->items.data->time.start },
	};
	int order = 0;

	for (size_t i = 0; i < WR_COUNT(keys) && !order; i++)
		order = wr_compare(keys[i][0], keys[i][1]);
	return order;
}

static int busiest_first(const void *left, const void *right)
{
	const struct wr_lane *a = left, *b = right;
	const int order =
		a->is_path != b->is_path ? b->is_path - a->is_path : wr_compare(b->spans, a->spans);

	return order ? order : in_reading_order(a, b);
}

void wr_lanes_finish(struct wr_lanes *lanes)
{
	wr_vec_sort(&lanes->list, busiest_first);
	for (; lanes->list.count > MOST_LANES; lanes->list.count--, lanes->left_out++) {
		lanes->items -= wr_vec_last(&lanes->list)->items.count;
		wr_vec_free(&wr_vec_last(&lanes->list)->items);
	}
	coarsen(lanes, MOST_ITEMS);
	wr_vec_sort(&lanes->list, in_reading_order);
	wr_vec_each(lane, &lanes->list)
		wr_vec_each(item, &lane->items)
			lanes->merged += item->count > 1 ? item->count : 0;
}

void wr_lanes_free(struct wr_lanes *lanes)
{
	wr_vec_each(lane, &lanes->list)
		wr_vec_free(&lane->items);
	wr_vec_free(&lanes->list);
	wr_vec_free(&lanes->places);
}
