/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/attempts.h"

struct wr_member wr_attempt_look_up(struct wr_replay *replay, const struct wr_thread *thread,
				    struct wr_attempt *attempt, int32_t fd)
{
	if (fd < 0)
		return (struct wr_member){ -1, replay->not_open };

	const struct wr_descriptor *descriptor =
		wr_fd_table_use(&replay->tables, wr_fd_table_of(&replay->tables, thread), fd);

	attempt->doubtful |= descriptor->since < replay->lost_until;
	return (struct wr_member){ fd, descriptor->file };
}

void wr_attempt_set_list(struct wr_replay *replay, struct wr_attempt *attempt,
			 const struct wr_member_list *list)
{
	if (list->kind == WR_FILE_SET && list->count == 1) {
		wr_attempt_set_file(replay, attempt, wr_file_hold(list->members[0].file),
				    list->members[0].fd);
		return;
	}
	wr_file_for_list(&replay->files, list, &attempt->list);
	wr_attempt_set_file(replay, attempt, wr_file_hold(attempt->list), -1);
}
