/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The rounds of question and answer at one end of a connection, and whether its traffic is such
 * rounds at all. All zeroes is a connection on which nothing has been seen.
 *
 * A question or an answer may come in many pieces. A request ends with the last piece of its
 * answer, which is known to be the last only when the next question begins or the connection ends.
 */
#pragma once

#include "analysis/requests/request.h"

enum wr_traffic {
	WR_TRAFFIC_REQUESTS,
	/** Bytes go one way for long. */
	WR_TRAFFIC_STREAM,
	/** Several questions are open at once, so nothing tells which answer is whose. */
	WR_TRAFFIC_PIPELINED,
};

/** One read or write that moved bytes. */
struct wr_piece {
	/** A write counts from its `start`, and a read from its `end`. */
	uint64_t start, end, size;
	uint32_t thread, comm;
	/** How long its thread has slept since the piece before, other than for room to write. */
	uint64_t slept;
	bool is_write;
};

/** The pieces of one question or one answer. */
struct wr_message {
	uint32_t pieces;
	/** Between how many of them the thread slept: at all; for long; and for long after few
	 * bytes. */
	uint32_t sleeps, delays, pauses;
	/** How many small ones in a row have had about the size of the latest. */
	uint32_t alike;
	uint64_t size, bytes_since_delay;
	/** The latest two had the very same size. */
	bool is_repeated;
};

struct wr_rounds {
	enum wr_traffic traffic;
	/** The current round. It has no thread if there is none, and no end until it is answered.
	 */
	struct wr_request request;
	struct wr_message question, answer;
	/** Where the answer ends if its latest piece turns out to be a farewell; else 0. */
	uint64_t end_before_farewell;
	/** If the question before may have been several: how many, and their size. */
	uint32_t window;
	uint64_t window_size;
	/** How many have ended; and in how many the thread slept within the question, or the
	 * answer. */
	uint64_t count, split_questions, split_answers;
};

/** Why a round is over. */
enum wr_round_end {
	WR_NEXT_QUESTION,
	WR_CONNECTION_ENDS,
	WR_RECORDING_ENDS,
};

/** Add a piece to the question, or begin a round with it. */
void wr_rounds_ask(struct wr_rounds *rounds, const struct wr_piece *piece);
/** Add a piece to the answer. Without a round, it is part of no request. */
void wr_rounds_answer(struct wr_rounds *rounds, const struct wr_piece *piece);
/** False unless it was a request, which is then in *ret. One without an answer has no end. */
bool wr_rounds_end(struct wr_rounds *rounds, enum wr_round_end why, struct wr_request *ret);
