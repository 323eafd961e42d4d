/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From decoded records back to bytes, for a packed file.
 *
 * Its events are the recording's, in a plainer layout: each has one id, which is its place plus
 * one, and none has stack dumps. They keep the recording's byte order, as their payloads do.
 */
#pragma once

#include "base/bytes.h"
#include "sources/perf/header/meta.h"

enum {
	/** PERF_ATTR_SIZE_VER5, which every perf since 4.1 reads. */
	WR_ATTR_SIZE = 112
};

struct wr_layout_of_event {
	/** NULL for the event that is added for the facts. */
	const struct wr_attr *attr;
	uint64_t sample_type, regs_mask;
};

struct wr_encoder {
	/** All that it is asked to encode must be of these events. No event may be added to them.
	 */
	const struct wr_meta *meta;
	/** By the event's place; and last that of the facts, unless the recording has one. */
	WR_VEC(struct wr_layout_of_event) events;
	uint32_t facts;
	/** The fields that all records have. */
	uint64_t common;
	struct wr_bytes payload;
};

/** Of each event's registers, it keeps those in `kept_registers`. *ret must be all zeroes. */
void wr_encoder_init(const struct wr_meta *meta, uint64_t kept_registers, struct wr_encoder *ret);
void wr_encoder_free(struct wr_encoder *encoder);

/** Add the struct perf_event_attr of the event in this place. */
void wr_encode_attr(const struct wr_encoder *encoder, size_t place, struct wr_bytes *out);

/**
 * Add a record. If it is a sample, `sample` stands in for its own, and its stack is left out. So
 * are the values of its registers, unless `keeps_registers`.
 */
void wr_encode_record(struct wr_encoder *encoder, const struct wr_record *record,
		      const struct wr_sample *sample, bool keeps_registers, struct wr_bytes *out);
/** Add an event that packed/facts.h can store. */
void wr_encode_fact(struct wr_encoder *encoder, const struct wr_event *event, struct wr_bytes *out);
/** Add a FORK, COMM or MMAP as the kernel would have told it, or a fact. */
void wr_encode_made_up(struct wr_encoder *encoder, const struct wr_event *event,
		       struct wr_bytes *out);
/** Add the news that a CPU's buffer had no room for so many events, until now. */
void wr_encode_loss(const struct wr_encoder *encoder, int32_t cpu, uint64_t time, uint64_t count,
		    struct wr_bytes *out);

/** Whose a record is, and when it was made. */
struct wr_occasion {
	uint32_t tid;
	uint64_t time;
};

/** Of a record that an encoder made in our byte order, for a recording that has times. */
static inline struct wr_occasion wr_occasion_of_encoded(const uint8_t *record)
{
	// Pid, tid and time follow a sample's id and address, and lead another record's trailer.
	const size_t offset = wr_load32(record, false) == WR_PERF_SAMPLE
				      ? 24
				      : wr_load16(record + 6, false) - 32U;

	return (struct wr_occasion){ wr_load32(record + offset + 4, false),
				     wr_load64(record + offset + 8, false) };
}
