/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Pairs the writes and reads on a connection into questions and answers, with no look at the data.
 * The end that connected asks, and the end that accepted answers. Bytes that go the same way as the
 * ones before them belong to the same question or answer:
 *
 *     the end that asks      connect   write  write     read   read     write     close
 *     the end that answers             read   read      write  write    read      read gives 0
 *                            CONNECTS  ASKS   ASKS_ON   ANSWERS  .._ON  ASKS      ENDS
 *
 * Whether such traffic really is questions and answers, and not a stream, is the caller's to judge.
 */
#pragma once

#include "analysis/files/skim.h"

enum wr_conversation_phase {
	/** No bytes have been seen yet. */
	WR_PHASE_OPENING,
	WR_PHASE_QUESTION,
	WR_PHASE_ANSWER,
	WR_PHASE_OVER,
};

/** One end of a connection. It starts as all zeroes. */
struct wr_conversation {
	enum wr_socket_side side;
	enum wr_conversation_phase phase;
};

/** What a syscall did to a conversation. */
enum wr_move {
	WR_MOVE_NONE,
	WR_MOVE_CONNECTS,
	/** The first bytes of a question, and any further ones. */
	WR_MOVE_ASKS,
	WR_MOVE_ASKS_ON,
	/** The same for its answer. Bytes that no question was seen for only go on answering. */
	WR_MOVE_ANSWERS,
	WR_MOVE_ANSWERS_ON,
	/** A read found nothing yet, or a write found no room. */
	WR_MOVE_FINDS_NOTHING,
	WR_MOVE_STALLS,
	/** It was closed, by either end, or has failed. */
	WR_MOVE_ENDS,
};

/** A file that a syscall is about, and which way it moves bytes there, if it does. */
struct wr_transfer {
	struct wr_file *file;
	enum wr_direction direction;
};

/** The socket of a call, if it has one; of a copy between two, the one at `direction`'s end. */
struct wr_transfer wr_transfer_of(const struct wr_call *call, enum wr_direction direction);

/** Take in a call that has ended, after the replay has. */
enum wr_move wr_conversation_take(struct wr_conversation *conversation, const struct wr_call *call,
				  struct wr_transfer transfer);
