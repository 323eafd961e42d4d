/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/thread.h"

#include <signal.h>

bool wr_thread_start(pthread_t *thread, void *(*run)(void *arg), void *arg)
{
	sigset_t blocked, before;

	sigfillset(&blocked);
	// A fault that is blocked would pass by the program's handler.
	sigdelset(&blocked, SIGBUS);
	sigdelset(&blocked, SIGSEGV);
	pthread_sigmask(SIG_BLOCK, &blocked, &before);

	const bool started = !pthread_create(thread, NULL, run, arg);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}
