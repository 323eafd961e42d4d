/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/lines.h"

#include "linux/syscall_classes.h"

enum {
	/** No more requests than this wait for their peers' addresses. */
	MOST_HELD = 1 << 16
};

static struct wr_scope *scope_of(const struct wr_request_finder *finder)
{
	return finder->history->scope;
}

static struct wr_exchanges *exchanges_of(const struct wr_request_finder *finder)
{
	return &finder->history->targets.talk;
}

bool wr_request_is_whole(struct wr_request_finder *finder, const struct wr_request *request,
			 struct wr_tally_hint *hint)
{
	if (finder->history->targets.skim.replay.lost_until <= request->start)
		return true;
	finder->lost += wr_tally_of(&finder->tallies, request, hint) != NULL;
	return false;
}

/** A write that gets no answer may be a line of a log, so it takes a sign that one was due. */
static bool was_owed_answer(struct wr_request_finder *finder, struct wr_line *line,
			    const struct wr_request *request, enum wr_round_end why)
{
	const struct wr_speaker *speaker = wr_speaker_of(finder, request->thread);
	const struct wr_tally *tally = wr_tally_of(&finder->tallies, request, &line->hint);
	const bool others_got_one = line->rounds.count || (tally && tally->stats.count);

	// The last words of a client need none.
	if (request->kind == WR_SERVED)
		return why == WR_RECORDING_ENDS && !line->was_slept_on &&
		       (others_got_one || speaker->listened_at <= request->start);
	if (why == WR_CONNECTION_ENDS && speaker->woke_at <= line->moved_at)
		return false;
	return others_got_one || line->found_nothing || line->was_slept_on;
}

static uint32_t peer_of(struct wr_request_finder *finder, const struct wr_line *line)
{
	const struct wr_file *socket = line->socket;

	if (line->conversation.side == WR_SIDE_ASKS)
		return wr_exchanges_peer(exchanges_of(finder), socket);
	return socket->socket.listener
		       ? socket->socket.listener
		       : wr_exchanges_peer(
				 exchanges_of(finder),
				 &(struct wr_file){ .socket.protocol = socket->socket.protocol });
}

static bool has_address(const struct wr_line *line)
{
	return line->conversation.side == WR_SIDE_ASKS ? line->socket->socket.remote
						       : line->socket->socket.listener;
}

static void tally_held(struct wr_request_finder *finder, struct wr_line *line)
{
	const uint32_t peer = peer_of(finder, line);

	if (peer != line->peer)
		line->hint = (struct wr_tally_hint){ 0 };
	line->peer = peer;
	finder->held -= line->held.count;
	if (line->rounds.traffic)
		line->held.count = 0;
	wr_vec_each(request, &line->held) {
		request->peer = peer;
		if (request->kind == WR_SENT) {
			wr_vec_push(&finder->sent, *request);
			finder->room -= finder->room != 0;
		}
		line->tallied +=
			wr_tallies_add(&finder->tallies, request, &line->hint) && !request->is_cut;
	}
	line->held.count = 0;
}

static void end_round(struct wr_request_finder *finder, struct wr_line *line, enum wr_round_end why)
{
	struct wr_request request;

	if (!wr_rounds_end(&line->rounds, why, &request))
		return;
	request.source = line->source;
	request.peer = line->peer;
	if (!request.end) {
		if (!was_owed_answer(finder, line, &request, why))
			return;
		request.end = wr_max(scope_of(finder)->facts->end, request.start);
		request.silent_until = wr_speaker_of(finder, request.thread)->polled_until;
		request.is_cut = true;
	}
	if (!wr_request_is_whole(finder, &request, &line->hint))
		return;
	wr_vec_push(&line->held, request);
	finder->held++;
	if (has_address(line) || finder->held >= MOST_HELD)
		tally_held(finder, line);
}

