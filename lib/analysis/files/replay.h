/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Replays a recording's syscalls on descriptor tables, to tell which file each call was about.
 *
 * A call's file is looked up on entry, as the kernel does, so that it stays the same if another
 * thread closes the number meanwhile. close() takes effect on entry too, and all else on return.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/files/sockets.h"
#include "analysis/files/tables.h"
#include "linux/syscall_names.h"

#define WR_REPLAY_EVENTS                                                                           \
	{                                                                                          \
		{                                                                                  \
			[WR_EVENT_SYSCALL_ENTER] = true, [WR_EVENT_SYSCALL_EXIT] = true,           \
			[WR_EVENT_SWITCH] = true, [WR_EVENT_SWITCH_OUT] = true,                    \
			[WR_EVENT_WAKING] = true, [WR_EVENT_WAKEUP] = true,                        \
			[WR_EVENT_SOCKET_STATE] = true, [WR_EVENT_FORK] = true,                    \
			[WR_EVENT_COMM] = true, [WR_EVENT_HOLE] = true,                            \
			[WR_EVENT_UNTHROTTLE] = true                                               \
		}                                                                                  \
	}

/** A thread's latest call. It is kept until the next, as some of its effects come after it. */
struct wr_attempt {
	struct wr_descriptor_syscall operation;
	uint64_t start;
	uint32_t syscall_name;
	int64_t number;
	uint64_t args[WR_SYSCALL_ARGS];
	bool has_args, narrow;
	/** Its return is still to come; what it points at has been found in a stack dump. */
	bool inside, has_memory;
	/** No event told of its entry, so its effects come when the timeline gives it out. */
	bool unannounced;
	/** What it is about, with a reference; or NULL. `fd` is -1 unless that has one number. */
	struct wr_file *file;
	int32_t fd;
	/** Records were lost since its descriptor was set. */
	bool doubtful;
	/** The thread's latest list of descriptors, with a reference: the next is often the same.
	 */
	struct wr_file *list;
};

struct wr_replay {
	struct wr_scope *scope;
	struct wr_open_files files;
	struct wr_tables tables;
	struct wr_sockets sockets;
	enum wr_abi abi;
	uint32_t cloexec_flag;
	/** The recorded machine has the other byte order. */
	bool swap;
	/** When records were last missing. */
	uint64_t lost_until;
	/** Every syscall is recorded; or close() at least. */
	bool sees_all, sees_closes;
	/** What stands for numbers that turned out not to be open. */
	struct wr_file *not_open;
	/** And for those of a poll or a select that are not in the recording. */
	struct wr_file *unknown_list;
	/** By thread, by the timeline's name for a syscall, and by kernel chain. */
	WR_VEC(struct wr_attempt) attempts;
	WR_VEC(struct wr_known_operation) operations;
	WR_VEC(struct wr_known_clue) clues;
};

/** `replay` must be zeroes, but for the `retire` and `arg` of its files. */
void wr_replay_init(struct wr_replay *replay, struct wr_scope *scope);
/** Leaves it fit for wr_replay_init(). */
void wr_replay_free(struct wr_replay *replay);

/* Give these what a sink gets. */
void wr_replay_event(struct wr_replay *replay, const struct wr_event *event,
		     const struct wr_thread *thread);
void wr_replay_span(struct wr_replay *replay, const struct wr_span *span);
void wr_replay_thread_end(struct wr_replay *replay, const struct wr_thread *thread);

/** What a call was about. */
struct wr_subject {
	/** NULL if it has nothing to do with files. */
	struct wr_file *file;
	int32_t fd;
	bool doubtful, returns_bytes;
};

struct wr_subject wr_replay_syscall(struct wr_replay *replay, const struct wr_syscall *syscall);

/* effects.c: what calls do to the tables */

void wr_replay_entry(struct wr_replay *replay, const struct wr_thread *thread,
		     struct wr_attempt *attempt);
/** `event` is that of the return, or NULL. */
void wr_replay_return(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt, int64_t result, const struct wr_event *event);
void wr_replay_fork(struct wr_replay *replay, const struct wr_thread *child);
/** The attempt is about a list of descriptors; or about one, if the list has no more. */
void wr_replay_take_list(struct wr_replay *replay, struct wr_attempt *attempt,
			 const struct wr_member_list *list);
/** The file that a number stands for in the attempt's eyes, without a reference. */
struct wr_member wr_replay_member(struct wr_replay *replay, const struct wr_thread *thread,
				  struct wr_attempt *attempt, int32_t fd);

/* dumps.c: what arguments point at, where that lies in a sample's stack dump */

/** The descriptors of a poll or a select, or the address given to connect() or bind(). */
void wr_replay_read_dump(struct wr_replay *replay, const struct wr_thread *thread,
			 struct wr_attempt *attempt, const struct wr_sample *sample);
/** The two descriptors that a call has stored. */
bool wr_replay_read_pair(const struct wr_replay *replay, const struct wr_attempt *attempt,
			 const struct wr_sample *sample, int32_t ret[2]);
