/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The layouts of what syscalls on descriptors point at: poll lists, sets, pairs and addresses. */
#pragma once

#include "base/vec.h"
#include "linux/descriptor_syscalls.h"
#include "model/event_details.h"

enum {
	/** A longer list counts as unreadable. */
	WR_MOST_POLLED = 8192,
	WR_LARGEST_SOCKET_ADDRESS = 128,
};

/** A process's memory, or the part of it that was recorded. */
struct wr_memory {
	/** The bytes at an address, valid until the next call; or NULL. */
	const uint8_t *(*peek)(void *arg, uint64_t address, size_t size);
	void *arg;
	/** Whether its pointers and longs have 32 bits. */
	bool narrow;
	bool big_endian;
};

/** What a pointee is kept in. All zeroes is an empty one; free `fds`. */
struct wr_pointee_store {
	WR_VEC(int32_t) fds;
	uint8_t address[WR_LARGEST_SOCKET_ADDRESS];
};

/** Whether a syscall with this action has a pointee while it runs. A pair is there only after. */
static inline bool wr_has_pointee(enum wr_descriptor_action action)
{
	return action == WR_ACTION_POLL || action == WR_ACTION_SELECT ||
	       action == WR_ACTION_CONNECT || action == WR_ACTION_BIND;
}

/** False if the memory lacks it. *ret holds nothing but what the syscall itself goes by. */
bool wr_read_pointee(const struct wr_descriptor_syscall *operation,
		     const uint64_t args[WR_SYSCALL_ARGS], const struct wr_memory *memory,
		     struct wr_pointee_store *store, struct wr_pointee *ret);