/** Take back what has been tallied of a connection that turned out to have no requests. */
static void revoke(struct wr_request_finder *finder, struct wr_line *line)
{
	const struct wr_request like = { .thread = line->thread,
					 .peer = line->peer,
					 .kind = line->conversation.side == WR_SIDE_ASKS
							 ? WR_SENT
							 : WR_SERVED };
	struct wr_tally *tally = line->tallied && line->hint.tally
					 ? &finder->tallies.list.data[line->hint.tally - 1]
					 : wr_tally_of(&finder->tallies, &like, &line->hint);

	wr_map_set(&finder->revoked, line->source, 1);
	if (!tally ||
	    (line->is_paired && line->rounds.traffic == WR_TRAFFIC_STREAM && !line->rounds.count))
		return;
	tally->revoked += line->tallied;
	wr_vec_push(&finder->unpaired, (struct wr_unpaired){ tally->key, line->rounds.traffic, 1 });
}

static void end_line(struct wr_request_finder *finder, struct wr_line *line, enum wr_round_end why)
{
	if (!line->socket)
		return;
	end_round(finder, line, why);
	tally_held(finder, line);
	wr_vec_free(&line->held);
	if (line->rounds.traffic)
		revoke(finder, line);
	*line = (struct wr_line){ line->conversation };
}

static struct wr_piece piece_of(struct wr_request_finder *finder, struct wr_line *line,
				const struct wr_syscall *syscall, bool is_write)
{
	const uint32_t thread = syscall->thread->id;
	const struct wr_speaker *speaker = wr_speaker_of(finder, thread);
	const uint64_t for_room =
		is_write && speaker->call == syscall->start ? speaker->slept_in_call : 0;
	// A writer often loses its CPU to the reader that it wakes, which has the bytes by then.
	const bool has_delivered =
		is_write && speaker->delivered_at >= wr_max(syscall->start, speaker->woke_at);
	struct wr_piece piece = { syscall->start,
				  has_delivered ? speaker->delivered_at : syscall->end,
				  (uint64_t)syscall->result,
				  thread,
				  syscall->comm,
				  .is_write = is_write };

	if (!line->is_stalled)
		piece.slept = thread == line->thread
				      ? wr_minus(speaker->slept - for_room, line->slept)
				      : wr_minus(syscall->start, line->moved_at);
	return piece;
}

/** Note who wrote the answer that a read has brought, and how long it is known not to have come. */
static void trace_answer(struct wr_request_finder *finder, struct wr_line *line,
			 const struct wr_file *socket)
{
	struct wr_request *request = &line->rounds.request;
	const struct wr_speaker *reader = wr_speaker_of(finder, request->thread);
	const struct wr_reply answer =
		wr_exchanges_answer(exchanges_of(finder), socket, request->thread, request->start);
	// Where a runtime polls for all its threads, the reader sleeps in some other way.
	const bool is_polled_for = line->found_nothing || request->thread != request->first_thread;

	if (answer.thread) {
		request->answerer = answer.thread;
		request->answered_at = answer.time;
	}
	request->silent_until = wr_max(is_polled_for && !line->was_slept_on ? reader->woke_at
									    : reader->polled_until,
				       wr_loops_turn_before(&finder->loops, request->thread));
}

static void take_bytes(struct wr_request_finder *finder, struct wr_line *line,
		       const struct wr_syscall *syscall, struct wr_transfer transfer,
		       enum wr_move move)
{
	const struct wr_piece piece =
		piece_of(finder, line, syscall, transfer.direction == WR_OUTWARD);
	const struct wr_file *socket = transfer.file;
	struct wr_request *request = &line->rounds.request;

	if (!line->source) {
		line->source = ++finder->sources;
		line->socket = socket;
		line->peer = peer_of(finder, line);
		wr_map_set(&finder->talkers, syscall->thread->process, 1);
		// An answer on an old connection had its question before the recording.
		if (move == WR_MOVE_ANSWERS_ON && (socket->snapshot_time || socket->inherited))
			*request =
				(struct wr_request){ wr_max(scope_of(finder)->facts->start,
							    syscall->thread->start),
						     0,
						     piece.thread,
						     piece.thread,
						     .kind = piece.is_write ? WR_SERVED : WR_SENT,
						     .is_cut = true };
	}
	if (move == WR_MOVE_ASKS)
		end_round(finder, line, WR_NEXT_QUESTION);
	(move == WR_MOVE_ASKS || move == WR_MOVE_ASKS_ON ? wr_rounds_ask
							 : wr_rounds_answer)(&line->rounds, &piece);
	if (request->end && request->kind == WR_SENT && !line->rounds.traffic)
		trace_answer(finder, line, socket);
	line->moved_at = syscall->end;
	line->thread = piece.thread;
	line->slept = wr_speaker_of(finder, piece.thread)->slept;
	line->is_stalled = line->found_nothing = line->was_slept_on = false;
}

