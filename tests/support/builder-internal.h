/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the builder's own files share. Tests don't need it. */
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "support/builder.h"

/* Record types that <linux/perf_event.h> lacks. Those from 64 up are perf's own. */
enum {
	RECORD_DEFERRED_CHAIN = 22,
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_THREAD_MAP = 73,
	RECORD_FEATURE = 80,
};

struct built_record {
	/** 0 for the prologue, and for perf's own records. */
	uint64_t time;
	int32_t cpu;
	/** Its place in the builder's `data`. */
	size_t offset, size;
};

struct builder {
	struct setup setup;
	WR_VEC(struct event) events;
	WR_VEC(struct built_record) records;
	struct bytes data;
	/** From a tid to its pid, and to its name in `comms`. */
	struct wr_map pid_of, comm_of;
	struct wr_pool comms, kernel_functions;
	/** The event that gets the next sample, plus one; or 0. */
	size_t diverted_to;
	bool backward;
	uint64_t off_cpu_totals;
};

static inline struct bytes new_bytes(const struct builder *b)
{
	return (struct bytes){ .big_endian = b->setup.big_endian };
}

/** Each event has one id per CPU. */
static inline uint64_t event_id(const struct builder *b, size_t event, uint32_t cpu)
{
	return 1000 + event * b->setup.cpus + cpu;
}

/** The address of the kernel function with this number in `kernel_functions`; 0 is _text. */
static inline uint64_t kernel_address(const struct builder *b, uint32_t function)
{
	return (b->setup.kernel_32bit ? 0xc1000000 : 0xffffffff81000000) + function * UINT64_C(256);
}

/** The event of that name, which is added first if it is new. */
size_t find_event(struct builder *b, struct event event);
/** The id that a record's header has for a thread or process. */
uint32_t visible_id(const struct builder *b, int32_t id);
int32_t pid_of(const struct builder *b, int32_t tid);
const char *comm_of(const struct builder *b, int32_t tid);

void put_header(struct bytes *out, uint32_t type, uint16_t misc, size_t body_size);
/** Add a record, and free its body. */
void emit(struct builder *b, struct at at, uint32_t type, uint16_t misc, struct bytes *body);
/** The number of entries, then the entries. Without markers, it must be all user addresses. */
void put_chain(struct builder *b, struct bytes *out, const char *chain, bool markers);
void put_tracing_data(const struct builder *b, struct bytes *out);
