/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/connections/exchanges.h"

#include "analysis/files/targets.h"
#include "linux/syscall_classes.h"

struct wr_connection {
	struct wr_conversation conversation;
	/** When its latest question began, and the id of the thread that wrote or read that. */
	uint64_t asked_at;
	uint32_t thread;
	/** Its latest write found no room. */
	bool is_stalled;

	/* For the end that asks. */
	bool is_connecting, is_asked, was_polled_alone;
	/** Its thread has tried to read the answer, or has named it in a poll. */
	bool is_awaited;
	/** A burst is the writes between two sleeps: how many there were, and the latest's start.
	 */
	uint32_t bursts, answers;
	uint64_t burst_at;
	/** When bytes last came, and the longest that they have taken since the question. */
	uint64_t heard_at, silence;
	/** The thread that has read more of the answer than its first bytes, or 0. */
	uint32_t part_reader;
	/** The question up to the latest part of its answer, to be kept if the talk goes on. */
	struct wr_exchange whole;

	/* For the end that answers. */
	struct wr_reply answer;
};

struct wr_talker {
	/** The end of its latest sleep in a poll, and when it last read a request. */
	uint64_t polled_until, request_at;
	/** It has polled for clients. */
	bool listens;
	/** Its latest answer to a client, and the one of another thread that last woke it. */
	struct wr_reply answer, woken_by;
	/** Those that have ended since it last slept, and count if it now writes to a client. */
	wr_exchange_list unclaimed;
	/** The place of its latest among those that are kept, plus one. */
	size_t latest;
};

static inline struct wr_talker *talker_of(struct wr_exchanges *exchanges, uint32_t thread)
{
	return wr_vec_at(&exchanges->talkers, thread);
}

static inline struct wr_connection *connection_of(struct wr_exchanges *exchanges,
						  struct wr_file *socket)
{
	struct wr_connection *connection = wr_vec_at(&exchanges->connections, socket->id);

	socket->first_use = 1;
	if (!connection->conversation.side)
		connection->conversation.side = wr_socket_side(&exchanges->replay->sockets, socket);
	return connection;
}

enum wr_socket_side wr_exchanges_side(struct wr_exchanges *exchanges, struct wr_file *socket)
{
	return connection_of(exchanges, socket)->conversation.side;
}

uint32_t wr_exchanges_peer(struct wr_exchanges *exchanges, const struct wr_file *socket)
{
	if (socket->socket.remote)
		return socket->socket.remote;
	if (!exchanges->nameless || exchanges->nameless_protocol != socket->socket.protocol) {
		const struct wr_file plain = { .kind = WR_FILE_SOCKET,
					       .socket.protocol = socket->socket.protocol };

		exchanges->nameless_protocol = socket->socket.protocol;
		exchanges->nameless =
			wr_name_target(exchanges->replay->scope->names, &plain, false).target;
	}
	return exchanges->nameless;
}

static bool owes_since(const struct wr_exchanges *exchanges, uint32_t thread, uint64_t time)
{
	return wr_debts_owes_since(&exchanges->debts,
				   wr_timeline_thread(exchanges->replay->scope->timeline, thread),
				   time);
}

static bool has_clients(const struct wr_talker *talker)
{
	return talker->listens || talker->request_at;
}

/** Of the exchanges that span the same polls, only one can be what those waited for. */
static void keep(struct wr_exchanges *exchanges, const struct wr_exchange *exchange)
{
	struct wr_talker *talker = talker_of(exchanges, exchange->thread);
	struct wr_exchange *last = talker->latest && exchange->is_answered && !exchange->needs_proof
					   ? &exchanges->kept->data[talker->latest - 1]
					   : NULL;

	if (last && exchange->start <= last->start && exchange->end >= last->end &&
	    exchange->silence >= last->silence) {
		*last = *exchange;
		return;
	}
	if (last && exchange->start >= last->start && talker->polled_until <= last->end &&
	    (exchange->peer == last->peer || exchange->silence <= last->silence))
		return;
	wr_vec_push(exchanges->kept, *exchange);
	if (exchange->is_answered && !exchange->needs_proof)
		talker->latest = exchanges->kept->count;
}

/* The end that answers. */

/** A client that is written to was waiting for whatever was asked after its own request. */
static void pass_on(struct wr_exchanges *exchanges, struct wr_talker *talker, uint64_t request_at)
{
	size_t left = 0;

	wr_vec_each(exchange, &talker->unclaimed) {
		if (request_at <= exchange->start)
			keep(exchanges, exchange);
		else
			talker->unclaimed.data[left++] = *exchange;
	}
	talker->unclaimed.count = left;
}

