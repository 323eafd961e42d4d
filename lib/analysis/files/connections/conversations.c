/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/connections/conversations.h"

#include "linux/sockets.h"
#include "linux/syscall_classes.h"

/** sendfile() names its destination first, and splice() its source. */
static struct wr_file *end_of_copy(const struct wr_call *call, enum wr_direction direction)
{
	const size_t second = call->operation->argument;
	const int32_t fd = (int32_t)call->syscall
				   ->args[(second == 1) == (direction == WR_OUTWARD) ? 0 : second];

	wr_vec_each(member, &call->file->members)
		if (member->fd == fd)
			return member->file;
	return NULL;
}

struct wr_transfer wr_transfer_of(const struct wr_call *call, enum wr_direction direction)
{
	struct wr_transfer transfer = { call->file, call->operation->direction };

	if (transfer.file && call->operation->action == WR_ACTION_COPY)
		transfer = (struct wr_transfer){ end_of_copy(call, direction), direction };
	return transfer.file && transfer.file->kind == WR_FILE_SOCKET
		       ? transfer
		       : (struct wr_transfer){ NULL };
}

/** A peek leaves the bytes where they are. Only the forms of recv() have flags. */
static bool only_peeks(const struct wr_call *call)
{
	const size_t flags = call->operation->message_flags;

	return flags && call->syscall->has_args && call->syscall->args[flags] & WR_MSG_PEEK;
}

static enum wr_move take_bytes(struct wr_conversation *conversation, enum wr_direction direction)
{
	const enum wr_conversation_phase before = conversation->phase;

	if ((direction == WR_OUTWARD) == (conversation->side == WR_SIDE_ASKS)) {
		conversation->phase = WR_PHASE_QUESTION;
		return before == WR_PHASE_QUESTION ? WR_MOVE_ASKS_ON : WR_MOVE_ASKS;
	}
	conversation->phase = WR_PHASE_ANSWER;
	return before == WR_PHASE_QUESTION ? WR_MOVE_ANSWERS : WR_MOVE_ANSWERS_ON;
}

static enum wr_move end(struct wr_conversation *conversation)
{
	const bool is_over = conversation->phase == WR_PHASE_OVER;

	conversation->phase = WR_PHASE_OVER;
	return is_over ? WR_MOVE_NONE : WR_MOVE_ENDS;
}

enum wr_move wr_conversation_take(struct wr_conversation *conversation, const struct wr_call *call,
				  struct wr_transfer transfer)
{
	const enum wr_descriptor_action action = call->operation->action;
	const int64_t result = call->syscall->result;

	if (action == WR_ACTION_CLOSE)
		return transfer.file->descriptors ? WR_MOVE_NONE : end(conversation);
	if (!call->syscall->has_result || result == -WR_EINTR || wr_result_is_interruption(result))
		return WR_MOVE_NONE;
	if (action == WR_ACTION_LISTEN && !result)
		conversation->side = WR_SIDE_LISTENS;
	if (action == WR_ACTION_CONNECT && (!result || result == -WR_EINPROGRESS)) {
		*conversation = (struct wr_conversation){ WR_SIDE_ASKS };
		return WR_MOVE_CONNECTS;
	}
	if (!transfer.direction ||
	    (conversation->side != WR_SIDE_ASKS && conversation->side != WR_SIDE_ANSWERS))
		return WR_MOVE_NONE;
	if (result > 0)
		return only_peeks(call) ? WR_MOVE_NONE
					: take_bytes(conversation, transfer.direction);
	if (result == -WR_EAGAIN)
		return transfer.direction == WR_INWARD ? WR_MOVE_FINDS_NOTHING : WR_MOVE_STALLS;
	// A client may shut its half down once it has asked, and is still owed the answer.
	if (!result &&
	    (transfer.direction == WR_OUTWARD ||
	     (conversation->side == WR_SIDE_ANSWERS && conversation->phase == WR_PHASE_QUESTION)))
		return WR_MOVE_NONE;
	return end(conversation);
}
