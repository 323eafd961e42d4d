/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Replays a recording's syscalls on descriptor tables, to tell which file each syscall was about.
 *
 * A syscall's file is looked up on entry, as the kernel does, so that it stays the same if another
 * thread closes the number meanwhile. close() takes effect on entry too, and all else on return.
 */
#pragma once

#include "analysis/files/attempts.h"

#define WR_REPLAY_EVENTS                                                                           \
	{                                                                                          \
		{                                                                                  \
			[WR_EVENT_SYSCALL_ENTER] = true, [WR_EVENT_SYSCALL_EXIT] = true,           \
			[WR_EVENT_SWITCH] = true, [WR_EVENT_SWITCH_OUT] = true,                    \
			[WR_EVENT_WAKING] = true, [WR_EVENT_WAKEUP] = true,                        \
			[WR_EVENT_SOCKET_STATE] = true, [WR_EVENT_FORK] = true,                    \
			[WR_EVENT_COMM] = true, [WR_EVENT_HOLE] = true,                            \
			[WR_EVENT_UNTHROTTLE] = true, [WR_EVENT_POINTEE] = true,                   \
			[WR_EVENT_DESCRIPTOR] = true                                               \
		}                                                                                  \
	}

/** `replay` must be all zeroes, except for `files.retire` and `files.arg`. */
void wr_replay_init(struct wr_replay *replay, struct wr_scope *scope);
/** Leaves it fit for wr_replay_init(). */
void wr_replay_free(struct wr_replay *replay);

/* Hand these what the sink gets from the timeline. */
void wr_replay_event(struct wr_replay *replay, const struct wr_event *event,
		     const struct wr_thread *thread);
void wr_replay_span(struct wr_replay *replay, const struct wr_span *span);
void wr_replay_thread_end(struct wr_replay *replay, const struct wr_thread *thread);

/** The attempt at a syscall that is under way, or that has just been given out. */
const struct wr_attempt *wr_replay_attempt(struct wr_replay *replay,
					   const struct wr_syscall *syscall);
/** A text: the path that such a syscall was given, from its folder's if that is known; or 0. */
uint32_t wr_replay_path(struct wr_replay *replay, const struct wr_attempt *attempt,
			const struct wr_syscall *syscall);

/** What a syscall was about. */
struct wr_subject {
	/** NULL if it has nothing to do with files. */
	struct wr_file *file;
	int32_t fd;
	bool doubtful, returns_bytes;
	/** The recorder saw its descriptor stand for that file while it lasted. */
	bool confirmed;
};

/** Take in a syscall that has ended, and say what it was about. */
struct wr_subject wr_replay_syscall(struct wr_replay *replay, const struct wr_syscall *syscall);
