/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which questions kept a thread waiting in a poll, and what a connection is to a thread now.
 *
 * A write that a read follows need not be a question that anybody waits on: it may begin a
 * subscription or a long poll, or be a line of a log. A server shows which it is by its clients.
 * What it asks while it owes a client an answer, or passes on to one, is for that client. A thread
 * without clients shows it by going on with the conversation once it has heard enough.
 */
#pragma once

#include "analysis/files/connections/conversations.h"
#include "analysis/files/connections/debts.h"

enum wr_target_role {
	WR_ROLE_NONE,
	/** A connection on which the thread has asked something, and awaits the answer. */
	WR_ROLE_PEER,
	/** A listening socket, or an accepted connection on which it awaits the next request. */
	WR_ROLE_CLIENTS,
	/** An answer has begun. wr_exchanges_settle() tells whether more of it is awaited. */
	WR_ROLE_UNSETTLED,
};

/** A thread's question to a peer, from its write or connect to the read that brings the answer. */
struct wr_exchange {
	uint64_t start, end;
	/** The longest time within it that the peer sent nothing. */
	uint64_t silence;
	/** The id of the thread that waited, and the peer's address as a text. */
	uint32_t thread, peer;
	/** If the peer was recorded too: the id of the thread that answered, and when it did. */
	uint64_t answered_at;
	uint32_t answerer;
	/** If not, it ends with the connection or the recording. */
	bool is_answered;
	/** The peer answers, though perhaps other questions. Set by wr_exchanges_close(). */
	bool peer_answers;
	/** It counts only if `peer_answers`. */
	bool needs_proof;
};

/** A thread's write on an accepted connection. `listener` is a text, or 0. */
struct wr_reply {
	uint64_t time;
	uint32_t thread, listener;
};

typedef WR_VEC(struct wr_exchange) wr_exchange_list;

/** Set the first two, and zero the rest. */
struct wr_exchanges {
	struct wr_replay *replay;
	/** Gets those during which their thread slept in a poll, unless a longer one hides them. */
	wr_exchange_list *kept;

	/** By the id of a file, and of a thread. */
	WR_VEC(struct wr_connection) connections;
	WR_VEC(struct wr_talker) talkers;
	struct wr_debts debts;
	/**
	 * The peers that have answered; and the pairs of a thread and a peer whose talk has gone on
	 * after an answer in several reads.
	 */
	struct wr_map answering, answering_in_parts;
	/** From the address of a client to the id of the file that a recorded server has for it. */
	struct wr_map clients;
	/** The text for peers without an address, and the protocol that it was made for. */
	uint32_t nameless;
	const char *nameless_protocol;
};

/* For the hooks of a skim. */
void wr_exchanges_wake(struct wr_exchanges *exchanges, const struct wr_call *call);
void wr_exchanges_take(struct wr_exchanges *exchanges, const struct wr_call *call);

/** A thread has slept in a poll of `polled`: a list, an epoll instance, or one file. */
void wr_exchanges_poll(struct wr_exchanges *exchanges, const struct wr_span *span,
		       struct wr_file *polled);
/** For the `retire` of the replay's files. */
void wr_exchanges_retire(struct wr_exchanges *exchanges, struct wr_file *file);
/** Call this after taking any out of `kept`. */
void wr_exchanges_forget_latest(struct wr_exchanges *exchanges);
void wr_exchanges_close(struct wr_exchanges *exchanges);
void wr_exchanges_free(struct wr_exchanges *exchanges);

enum wr_socket_side wr_exchanges_side(struct wr_exchanges *exchanges, struct wr_file *socket);
/** A text: the address at a socket's other end, or else what kind of socket it is. */
uint32_t wr_exchanges_peer(struct wr_exchanges *exchanges, const struct wr_file *socket);
/**
 * Who wrote, after `since`, what a thread has just read: by the two ends' addresses, or else by who
 * woke it. All zeroes if no recorded thread is known to have.
 */
struct wr_reply wr_exchanges_answer(struct wr_exchanges *exchanges, const struct wr_file *socket,
				    uint32_t reader, uint64_t since);
/** What a socket is to a wait that moves bytes in a direction; or either way, if it is a poll. */
enum wr_target_role wr_exchanges_role(struct wr_exchanges *exchanges, const struct wr_span *span,
				      struct wr_transfer transfer);
/** If a poll of several descriptors waits only for clients: one of their sockets. Else NULL. */
struct wr_file *wr_exchanges_awaited_client(struct wr_exchanges *exchanges,
					    const struct wr_thread *thread,
					    const struct wr_file *polled);
/** After wr_exchanges_close(): the role that WR_ROLE_UNSETTLED has turned out to be. */
enum wr_target_role wr_exchanges_settle(const struct wr_exchanges *exchanges, uint32_t thread,
					uint32_t peer);
/** Whether a thread has read requests from accepted connections. */
bool wr_exchanges_serves(const struct wr_exchanges *exchanges, uint32_t thread);