static void note_answer(struct wr_exchanges *exchanges, const struct wr_file *socket,
			const struct wr_syscall *write)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];

	if (socket->socket.remote && !connection->answer.thread)
		wr_map_set(&exchanges->clients, socket->socket.remote, socket->id);
	talker_of(exchanges, write->thread->id)->answer = connection->answer =
		(struct wr_reply){ write->start, write->thread->id, socket->socket.listener };
}

static void take_as_server(struct wr_exchanges *exchanges, const struct wr_file *socket,
			   const struct wr_syscall *syscall, enum wr_move move)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];
	struct wr_talker *talker = talker_of(exchanges, syscall->thread->id);

	switch (move) {
	case WR_MOVE_ASKS:
	case WR_MOVE_ASKS_ON:
		connection->asked_at = talker->request_at = syscall->end;
		wr_debts_incur(&exchanges->debts, socket->id, syscall->thread, syscall->end);
		break;
	case WR_MOVE_STALLS:
		wr_debts_incur(&exchanges->debts, socket->id, syscall->thread, syscall->end);
		break;
	case WR_MOVE_ANSWERS:
	case WR_MOVE_ANSWERS_ON:
		note_answer(exchanges, socket, syscall);
		pass_on(exchanges, talker, connection->asked_at);
		wr_debts_clear(&exchanges->debts, socket->id);
		break;
	case WR_MOVE_ENDS:
		wr_debts_clear(&exchanges->debts, socket->id);
		break;
	default:
		break;
	}
}

/** The client may have read the answer before the write returns, so this cannot wait for that. */
void wr_exchanges_wake(struct wr_exchanges *exchanges, const struct wr_call *call)
{
	const struct wr_transfer transfer = wr_transfer_of(call, WR_OUTWARD);

	if (transfer.direction == WR_OUTWARD &&
	    wr_exchanges_side(exchanges, transfer.file) == WR_SIDE_ANSWERS)
		note_answer(exchanges, transfer.file, call->syscall);
}

/* The end that asks. */

struct wr_reply wr_exchanges_answer(struct wr_exchanges *exchanges, const struct wr_file *socket,
				    uint32_t reader, uint64_t since)
{
	const uint32_t id = wr_map_get(&exchanges->clients, socket->socket.local);
	const struct wr_file *other = id ? exchanges->replay->files.all.data[id - 1] : NULL;
	const struct wr_sockets *sockets = &exchanges->replay->sockets;
	struct wr_reply by_address = { 0 };
	const struct wr_reply by_wakeup = talker_of(exchanges, reader)->woken_by;

	if (other && exchanges->connections.data[id].answer.time >= since &&
	    other->socket.remote == socket->socket.local &&
	    wr_socket_may_reach(sockets, socket, other->socket.listener))
		by_address = exchanges->connections.data[id].answer;
	if (by_address.thread && !other->guessed_peer)
		return by_address;
	if (by_wakeup.time < since || !wr_socket_may_reach(sockets, socket, by_wakeup.listener))
		return by_address;
	return by_wakeup;
}

/** From `start` to a read that has brought bytes. */
static struct wr_exchange answered(struct wr_exchanges *exchanges, const struct wr_file *socket,
				   const struct wr_syscall *read, uint64_t start)
{
	const struct wr_connection *connection = &exchanges->connections.data[socket->id];
	const struct wr_reply answer = wr_exchanges_answer(exchanges, socket, read->thread->id,
							   wr_max(start, connection->heard_at));
	struct wr_reply *woken_by = &talker_of(exchanges, read->thread->id)->woken_by;

	// One wake-up tells of one answer.
	if (answer.time == woken_by->time && answer.thread == woken_by->thread)
		*woken_by = (struct wr_reply){ 0 };
	return (struct wr_exchange){ start,
				     read->end,
				     connection->silence,
				     read->thread->id,
				     wr_exchanges_peer(exchanges, socket),
				     answer.time,
				     answer.thread,
				     true };
}

