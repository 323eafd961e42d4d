/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/signals.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

static struct wr_interruption next_signal(void *arg)
{
	const struct signals *signals = arg;
	struct signalfd_siginfo info;

	if (read(signals->interrupter.fd, &info, sizeof(info)) <= 0 || info.ssi_signo == SIGCHLD)
		return (struct wr_interruption){ 0 };
	// A hang-up goes only to the leader of the terminal's session, which may be us.
	return (struct wr_interruption){ (int)info.ssi_signo,
					 info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP };
}

static void restore(void *arg)
{
	const struct signals *signals = arg;

	sigaction(SIGCHLD, &signals->old_child, NULL);
	sigaction(SIGPIPE, &signals->old_pipe, NULL);
	sigaction(SIGXFSZ, &signals->old_file_size, NULL);
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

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

	const int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);

	signals->interrupter = (struct wr_interrupter){ signals, fd, next_signal, restore };
	return fd < 0 ? wr_error_create("cannot wait for signals: %s", strerror(errno)) : NULL;
}

void signals_release(struct signals *signals)
{
	struct signalfd_siginfo info;

	while (read(signals->interrupter.fd, &info, sizeof(info)) > 0)
		;
	close(signals->interrupter.fd);
	signals->interrupter.fd = -1;
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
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
