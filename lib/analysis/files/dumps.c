/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/dumps.h"

static void take_address(struct wr_replay *replay, struct wr_attempt *attempt,
			 const struct wr_pointee *pointee)
{
	const uint32_t text = wr_socket_address(replay->scope->names, pointee->address,
						pointee->address_size, replay->swap);
	struct wr_file *file = attempt->file;

	if (attempt->operation.action == WR_ACTION_BIND) {
		file->socket.local = text;
	} else {
		file->socket.remote = text;
		file->socket.connected_out = true;
	}
}

static void take_list(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt, const struct wr_pointee *pointee)
{
	struct wr_member_list list = { WR_FILE_SET };

	for (size_t i = 0; i < pointee->fd_count; i++)
		wr_member_list_add(&list,
				   wr_attempt_look_up(replay, thread, attempt, pointee->fds[i]));
	wr_attempt_set_list(replay, attempt, &list);
}

void wr_replay_take_pointee(struct wr_replay *replay, const struct wr_thread *thread,
			    struct wr_attempt *attempt, const struct wr_pointee *pointee)
{
	const enum wr_descriptor_action action = attempt->operation.action;

	if (attempt->has_memory || !attempt->has_args)
		return;
	if (action == WR_ACTION_CREATE_PAIR && pointee->fd_count == WR_COUNT(attempt->pair))
		memcpy(attempt->pair, pointee->fds, sizeof(attempt->pair));
	else if (!attempt->file || !wr_has_pointee(action))
		return;
	else if (action == WR_ACTION_CONNECT || action == WR_ACTION_BIND)
		take_address(replay, attempt, pointee);
	else
		take_list(replay, thread, attempt, pointee);
	attempt->has_memory = true;
}

void wr_replay_read_dump(struct wr_replay *replay, const struct wr_thread *thread,
			 struct wr_attempt *attempt, const struct wr_sample *sample, bool on_return)
{
	const enum wr_descriptor_action action = attempt->operation.action;
	struct wr_pointee pointee;

	if (sample->stack_size && !attempt->has_memory && attempt->has_args &&
	    (on_return ? action == WR_ACTION_CREATE_PAIR : wr_has_pointee(action)) &&
	    wr_stacks_pointee(replay->scope->stacks, sample, &attempt->operation, attempt->args,
			      attempt->narrow, &pointee))
		wr_replay_take_pointee(replay, thread, attempt, &pointee);
}
