/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records that the recording tool wrote to describe the recording. */
#include "sources/perf/header/limits.h"
#include "sources/perf/header/meta.h"

enum {
	UPDATE_NAME = 2
};

static struct wr_error *read_attr(struct wr_meta *meta, struct wr_cursor body)
{
	const uint32_t size = body.left >= 8 ? wr_load32(body.at + 4, body.swap) : 0;
	const struct wr_cursor attr = wr_take_cursor(&body, size ? size : 64);

	// Each piece of a recording describes its events again.
	if (body.left >= 8 && wr_attrs_by_id(&meta->attrs, wr_load64(body.at, body.swap)))
		return NULL;
	return wr_attrs_add(&meta->attrs, attr, body);
}

static void read_id_index(struct wr_meta *meta, struct wr_cursor body)
{
	for (uint64_t count = wr_take64(&body); count && body.left >= 32; count--) {
		struct wr_counter *counter = wr_attrs_by_id(&meta->attrs, wr_take64(&body));
		const uint64_t ring = wr_take64(&body), cpu = wr_take64(&body);

		wr_take64(&body); // thread
		if (!counter || ring >= WR_MOST_CPUS)
			continue;
		counter->ring = (int32_t)ring;
		counter->cpu = cpu < WR_MOST_CPUS ? (int32_t)cpu : -1;
		meta->rings = (uint32_t)wr_max(meta->rings, ring + 1);
	}
}

static void read_thread_map(struct wr_meta *meta, struct wr_cursor body)
{
	const uint64_t count = wr_take64(&body);

	meta->options.system_wide |= count == 1 && (int32_t)wr_take64(&body) == -1;
}

static void read_event_update(struct wr_meta *meta, struct wr_cursor body)
{
	const uint64_t kind = wr_take64(&body);
	const struct wr_counter *counter = wr_attrs_by_id(&meta->attrs, wr_take64(&body));

	if (kind == UPDATE_NAME && counter && body.left)
		wr_attr_rename(counter->attr, (const char *)body.at, body.left);
}

struct wr_error *wr_meta_read_record(struct wr_meta *meta, uint32_t type, struct wr_cursor record)
{
	struct wr_cursor body = record;

	wr_take(&body, WR_RECORD_HEADER_SIZE);
	switch (type) {
	case WR_PERF_ATTR:
		return read_attr(meta, body);
	case WR_PERF_BUILD_ID:
		wr_meta_read_build_id(meta, &record);
		break;
	case WR_PERF_ID_INDEX:
		read_id_index(meta, body);
		break;
	case WR_PERF_THREAD_MAP:
		read_thread_map(meta, body);
		break;
	case WR_PERF_STAT_CONFIG:
		meta->counts_only = true;
		break;
	case WR_PERF_EVENT_UPDATE:
		read_event_update(meta, body);
		break;
	case WR_PERF_FEATURE: {
		const uint64_t feature = wr_take64(&body);

		wr_meta_read_feature(meta, feature, body);
		break;
	}
	default:
		if (type < WR_PERF_ATTR || type > WR_PERF_LAST_TOOL_TYPE)
			meta->unknown_records += !wr_simpleperf_read_record(meta, type, body);
	}
	return NULL;
}
