/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The addresses of sockets. sock:inet_sock_set_state has those of TCP, but names no descriptor. A
 * change of state that a thread brings about itself, in connect(), listen(), shutdown() or
 * close(), is that syscall's socket's. An accepted socket is matched with the connections that
 * arrived for its listener, in their order.
 */
#pragma once

#include "analysis/common/name_table.h"
#include "analysis/files/open_files.h"
#include "linux/descriptor_syscalls.h"
#include "model/event.h"

/** Which end of its connection a socket is. Those that face clients come last. */
enum wr_socket_side {
	/** Such as an end of a socket pair, where either may be the one to ask. */
	WR_SIDE_UNKNOWN,
	WR_SIDE_ASKS,
	WR_SIDE_ANSWERS,
	WR_SIDE_LISTENS,
};

/** Set the first two, and zero the rest. */
struct wr_sockets {
	struct wr_open_files *files;
	struct wr_name_table *names;

	/** Ids of files, which may be out of date: by the kernel's address, and by address text. */
	struct wr_map connecting, listening;
	/** From an IPv4 address and a port to their text. Each is met many times. */
	struct wr_map texts;
};

/** The text of a struct sockaddr of the recorded machine; 0 for a family that we cannot show. */
uint32_t wr_socket_address(struct wr_name_table *names, const uint8_t *bytes, size_t size,
			   bool swap);

/** `action` and `file` are those of the thread's latest syscall; `file` may be NULL. */
void wr_sockets_note(struct wr_sockets *sockets, const struct wr_event *event,
		     enum wr_descriptor_action action, struct wr_file *file);
/** `sees_all` if no connection can have arrived unrecorded. */
void wr_socket_accept(struct wr_file *listener, struct wr_file *accepted, bool sees_all);
/** For a connection from before the recording, this settles what the snapshot left open. */
enum wr_socket_side wr_socket_side(const struct wr_sockets *sockets, struct wr_file *socket);
/** False if a socket is known not to be connected to the listener with this text, which may be 0.
 */
bool wr_socket_may_reach(const struct wr_sockets *sockets, const struct wr_file *socket,
			 uint32_t listener);
void wr_sockets_free(struct wr_sockets *sockets);
