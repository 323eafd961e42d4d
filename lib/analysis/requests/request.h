/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A request as the syscalls show it. Its threads are ids of one recording. */
#pragma once

#include "base/vec.h"

/** In the order in which rows are listed. */
enum wr_request_kind {
	/** From the read that brings a request, to the write of its answer. */
	WR_SERVED,
	/** From a write on a connection, to the read that brings the answer. */
	WR_SENT,
	/** From an event loop's return from its poll, to its next poll. */
	WR_TURN,
};

struct wr_request {
	uint64_t start, end;
	/** The threads that began and ended it, and the timeline's name for the latter then. */
	uint32_t first_thread, thread, comm;
	/** A text: the peer's address; for one that was served, the listener's. */
	uint32_t peer;
	/** Which connection or event loop it is of. No two of a kind have the same number. */
	uint32_t source;

	/* For one that was sent. */
	/** The recorded thread that wrote the answer, or 0; and when it did. */
	uint32_t answerer;
	uint64_t answered_at;
	/** Until then a poll showed that the answer had not come. */
	uint64_t silent_until;

	/** A wr_request_kind. */
	uint8_t kind;
	/** Its start or its answer is not in the recording, so its length is a lower bound. */
	bool is_cut;
};

typedef WR_VEC(struct wr_request) wr_request_list;

static inline uint64_t wr_request_length(const struct wr_request *request)
{
	return request->end - request->start;
}

static inline const char *wr_request_kind_name(enum wr_request_kind kind)
{
	return kind == WR_SERVED ? "served" : kind == WR_SENT ? "sent" : "turn";
}
