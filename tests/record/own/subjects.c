/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs for the recorder to record: `subjects NAME [PATH]`. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME static __attribute__((noinline)) void
#define THREAD static __attribute__((noinline)) void *

static pthread_mutex_t the_lock = PTHREAD_MUTEX_INITIALIZER, queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static const char *path;

static pthread_t start(void *(*run)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, NULL))
		exit(1);
	return thread;
}

FRAME nap(unsigned int ms)
{
	usleep(ms * 1000);
}

FRAME heap_poll(void)
{
	struct pollfd *fds = calloc(2, sizeof(*fds));

	fds[0] = (struct pollfd){ dup2(eventfd(0, 0), 20), POLLIN };
	fds[1] = (struct pollfd){ dup2(open(path, O_RDWR), 21), POLLIN };
	poll(fds, 2, 500);
	free(fds);
}

/** The descriptor is closed before anybody could look at it. */
FRAME brief_open(void)
{
	const int fd = open(path, O_WRONLY | O_CREAT, 0600);

	if (write(fd, "", 1) != 1)
		exit(1);
	close(fd);
}

THREAD brief_thread(void *unused)
{
	nap(1);
	return NULL;
}

FRAME brief_child(void)
{
	nap(1);
	_exit(0);
}

FRAME brief_lives(void)
{
	for (int i = 0; i < 50; i++) {
		pthread_join(start(brief_thread), NULL);
		if (!fork())
			brief_child();
		wait(NULL);
	}
}

THREAD idle_worker(void *unused)
{
	pthread_mutex_lock(&queue_lock);
	while (!pthread_cond_wait(&has_work, &queue_lock))
		;
	return NULL;
}

THREAD holder(void *unused)
{
	pthread_mutex_lock(&the_lock);
	for (int i = 0; i < 120; i++)
		nap(5);
	pthread_mutex_unlock(&the_lock);
	return NULL;
}

FRAME want_lock(void)
{
	while (!pthread_mutex_trylock(&the_lock)) {
		pthread_mutex_unlock(&the_lock);
		nap(1);
	}
	pthread_mutex_lock(&the_lock);
}

FRAME early(void)
{
	nap(5);
}

/** A pool is idle throughout. After a while, the main thread waits 600 ms for a lock. */
FRAME stall(void)
{
	start(idle_worker);
	for (int i = 0; i < 50; i++)
		early();
	for (int i = 0; i < 250; i++)
		nap(5);
	start(holder);
	want_lock();
	for (int i = 0; i < 200; i++)
		nap(5);
}

/** It says when its child and grandchild are there. All end with their standard input. */
FRAME family(void)
{
	char byte;
	const bool is_child = !fork();

	if (is_child && !fork()) {
		puts("ready");
		fflush(stdout);
	}
	for (struct pollfd input = { 0, POLLIN }; !poll(&input, 1, 20);)
		;
	exit(read(0, &byte, 1) != 0);
}

FRAME secret(void)
{
	volatile char text[400] = "";

	for (size_t i = 0; i + 1 < sizeof(text); i++)
		text[i] = "gvmsfq1"[i % 7] + 1;
	nap(20);
	text[0] = '\0';
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} subjects[] = {
		{ "heap_poll", heap_poll },     { "brief_open", brief_open },
		{ "brief_lives", brief_lives }, { "stall", stall },
		{ "family", family },           { "secret", secret },
	};

	path = argc > 2 ? argv[2] : "";
	for (size_t i = 0; argc > 1 && i < sizeof(subjects) / sizeof(*subjects); i++) {
		if (strcmp(argv[1], subjects[i].name) == 0) {
			subjects[i].run();
			return 0;
		}
	}
	return 2;
}
