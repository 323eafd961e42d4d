/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of the events layer: one event type tied to its decoder and its fields. */
#pragma once

#include "sources/perf/events/events.h"
#include "sources/perf/events/format.h"
#include "sources/perf/packed/facts.h"

enum {
	WR_MOST_BOUND_FIELDS = 10
};

struct wr_binding;

/** Fill in the event, whose kind is the binding's already. Every field lies within the payload. */
typedef void wr_decode_fn(struct wr_events *events, const struct wr_binding *binding,
			  struct wr_payload payload, struct wr_event *event);

struct wr_binding {
	enum wr_event_kind kind;
	/** NULL if the event has no fields of interest. */
	wr_decode_fn *decode;
	/** What tells events with the same decoder apart. */
	int variant;
	char *name;
	/** The syscall or interrupt vector in the name. */
	char *detail;
	bool has_exit;
	/** It has what only some kernels add: a switch's delay, or a syscall's path. */
	bool has_extra;
	struct wr_field task, flags;
	struct wr_field fields[WR_MOST_BOUND_FIELDS];
	/** Where the last of the fields ends. */
	size_t payload_size;
	/** It takes no samples; or a filter, or a sampling period, drops some. */
	bool silent, filtered, sampled;
	/** The place of the first binding of the same event, which may be its own. */
	uint32_t first_copy;
	/** How many bindings of the same event come before it. */
	uint32_t copy;
	/** Where `decode` tells copies apart, the decoder that it calls. */
	wr_decode_fn *decode_fields;
};

/** The last time that an event with several copies fired on a CPU. */
struct wr_firing {
	uint64_t payload_hash;
	/** The copies that have told of it, as bits; and how good their best chain was. */
	uint64_t told_by;
	unsigned int chain_rank;
};

struct wr_events {
	const struct wr_meta *meta;
	struct wr_contents *contents;
	/** The one that is being decoded. */
	const struct wr_record *record;
	/** The parsed forms of the meta's format texts; a broken one has no name. */
	WR_VEC(struct wr_format) formats;
	/** From a format's id to its place there, plus one. */
	struct wr_map formats_by_id;
	/** By the event's index. */
	WR_VEC(struct wr_binding) bindings;
	struct wr_state_decoder states;
	/** Whether `perf inject -s` would have had anything to inject, and anything but waits. */
	bool has_stats, has_other_stats;
	/** Some sched_switch has neither a filter nor a sampling period. */
	bool has_every_switch;
	/** From an event's identity to the place of its latest binding, plus one. */
	struct wr_map latest_copies;
	/** From an event with several copies, and a CPU, to a place in `firings`, plus one. */
	struct wr_map firings_by_cpu;
	WR_VEC(struct wr_firing) firings;
	uint64_t short_payloads;
	WR_VEC(uint64_t) words;
	struct wr_fact_store facts;
};

/** Bind a named tracepoint by its format. Gives the name of a field that is missing, or NULL. */
const char *wr_bind_tracepoint(struct wr_binding *binding, const struct wr_format *format);
