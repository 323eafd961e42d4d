/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A process to attach to: `waiters server|hung`. Each of its threads waits on a descriptor of one
 * kind, under that kind's name. A server feeds them all every 50 ms. A hung one never does, and
 * also has two threads in a deadlock and one that spins. It prints its ports once it is ready.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <unistd.h>

#define FRAME static __attribute__((noinline))
#define MUST(call) must((call), #call)

enum {
	TCP = 20,
	UDP,
	UNIX,
	PIPE,
	EPOLL,
	EVENT,
	LOG,
	POLLED,
	QUIET,
	/** Descriptor N is fed through N + FEED. */
	FEED = 10,
	LIFETIME_SECONDS = 300,
};

static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;

static int must(long result, const char *call)
{
	if (result < 0) {
		perror(call);
		exit(EXIT_FAILURE);
	}
	return (int)result;
}

static void move(int fd, int to)
{
	MUST(dup2(fd, to));
	close(fd);
}

/** Connect descriptor `fd` to a new socket at an address, whose port is then filled in. */
static void connect_pair(int fd, int type, struct sockaddr *address, socklen_t size)
{
	const int server = MUST(socket(address->sa_family, type, 0));
	const int client = MUST(socket(address->sa_family, type, 0));

	MUST(bind(server, address, size));
	MUST(getsockname(server, address, &(socklen_t){ size }));
	if (type == SOCK_STREAM)
		MUST(listen(server, 1));
	MUST(connect(client, address, size));
	move(type == SOCK_STREAM ? client : server, fd);
	move(type == SOCK_STREAM ? MUST(accept(server, NULL, NULL)) : client, fd + FEED);
}

FRAME void take(int fd)
{
	char bytes[8];

	MUST(read(fd, bytes, sizeof(bytes)));
}

FRAME void *read_forever(void *name)
{
	const int fd = !strcmp(name, "tcp")    ? TCP
		       : !strcmp(name, "udp")  ? UDP
		       : !strcmp(name, "unix") ? UNIX
					       : PIPE;

	for (prctl(PR_SET_NAME, name);;)
		take(fd);
	return NULL;
}

FRAME void *epoll_forever(void *name)
{
	struct epoll_event event;

	for (prctl(PR_SET_NAME, name);;)
		if (epoll_wait(EPOLL, &event, 1, -1) > 0)
			take(EVENT);
	return NULL;
}

FRAME void *poll_forever(void *name)
{
	struct pollfd watched[] = { { QUIET, POLLIN }, { POLLED, POLLIN } };

	for (prctl(PR_SET_NAME, name);;)
		if (poll(watched, 2, -1) > 0)
			take(POLLED);
	return NULL;
}

FRAME void *deadlock(void *name)
{
	const int forward = !strcmp(name, "forward");

	prctl(PR_SET_NAME, name);
	pthread_mutex_lock(forward ? &first_lock : &second_lock);
	pthread_barrier_wait(&both_hold);
	pthread_mutex_lock(forward ? &second_lock : &first_lock);
	abort();
}

FRAME void *spin(void *name)
{
	for (prctl(PR_SET_NAME, name);;)
		__asm__ volatile("");
	return NULL;
}

static void start(void *(*run)(void *name), const char *name)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, (void *)name))
		abort();
}

FRAME void feed(void)
{
	static const int fds[] = { TCP + FEED, UDP + FEED, UNIX + FEED, PIPE + FEED,
				   EVENT,      LOG,        POLLED };

	for (size_t i = 0; i < sizeof(fds) / sizeof(*fds); i++)
		MUST(write(fds[i], "\1\0\0\0\0\0\0", 8));
}

int main(int argc, char **argv)
{
	struct sockaddr_in tcp = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } }, udp = tcp;
	struct sockaddr_un local = { AF_UNIX, "waiters.sock" };
	const int hung = argc > 1 && !strcmp(argv[1], "hung");
	int ends[2];

	alarm(LIFETIME_SECONDS);
	// So that a recorder that is not our ancestor may read our syscalls and stacks.
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	unlink(local.sun_path);
	connect_pair(TCP, SOCK_STREAM, (struct sockaddr *)&tcp, sizeof(tcp));
	connect_pair(UDP, SOCK_DGRAM, (struct sockaddr *)&udp, sizeof(udp));
	connect_pair(UNIX, SOCK_STREAM, (struct sockaddr *)&local, sizeof(local));
	MUST(pipe(ends));
	move(ends[0], PIPE);
	move(ends[1], PIPE + FEED);
	move(MUST(epoll_create1(0)), EPOLL);
	move(MUST(eventfd(0, 0)), EVENT);
	move(MUST(eventfd(0, 0)), POLLED);
	move(MUST(eventfd(0, 0)), QUIET);
	MUST(epoll_ctl(EPOLL, EPOLL_CTL_ADD, EVENT, &(struct epoll_event){ EPOLLIN }));
	move(MUST(open("waiters.log", O_WRONLY | O_CREAT | O_TRUNC, 0600)), LOG);

	start(read_forever, "tcp");
	start(read_forever, "udp");
	start(read_forever, "unix");
	start(read_forever, "pipe");
	start(epoll_forever, "epoll");
	start(poll_forever, "poll");
	if (hung) {
		pthread_barrier_init(&both_hold, NULL, 2);
		start(deadlock, "forward");
		start(deadlock, "backward");
		start(spin, "spinner");
	}
	usleep(300000);
	printf("%d %d\n", ntohs(tcp.sin_port), ntohs(udp.sin_port));
	fflush(stdout);
	for (;; usleep(50000)) {
		if (hung)
			pause();
		else
			feed();
	}
}
