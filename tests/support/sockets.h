/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The changes of a TCP socket's state, for built recordings. */
#pragma once

#include "support/tracepoints.h"

enum {
	ESTABLISHED = 1,
	SYN_SENT = 2,
	SYN_RECEIVED = 3,
	FIN_WAIT = 4,
	CLOSED = 7,
	LISTENING = 10,
};

/** This end is 10.1.1.1 or fd01::. So is the other if it `is_near`; else 10.1.1.2 or fd02::. */
struct socket_ends {
	int64_t port, peer_port;
	bool ipv6, is_near;
};

static inline void set_socket_state(struct builder *builder, struct at at, struct socket_ends ends,
				    int64_t from, int64_t to)
{
	static const struct tracepoint set_state = {
		"sock:inet_sock_set_state",
		{ { "unsigned long", "skaddr" },
		  { "int", "oldstate" },
		  { "int", "newstate" },
		  { "unsigned int", "sport" },
		  { "unsigned int", "dport" },
		  { "unsigned int", "family" },
		  { "char", "saddr", 4 },
		  { "char", "daddr", 4 },
		  { "char", "saddr_v6", 16 },
		  { "char", "daddr_v6", 16 } },
	};

	trace(builder, at, &set_state, (struct sample){ 0 },
	      VALUES({ 0x1000 + ends.peer_port }, { from }, { to }, { ends.port },
		     { ends.peer_port }, { ends.ipv6 ? 10 : 2 }, { .text = "\x0a\x01\x01\x01" },
		     { .text = ends.is_near ? "\x0a\x01\x01\x01" : "\x0a\x01\x01\x02" },
		     { .text = "\xfd\x01" }, { .text = ends.is_near ? "\xfd\x01" : "\xfd\x02" }));
}
