/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The state of a replay (see replay.h): the descriptor tables, the open files, and each thread's
 * attempt. An attempt is a syscall from its entry on, when it is not known yet whether it succeeds.
 */
#pragma once

#include "analysis/common/scope.h"
#include "analysis/files/sockets.h"
#include "analysis/files/tables.h"
#include "linux/syscall_names.h"

/** A thread's latest syscall. It is kept until the next, as some effects follow the return. */
struct wr_attempt {
	struct wr_descriptor_syscall operation;
	uint64_t start;
	uint32_t syscall_name;
	int64_t number;
	uint64_t args[WR_SYSCALL_ARGS];
	bool has_args, narrow, glimpsed;
	/**
	 * `inside`: it has not returned yet. `has_memory`: what its arguments point at has been
	 * found in a stack dump.
	 */
	bool inside, has_memory;
	/** With `has_memory`: the descriptors that pipe() or socketpair() has made. */
	int32_t pair[2];
	/** No event told of its entry, so its effects come when the timeline gives it out. */
	bool unannounced;
	/** What it is about, with a reference; or NULL. `fd` is -1 unless that has one number. */
	struct wr_file *file;
	int32_t fd;
	/**
	 * There has been a hole since its descriptor was set, so that may stand for another file.
	 */
	bool doubtful;
	/** The recorder has looked its descriptor up while it lasted. */
	bool confirmed;
	/**
	 * The thread's latest list of descriptors, with a reference: the next is often the same.
	 */
	struct wr_file *list;
};

struct wr_replay {
	struct wr_scope *scope;
	struct wr_open_files files;
	struct wr_fd_tables tables;
	struct wr_sockets sockets;
	enum wr_abi abi;
	uint32_t cloexec_flag;
	/** The recorded machine has the other byte order. */
	bool swap;
	/** The end of the latest hole; 0 if there has been none. */
	uint64_t lost_until;
	/** Whether every syscall is recorded, and whether at least close() is. */
	bool sees_all, sees_closes;
	/** Stands in for descriptors that turned out not to be open. */
	struct wr_file *not_open;
	/** Stands in for the descriptors of a poll or a select whose list was not recorded. */
	struct wr_file *unknown_list;
	/** From a tid to its place among the snapshot's threads, plus one. */
	struct wr_map asleep;
	/** From a port to the address of the TCP socket that the recorder last saw listen there. */
	struct wr_map listeners;
	/**
	 * The attempts by thread id, and two caches: by the timeline's name for a syscall, and by
	 * kernel chain.
	 */
	WR_VEC(struct wr_attempt) attempts;
	WR_VEC(struct wr_known_operation) operations;
	WR_VEC(struct wr_known_clue) clues;
};

/** Make the attempt be about a file, whose reference it takes over. `held` may be NULL. */
static inline void wr_attempt_set_file(struct wr_replay *replay, struct wr_attempt *attempt,
				       struct wr_file *held, int32_t fd)
{
	wr_file_release(&replay->files, attempt->file);
	attempt->file = held;
	attempt->fd = fd;
}

/** Make it be about a list of descriptors; or about one file, if the list has only one. */
void wr_attempt_set_list(struct wr_replay *replay, struct wr_attempt *attempt,
			 const struct wr_member_list *list);
/**
 * The file behind a descriptor that the attempt uses, without a reference. The attempt becomes
 * doubtful if there has been a hole since the descriptor was set.
 */
struct wr_member wr_attempt_look_up(struct wr_replay *replay, const struct wr_thread *thread,
				    struct wr_attempt *attempt, int32_t fd);
