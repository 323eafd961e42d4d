/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/dumps.h"
#include "linux/constants.h"

enum {

	SELECT_SETS = 3,
};

static const uint8_t *peek(const struct wr_replay *replay, const struct wr_attempt *attempt,
			   const struct wr_sample *sample, size_t argument, size_t size)
{
	const uint64_t address = attempt->args[argument];

	return wr_stacks_peek(replay->scope->stacks, sample,
			      attempt->narrow ? (uint32_t)address : address, size);
}

static bool read_poll(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt, const struct wr_sample *sample,
		      struct wr_member_list *list)
{
	const size_t count = wr_min((uint32_t)attempt->args[1], sample->stack_size);
	const uint8_t *entries = peek(replay, attempt, sample, 0, count * WR_POLLFD_SIZE);

	for (size_t i = 0; entries && i < count; i++) {
		const int32_t fd = (int32_t)wr_load32(entries + i * WR_POLLFD_SIZE, replay->swap);

		if (fd >= 0)
			wr_member_list_add(list, wr_attempt_look_up(replay, thread, attempt, fd));
	}
	return entries;
}

static bool read_select(struct wr_replay *replay, const struct wr_thread *thread,
			struct wr_attempt *attempt, const struct wr_sample *sample,
			struct wr_member_list *list)
{
	const size_t count = (uint32_t)attempt->args[0], word = attempt->narrow ? 4 : 8;
	const size_t size = (count / 8 + (count % 8 != 0) + word - 1) / word * word;
	// A set is an array of longs, each with its lowest bit first.
	const size_t flip = replay->scope->description->machine->big_endian ? word - 1 : 0;
	const uint8_t *sets[SELECT_SETS] = { NULL };

	for (size_t i = 0; i < SELECT_SETS; i++)
		if (attempt->args[1 + i] && !(sets[i] = peek(replay, attempt, sample, 1 + i, size)))
			return false;
	for (size_t i = 0; i < SELECT_SETS; i++)
		for (size_t fd = 0; sets[i] && fd < count; fd++)
			if (sets[i][(fd / 8) ^ flip] >> fd % 8 & 1)
				wr_member_list_add(list, wr_attempt_look_up(replay, thread, attempt,
									    (int32_t)fd));
	return true;
}

static bool read_address(struct wr_replay *replay, struct wr_attempt *attempt,
			 const struct wr_sample *sample)
{
	const size_t size = (uint32_t)attempt->args[2];
	const uint8_t *bytes = peek(replay, attempt, sample, 1, size);
	struct wr_file *file = attempt->file;

	if (!bytes)
		return false;

	const uint32_t text = wr_socket_address(replay->scope->names, bytes, size, replay->swap);

	if (attempt->operation.action == WR_ACTION_BIND) {
		file->socket.local = text;
	} else {
		file->socket.remote = text;
		file->socket.connected_out = true;
	}
	return true;
}

void wr_replay_read_dump(struct wr_replay *replay, const struct wr_thread *thread,
			 struct wr_attempt *attempt, const struct wr_sample *sample)
{
	const enum wr_descriptor_action action = attempt->operation.action;

	if (!sample->stack_size || attempt->has_memory || !attempt->has_args || !attempt->file)
		return;
	if (action == WR_ACTION_CONNECT || action == WR_ACTION_BIND) {
		attempt->has_memory = read_address(replay, attempt, sample);
	} else if (action == WR_ACTION_POLL || action == WR_ACTION_SELECT) {
		struct wr_member_list list = { WR_FILE_SET };

		attempt->has_memory = (action == WR_ACTION_POLL ? read_poll : read_select)(
			replay, thread, attempt, sample, &list);
		if (attempt->has_memory)
			wr_attempt_set_list(replay, attempt, &list);
	}
}

bool wr_replay_read_pair(const struct wr_replay *replay, const struct wr_attempt *attempt,
			 const struct wr_sample *sample, int32_t ret[2])
{
	const uint8_t *bytes =
		attempt->has_args && sample->stack_size
			? peek(replay, attempt, sample, attempt->operation.argument, 8)
			: NULL;

	for (size_t i = 0; bytes && i < 2; i++)
		ret[i] = (int32_t)wr_load32(bytes + 4 * i, replay->swap);
	return bytes && ret[0] >= 0 && ret[1] >= 0;
}