static void take_transfer(struct wr_request_finder *finder, const struct wr_call *call,
			  struct wr_transfer transfer)
{
	if (!transfer.file)
		return;

	struct wr_line *line = wr_vec_at(&finder->lines, transfer.file->id);
	enum wr_socket_side *side = &line->conversation.side;

	if (!*side)
		*side = wr_exchanges_side(exchanges_of(finder), transfer.file);
	// Of a socket pair, the end that writes first asks.
	if (!*side && transfer.file->twin && transfer.direction && call->syscall->has_result &&
	    call->syscall->result > 0) {
		*side = transfer.direction == WR_OUTWARD ? WR_SIDE_ASKS : WR_SIDE_ANSWERS;
		line->is_paired = true;
	}

	const enum wr_move move = wr_conversation_take(&line->conversation, call, transfer);

	if (transfer.direction == WR_INWARD || call->operation->action == WR_ACTION_ACCEPT)
		wr_speaker_of(finder, call->syscall->thread->id)->listened_at =
			call->syscall->start;
	if (move == WR_MOVE_CONNECTS || move == WR_MOVE_ENDS)
		end_line(finder, line, WR_CONNECTION_ENDS);
	else if (move == WR_MOVE_FINDS_NOTHING)
		line->found_nothing = true;
	else if (move == WR_MOVE_STALLS)
		line->is_stalled = true;
	else if (move)
		take_bytes(finder, line, call->syscall, transfer, move);
}

static void take_call(void *finder, const struct wr_call *call)
{
	if (call->operation->action == WR_ACTION_COPY)
		take_transfer(finder, call, wr_transfer_of(call, WR_INWARD));
	take_transfer(finder, call, wr_transfer_of(call, WR_OUTWARD));
}

static void take_wakeup(void *finder, const struct wr_call *call)
{
	wr_speaker_of(finder, call->syscall->thread->id)->delivered_at =
		scope_of(finder)->facts->end;
}

static void take_sleep(void *arg, const struct wr_span *span, const struct wr_attempt *attempt)
{
	struct wr_request_finder *finder = arg;
	struct wr_file *file = attempt->file;
	const bool polls = span->syscall->classes & WR_SYSCALL_POLLS;

	if (file->kind == WR_FILE_SOCKET && (polls || attempt->operation.direction == WR_INWARD) &&
	    file->id < finder->lines.count)
		finder->lines.data[file->id].was_slept_on = true;
	if (!polls)
		return;
	if (file->kind == WR_FILE_SOCKET || file->kind == WR_FILE_EPOLL || file->incomplete ||
	    file->member_kinds & 1U << WR_FILE_SOCKET)
		wr_speaker_of(finder, span->thread->id)->polled_until = span->end;
	wr_loops_sleep(&finder->loops, exchanges_of(finder), span->syscall,
		       attempt->operation.action, file);
}

static void retire(void *arg, struct wr_file *socket)
{
	struct wr_request_finder *finder = arg;
	struct wr_line *line = wr_vec_at(&finder->lines, socket->id);

	end_line(finder, line, WR_CONNECTION_ENDS);
	*line = (struct wr_line){ 0 };
}

struct wr_socket_observer wr_lines_observer(struct wr_request_finder *finder)
{
	return (struct wr_socket_observer){ take_wakeup, take_call, take_sleep, retire, finder };
}

void wr_lines_close(struct wr_request_finder *finder)
{
	// Those with an answer come first, as they show that the others were owed one.
	wr_vec_each(line, &finder->lines)
		if (line->rounds.request.end)
			end_line(finder, line, WR_RECORDING_ENDS);
	wr_vec_each(line, &finder->lines)
		end_line(finder, line, WR_RECORDING_ENDS);
}