static void take_answer(struct wr_exchanges *exchanges, const struct wr_file *socket,
			const struct wr_syscall *read)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];
	const uint32_t thread = read->thread->id;
	struct wr_talker *talker = talker_of(exchanges, thread);

	if (!connection->answers++)
		wr_map_set(&exchanges->answering, wr_exchanges_peer(exchanges, socket), 1);
	// Earlier bursts were questions too if answers keep up with them, and lines of a log if
	// not.
	if (connection->bursts > 2 * connection->answers ||
	    (connection->burst_at != connection->asked_at && has_clients(talker) &&
	     !owes_since(exchanges, thread, connection->asked_at)))
		connection->asked_at = connection->burst_at;
	connection->silence = wr_minus(read->end, connection->asked_at);
	if (talker->polled_until <= connection->asked_at)
		return;

	const struct wr_exchange exchange = answered(exchanges, socket, read, connection->asked_at);

	// A server that took new requests meanwhile, and kept no old one waiting, was not held up.
	if (talker->request_at <= exchange.start || owes_since(exchanges, thread, exchange.start))
		keep(exchanges, &exchange);
	else
		wr_vec_push(&talker->unclaimed, exchange);
}

/** More of an answer, or else news from a subscription. */
static void take_part(struct wr_exchanges *exchanges, const struct wr_file *socket,
		      const struct wr_syscall *read)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];
	struct wr_talker *talker = talker_of(exchanges, read->thread->id);
	const uint64_t start = wr_max(connection->asked_at, exchanges->replay->scope->facts->start);

	connection->part_reader = read->thread->id;
	connection->silence = wr_max(connection->silence,
				     wr_minus(read->end, wr_max(start, connection->heard_at)));
	if (talker->polled_until <= wr_max(start, connection->heard_at))
		return;

	struct wr_exchange exchange = answered(exchanges, socket, read, start);

	// Its question was before the recording, if there was one.
	exchange.needs_proof = !connection->thread && has_clients(talker);
	if (!has_clients(talker))
		connection->whole = exchange;
	else if (owes_since(exchanges, exchange.thread, start))
		keep(exchanges, &exchange);
	else
		wr_vec_push(&talker->unclaimed, exchange);
}

/** The thread asks again or hangs up, so all that it has read was one answer. */
static void conclude(struct wr_exchanges *exchanges, const struct wr_file *socket)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];

	if (connection->part_reader)
		wr_map_set(&exchanges->answering_in_parts,
			   wr_pair(connection->part_reader, wr_exchanges_peer(exchanges, socket)),
			   1);
	if (connection->whole.thread)
		keep(exchanges, &connection->whole);
	connection->whole.thread = connection->part_reader = 0;
}

static bool is_still_connecting(const struct wr_connection *connection,
				const struct wr_file *socket)
{
	return connection->is_connecting && !connection->was_polled_alone &&
	       !socket->socket.connected_at;
}

/** The connection or the recording has ended, and a question may still be open. */
static void give_up(struct wr_exchanges *exchanges, const struct wr_file *socket, uint64_t time)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];
	const struct wr_talker *talker = talker_of(exchanges, connection->thread);
	const uint64_t start = connection->burst_at;
	const bool is_open = connection->is_asked || is_still_connecting(connection, socket);

	connection->is_asked = connection->is_connecting = false;
	if (!is_open || talker->polled_until <= start ||
	    connection->bursts > 2 * connection->answers + 1 ||
	    (has_clients(talker) && !owes_since(exchanges, connection->thread, start)))
		return;
	keep(exchanges, &(struct wr_exchange){ start, time, time - start, connection->thread,
					       wr_exchanges_peer(exchanges, socket),
					       .needs_proof = !has_clients(talker) &&
							      !connection->is_awaited });
}

/** A peer that is slow to accept the connection, or to take a question's bytes, has done so. */
static void take_consent(struct wr_exchanges *exchanges, const struct wr_file *socket,
			 const struct wr_syscall *syscall)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];
	const uint32_t thread = syscall->thread->id;
	const struct wr_talker *talker = talker_of(exchanges, thread);
	const uint64_t start = connection->burst_at;
	const uint64_t end = connection->is_connecting && socket->socket.connected_at
				     ? socket->socket.connected_at
				     : syscall->start;

	connection->is_connecting = is_still_connecting(connection, socket);
	if (end <= start || talker->polled_until <= start)
		return;
	if (!has_clients(talker) || owes_since(exchanges, thread, start))
		keep(exchanges, &(struct wr_exchange){ start, end, end - start, thread,
						       wr_exchanges_peer(exchanges, socket),
						       .is_answered = true });
	connection->is_connecting = false;
	connection->burst_at = syscall->start;
}

