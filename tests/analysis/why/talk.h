/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sockets on the stage: an event loop with clients and peers, one step at a time. */
#pragma once

#include "stage.h"
#include "support/sockets.h"

enum {
	SYS_READ = 0,
	SYS_WRITE = 1,
	SYS_CLOSE = 3,
	SYS_SENDFILE = 40,
	SYS_SOCKET = 41,
	SYS_CONNECT = 42,
	SYS_ACCEPT = 43,
	SYS_RECVFROM = 45,
	SYS_LISTEN = 50,
	SYS_SOCKETPAIR = 53,
	SYS_FDATASYNC = 75,
	SYS_EPOLL_CTL = 233,
	SYS_OPENAT = 257,
	SYS_EPOLL_CREATE = 291,
	AGAIN = -11,
	IN_PROGRESS = -115,
	PEEK = 2,
};

/* Descriptors. A peer's port is a hundred times the descriptor for it. */
enum {
	EPOLL = 3,
	SLOW = 4,
	QUICK = 5,
	LISTENER = 6,
	CLIENT = 7,
	NEXT_CLIENT = 8,
};

#define SLOW_PEER "10.1.1.2:400"
#define QUICK_PEER "10.1.1.2:500"
#define CLIENTS "tcp accepted on 10.1.1.1:600"

enum {
	SLOW_SERVER = 101,
	QUICK_SERVER = 102,
};

/** The thread that acts, and its clock in milliseconds. Each step takes a microsecond. */
static int32_t actor = APP;
static double now;

static inline double step(void)
{
	return now += 0.001;
}

static inline void call(int64_t number, const uint64_t *args, int64_t result)
{
	make_syscall(step(), actor, number, args, result);
}

static inline void put(uint64_t fd)
{
	call(SYS_WRITE, ARGS(fd), 10);
}

static inline void get(uint64_t fd)
{
	call(SYS_READ, ARGS(fd), 10);
}

static inline void hang_up(uint64_t fd)
{
	call(SYS_CLOSE, ARGS(fd), 0);
}

static inline void block(int64_t number, uint64_t fd, double until, int64_t result)
{
	sleep_in(step(), actor, number, ARGS(fd), "main;loop");
	wake(now = until, IDLE, actor, result);
}

static inline void poll_until(double ms)
{
	block(EPOLL_WAIT, EPOLL, ms, 1);
}

static inline void watch(uint64_t fd)
{
	call(SYS_EPOLL_CTL, ARGS(EPOLL, 1, fd), 0);
}

static inline void begin(void)
{
	raise_curtain();
	call(SYS_EPOLL_CREATE, NULL, EPOLL);
}

static inline void start_dialling(int64_t fd, bool is_near)
{
	call(SYS_SOCKET, ARGS(2, 1), fd);
	sys_enter(stage, on(step(), actor), SYS_CONNECT, ARGS((uint64_t)fd));
	set_socket_state(stage, on(step(), actor),
			 (struct socket_ends){ 0, 100 * fd, .is_near = is_near }, CLOSED, SYN_SENT);
	sys_exit(stage, on(step(), actor), SYS_CONNECT, IN_PROGRESS);
	watch((uint64_t)fd);
}

static inline void get_through(int64_t fd, bool is_near)
{
	set_socket_state(stage, on(step(), actor),
			 (struct socket_ends){ 40000 + fd, 100 * fd, .is_near = is_near }, SYN_SENT,
			 ESTABLISHED);
}

static inline void dial(int64_t fd)
{
	start_dialling(fd, false);
	get_through(fd, false);
}

static inline void listen_on(int64_t port)
{
	call(SYS_SOCKET, ARGS(2, 1), LISTENER);
	sys_enter(stage, on(step(), actor), SYS_LISTEN, ARGS(LISTENER));
	set_socket_state(stage, on(step(), actor), (struct socket_ends){ port }, CLOSED, LISTENING);
	sys_exit(stage, on(step(), actor), SYS_LISTEN, 0);
}

static inline void take_client(int64_t fd)
{
	call(SYS_ACCEPT, ARGS(LISTENER), fd);
	watch((uint64_t)fd);
}

/** An event loop with a client, and a connection to a peer. */
static inline void begin_server(void)
{
	begin();
	listen_on(600);
	watch(LISTENER);
	take_client(CLIENT);
	dial(SLOW);
}
