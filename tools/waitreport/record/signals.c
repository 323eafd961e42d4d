/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/signals.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

struct wr_error *signals_take(struct signals *signals)
{
	static const int taken[] = { SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD };
	const struct sigaction ignore = { .sa_handler = SIG_IGN };
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < WR_COUNT(taken); i++)
		sigaddset(&set, taken[i]);
	// Under nohup it is to stay ignored.
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, &signals->old_mask);
	// If this one is ignored, children leave no exit status.
	sigaction(SIGCHLD, &(const struct sigaction){ .sa_handler = SIG_DFL }, &signals->old_child);
	sigaction(SIGPIPE, &ignore, &signals->old_pipe);
	sigaction(SIGXFSZ, &ignore, &signals->old_file_size);
	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return signals->fd < 0 ? wr_error_create("cannot wait for signals: %s", strerror(errno))
			       : NULL;
}

void signals_restore(const struct signals *signals)
{
	sigaction(SIGCHLD, &signals->old_child, NULL);
	sigaction(SIGPIPE, &signals->old_pipe, NULL);
	sigaction(SIGXFSZ, &signals->old_file_size, NULL);
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

void signals_release(struct signals *signals)
{
	struct signalfd_siginfo info;

	while (read(signals->fd, &info, sizeof(info)) > 0)
		;
	close(signals->fd);
	signals->fd = -1;
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

struct interruption signals_wait(const struct signals *signals, int fd, uint64_t most)
{
	struct pollfd watched[] = { { signals->fd, POLLIN }, { fd, POLLIN } };
	const struct timespec limit = { (time_t)(most / WR_SECOND), (long)(most % WR_SECOND) };
	struct signalfd_siginfo info;

	ppoll(watched, WR_COUNT(watched), most == UINT64_MAX ? NULL : &limit, NULL);
	if (read(signals->fd, &info, sizeof(info)) <= 0 || info.ssi_signo == SIGCHLD)
		return (struct interruption){ 0 };
	// A hang-up goes to the session's leader alone, which may be us.
	return (struct interruption){ (int)info.ssi_signo,
				      info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP };
}

void die_by_signal(int number)
{
	sigset_t set;

	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
}