static void take_as_client(struct wr_exchanges *exchanges, const struct wr_file *socket,
			   const struct wr_syscall *syscall, enum wr_move move)
{
	struct wr_connection *connection = &exchanges->connections.data[socket->id];
	const uint32_t thread = syscall->thread->id;

	if ((connection->is_connecting && (move != WR_MOVE_ENDS || socket->socket.connected_at)) ||
	    (connection->is_stalled && move == WR_MOVE_ASKS_ON))
		take_consent(exchanges, socket, syscall);
	switch (move) {
	case WR_MOVE_CONNECTS:
	case WR_MOVE_ASKS:
		conclude(exchanges, socket);
		connection->asked_at = connection->burst_at = syscall->start;
		connection->silence = 0;
		connection->thread = thread;
		connection->is_asked = move == WR_MOVE_ASKS;
		connection->bursts += connection->is_asked;
		connection->is_awaited = connection->is_connecting =
			move == WR_MOVE_CONNECTS && syscall->result && !socket->socket.connected_at;
		break;
	case WR_MOVE_ASKS_ON:
		connection->thread = thread;
		if (talker_of(exchanges, thread)->polled_until > connection->burst_at) {
			connection->burst_at = syscall->start;
			connection->bursts++;
		}
		break;
	case WR_MOVE_ANSWERS:
	case WR_MOVE_ANSWERS_ON:
		(move == WR_MOVE_ANSWERS ? take_answer : take_part)(exchanges, socket, syscall);
		connection->heard_at = syscall->end;
		connection->is_asked = connection->is_connecting = false;
		break;
	case WR_MOVE_FINDS_NOTHING:
		connection->is_awaited = true;
		break;
	case WR_MOVE_ENDS:
		conclude(exchanges, socket);
		give_up(exchanges, socket, syscall->end);
		break;
	default:
		break;
	}
}

static void take_transfer(struct wr_exchanges *exchanges, const struct wr_call *call,
			  struct wr_transfer transfer)
{
	if (!transfer.file)
		return;

	struct wr_connection *connection = connection_of(exchanges, transfer.file);
	const enum wr_move move = wr_conversation_take(&connection->conversation, call, transfer);

	if (connection->conversation.side == WR_SIDE_ASKS)
		take_as_client(exchanges, transfer.file, call->syscall, move);
	else if (connection->conversation.side == WR_SIDE_ANSWERS)
		take_as_server(exchanges, transfer.file, call->syscall, move);
	if (transfer.direction == WR_OUTWARD)
		connection->is_stalled = move == WR_MOVE_STALLS;
}

void wr_exchanges_take(struct wr_exchanges *exchanges, const struct wr_call *call)
{
	const bool copies = call->operation->action == WR_ACTION_COPY;

	if (copies)
		take_transfer(exchanges, call, wr_transfer_of(call, WR_INWARD));
	take_transfer(exchanges, call,
		      copies ? wr_transfer_of(call, WR_OUTWARD)
			     : (struct wr_transfer){ call->file, call->operation->direction });
}

/* Waits. */

static bool faces_clients(struct wr_exchanges *exchanges, struct wr_file *file)
{
	return file->kind == WR_FILE_SOCKET && file->descriptors &&
	       wr_exchanges_side(exchanges, file) >= WR_SIDE_ANSWERS;
}

/** Listeners come early, and of a crowd of connections the first few tell enough. */
static struct wr_file *first_client(struct wr_exchanges *exchanges, const struct wr_file *polled)
{
	for (size_t i = 0; i < wr_min(polled->members.count, WR_MOST_MEMBERS); i++)
		if (faces_clients(exchanges, polled->members.data[i].file))
			return polled->members.data[i].file;
	return NULL;
}

void wr_exchanges_poll(struct wr_exchanges *exchanges, const struct wr_span *span,
		       struct wr_file *polled)
{
	const struct wr_reply answer =
		span->waker.thread ? talker_of(exchanges, span->waker.thread->id)->answer
				   : (struct wr_reply){ 0 };
	struct wr_talker *talker = talker_of(exchanges, span->thread->id);

	talker->unclaimed.count = 0;
	talker->woken_by = answer;
	talker->woken_by.time = answer.time >= span->start ? span->end : 0;
	// The wait on a lone socket has that as its target, and needs no exchange to tell.
	if (polled->kind == WR_FILE_SOCKET)
		connection_of(exchanges, polled)->was_polled_alone = true;
	else
		talker->polled_until = span->end;
	if (has_clients(talker))
		return;
	talker->listens = faces_clients(exchanges, polled) || first_client(exchanges, polled);
	// An event loop leaves all its sockets in an epoll instance, awaited or not.
	if (polled->kind == WR_FILE_SET)
		wr_vec_each(member, &polled->members)
			if (member->file->kind == WR_FILE_SOCKET)
				connection_of(exchanges, member->file)->is_awaited = true;
}

