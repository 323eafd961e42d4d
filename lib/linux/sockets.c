/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/sockets.h"

enum {
	PROTOCOL_TCP = 6,
	PROTOCOL_UDP = 17,

	SOCKETCALL_SOCKET = 1,
	SOCKETCALL_ACCEPT = 5,
	SOCKETCALL_ACCEPT4 = 18,
};

const char *wr_socket_protocol(const uint64_t args[3])
{
	const uint32_t family = (uint32_t)args[0], type = args[1] & WR_SOCK_TYPE_MASK;
	const uint32_t protocol = (uint32_t)args[2];

	if (family != WR_AF_INET && family != WR_AF_INET6)
		return family == WR_AF_UNIX ? "unix" : family == WR_AF_NETLINK ? "netlink" : NULL;
	if (protocol)
		return protocol == PROTOCOL_TCP ? "tcp" : protocol == PROTOCOL_UDP ? "udp" : NULL;
	return type == WR_SOCK_STREAM ? "tcp" : type == WR_SOCK_DGRAM ? "udp" : NULL;
}

bool wr_socketcall_returns_descriptor(uint64_t subcall)
{
	return subcall == SOCKETCALL_SOCKET || subcall == SOCKETCALL_ACCEPT ||
	       subcall == SOCKETCALL_ACCEPT4;
}
