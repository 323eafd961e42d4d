/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A descriptor's link in /proc gives only the inode of a socket. The addresses are in the tables of
 * its network namespace, which this index reads once, when it first meets that namespace.
 */
#pragma once

#include "base/map.h"
#include "model/snapshot.h"
#include "record/host/system.h"

/** Set the first two members, and the rest to zeroes. */
struct wr_socket_index {
	const struct wr_system *system;
	/** It keeps the texts of the addresses. */
	struct wr_snapshot *snapshot;
	/** The namespaces whose tables were read, and the sockets in those. */
	struct wr_pool namespaces;
	WR_VEC(struct wr_snapshot_descriptor) list;
	/** From an inode to its place in the list, plus one. */
	struct wr_map by_inode;
	/** How often the kernel was asked for a Unix socket's peer, and how often it told. */
	size_t questions, answers;
};

/** Set the kind, name and peer of a process's descriptor that is a socket. */
void wr_socket_index_describe(struct wr_socket_index *sockets, int32_t pid, uint64_t inode,
			      struct wr_snapshot_descriptor *descriptor);
void wr_socket_index_free(struct wr_socket_index *sockets);