struct wr_file *wr_exchanges_awaited_client(struct wr_exchanges *exchanges,
					    const struct wr_thread *thread,
					    const struct wr_file *polled)
{
	const uint32_t may_bring_work = 1U << WR_FILE_UNKNOWN | 1U << WR_FILE_PIPE |
					1U << WR_FILE_TERMINAL | 1U << WR_FILE_PIDFD;
	const struct wr_talker *talker = talker_of(exchanges, thread->id);

	// Without syscall events, nothing shows what is owed.
	if (!exchanges->replay->scope->contents->syscalls)
		return NULL;
	// Beside a listener that nobody has used, a pipe is as likely to be what is waited for.
	if (!has_clients(talker) || wr_debts_owes_since(&exchanges->debts, thread, UINT64_MAX) ||
	    (!talker->request_at && polled->member_kinds & may_bring_work))
		return NULL;
	return first_client(exchanges, polled);
}

enum wr_target_role wr_exchanges_role(struct wr_exchanges *exchanges, const struct wr_span *span,
				      struct wr_transfer transfer)
{
	const struct wr_connection *connection = connection_of(exchanges, transfer.file);
	const enum wr_socket_side side = connection->conversation.side;

	if (side == WR_SIDE_LISTENS)
		return WR_ROLE_CLIENTS;
	if (side == WR_SIDE_ANSWERS)
		return transfer.direction == WR_OUTWARD ||
				       wr_debts_is_owed(&exchanges->debts, transfer.file->id)
			       ? WR_ROLE_NONE
			       : WR_ROLE_CLIENTS;
	if (side != WR_SIDE_ASKS)
		return WR_ROLE_NONE;
	if (transfer.direction == WR_OUTWARD)
		return WR_ROLE_PEER;
	// A thread that only reads what others have asked for is there whether they ask or not.
	if (connection->thread && connection->thread != span->thread->id)
		return WR_ROLE_NONE;
	return connection->is_asked || connection->is_connecting || connection->is_stalled
		       ? WR_ROLE_PEER
		       : WR_ROLE_UNSETTLED;
}

enum wr_target_role wr_exchanges_settle(const struct wr_exchanges *exchanges, uint32_t thread,
					uint32_t peer)
{
	return wr_map_get(&exchanges->answering_in_parts, wr_pair(thread, peer)) ? WR_ROLE_PEER
										 : WR_ROLE_NONE;
}

bool wr_exchanges_serves(const struct wr_exchanges *exchanges, uint32_t thread)
{
	return thread < exchanges->talkers.count && exchanges->talkers.data[thread].request_at;
}

void wr_exchanges_retire(struct wr_exchanges *exchanges, struct wr_file *file)
{
	struct wr_connection *connection = &exchanges->connections.data[file->id];

	conclude(exchanges, file);
	give_up(exchanges, file, exchanges->replay->scope->facts->end);
	wr_debts_clear(&exchanges->debts, file->id);
	if (wr_map_get(&exchanges->clients, file->socket.remote) == file->id)
		wr_map_set(&exchanges->clients, file->socket.remote, 0);
	*connection = (struct wr_connection){ 0 };
}

void wr_exchanges_forget_latest(struct wr_exchanges *exchanges)
{
	wr_vec_each(talker, &exchanges->talkers)
		talker->latest = 0;
}

void wr_exchanges_close(struct wr_exchanges *exchanges)
{
	size_t count = 0;

	wr_vec_each(file, &exchanges->replay->files.all)
		if ((*file)->first_use)
			give_up(exchanges, *file, exchanges->replay->scope->facts->end);
	wr_vec_each(exchange, exchanges->kept) {
		exchange->peer_answers = wr_map_get(&exchanges->answering, exchange->peer);
		if (exchange->peer_answers || !exchange->needs_proof)
			exchanges->kept->data[count++] = *exchange;
	}
	exchanges->kept->count = count;
}

void wr_exchanges_free(struct wr_exchanges *exchanges)
{
	wr_vec_each(talker, &exchanges->talkers)
		wr_vec_free(&talker->unclaimed);
	wr_vec_free(&exchanges->connections);
	wr_vec_free(&exchanges->talkers);
	wr_debts_free(&exchanges->debts);
	wr_map_free(&exchanges->answering);
	wr_map_free(&exchanges->answering_in_parts);
	wr_map_free(&exchanges->clients);
}
