/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's numbers for sockets: their families, their types, and the states of TCP. */
#pragma once

#include "base/util.h"

enum {
	WR_AF_UNIX = 1,
	WR_AF_INET = 2,
	WR_AF_INET6 = 10,
	WR_AF_NETLINK = 16,

	/** The rest of socket()'s type argument holds flags. */
	WR_SOCK_TYPE_MASK = 15,
	WR_SOCK_STREAM = 1,
	WR_SOCK_DGRAM = 2,
	WR_MSG_PEEK = 2,
	/** Where the ports that the kernel hands out begin, unless it is set up otherwise. */
	WR_FIRST_EPHEMERAL_PORT = 32768,

	WR_UNIX_PATH_MAX = 108,
	/** The default limit on the length of a listening socket's queue. */
	WR_SOMAXCONN = 4096,
};

/** As sock:inet_sock_set_state and /proc/net/tcp number them. */
enum wr_tcp_state {
	WR_TCP_ESTABLISHED = 1,
	WR_TCP_SYN_SENT = 2,
	WR_TCP_SYN_RECEIVED = 3,
	WR_TCP_CLOSE_WAIT = 8,
	WR_TCP_LISTEN = 10,
};

/** From the arguments of socket() or socketpair(): a static word such as "tcp", or NULL. */
const char *wr_socket_protocol(const uint64_t args[3]);
/** Whether socketcall() with this first argument returns a descriptor. */
bool wr_socketcall_returns_descriptor(uint64_t subcall);
