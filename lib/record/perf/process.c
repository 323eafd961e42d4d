/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/perf/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/**
 * Should we be killed, perf is to finish its file instead of filling the disk. So it inherits the
 * reading end of a pipe that only we could write to, and the kernel sends its process group SIGINT
 * when our end closes. PR_SET_PDEATHSIG would not last through the exec of a perf that has file
 * capabilities, nor reach one that a script has started.
 */
static bool put_on_leash(int leash)
{
	return fcntl(leash, F_SETOWN, -getpid()) == 0 && fcntl(leash, F_SETSIG, SIGINT) == 0 &&
	       fcntl(leash, F_SETFL, O_ASYNC) == 0 && fcntl(leash, F_SETFD, 0) == 0;
}

/**
 * This runs in the child. `kept` are its ends of the control pipes, or zeroes. It holds our ends
 * too: if our death closed the pipes, perf would give up without finishing its file.
 */
static _Noreturn void become_perf(char *const *argv, const struct wr_perf_process *perf,
				  const int kept[2], int leash)
{
	const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	const int ends[] = { kept[0], kept[1], perf->orders, perf->answers };
	sigset_t none;

	setpgid(0, 0);
	signal(SIGINT, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	// Stack dumps may hold secrets, so the file is for its owner alone.
	umask(077);
	dup2(nothing, STDIN_FILENO);
	dup2(perf->log, STDOUT_FILENO);
	dup2(perf->log, STDERR_FILENO);
	for (size_t i = 0; i < WR_COUNT(ends) && ends[i]; i++)
		fcntl(ends[i], F_SETFD, 0);
	if (put_on_leash(leash))
		execv(argv[0], argv);
	dprintf(STDERR_FILENO, "%s: %s\n", argv[0], strerror(errno));
	_exit(EXIT_FAILURE);
}

static bool open_control(struct wr_perf_process *perf, int theirs[2])
{
	int orders[2], answers[2];

	if (pipe2(orders, O_CLOEXEC) < 0)
		return false;
	perf->orders = orders[1];
	theirs[0] = orders[0];
	if (pipe2(answers, O_CLOEXEC) < 0)
		return false;
	perf->answers = answers[0];
	theirs[1] = answers[1];
	return fcntl(perf->answers, F_SETFL, O_NONBLOCK) == 0;
}

static void close_if_open(int *fd)
{
	if (*fd > 0)
		close(*fd);
	*fd = 0;
}

struct wr_error *wr_perf_spawn(struct wr_perf_process *perf, const wr_words *words, bool controlled)
{
	enum {
		FIRST_OPTION = 2
	};
	wr_words argv = { 0 };
	int theirs[2] = { 0 }, leash[2] = { 0 };

	wr_perf_close(perf);
	*perf = (struct wr_perf_process){ .log = memfd_create("perf-output", MFD_CLOEXEC) };

	const bool has_pipes = perf->log > 0 && pipe2(leash, O_CLOEXEC) == 0 &&
			       (!controlled || open_control(perf, theirs));

	perf->leash = leash[1];
	for (size_t i = 0; i < words->count; i++) {
		if (controlled && i == FIRST_OPTION) {
			wr_words_add(&argv, "--delay=-1");
			wr_words_add(&argv, "--control=fd:%d,%d", theirs[0], theirs[1]);
		}
		wr_words_add(&argv, "%s", words->data[i]);
	}
	wr_vec_push(&argv, NULL);

	const pid_t pid = has_pipes ? fork() : -1;
	const int problem = errno;

	if (!pid)
		become_perf(argv.data, perf, theirs, leash[0]);
	close_if_open(&leash[0]);
	close_if_open(&theirs[0]);
	close_if_open(&theirs[1]);
	wr_words_free(&argv);
	if (pid < 0)
		return wr_error_create("cannot start perf: %s", strerror(problem));
	perf->pid = pid;
	return NULL;
}

bool wr_perf_is_running(struct wr_perf_process *perf)
{
	if (perf->pid && waitpid(perf->pid, &perf->status, WNOHANG) != 0)
		perf->pid = 0;
	return perf->pid;
}

void wr_perf_order(const struct wr_perf_process *perf, const char *line)
{
	(void)!write(perf->orders, line, strlen(line));
}

bool wr_perf_take_answer(struct wr_perf_process *perf)
{
	char answer[8];
	const ssize_t size = perf->answers ? read(perf->answers, answer, sizeof(answer)) : -1;

	// A pipe that perf has closed would be readable for ever.
	if (!size)
		close_if_open(&perf->answers);
	return size > 0;
}

bool wr_perf_succeeded(const struct wr_perf_process *perf)
{
	// It ends by raising again the signal that stopped it.
	if (WIFSIGNALED(perf->status))
		return WTERMSIG(perf->status) == SIGINT || WTERMSIG(perf->status) == SIGTERM;
	return !WEXITSTATUS(perf->status);
}

char *wr_perf_output(const struct wr_perf_process *perf)
{
	char *text = wr_alloc(WR_MIB, 1);

	if (pread(perf->log, text, WR_MIB - 1, 0) < 0)
		*text = '\0';
	return text;
}

static bool is_chatter(const char *line)
{
	return !*line || wr_starts_with(line, "[ perf record:") ||
	       wr_starts_with(line, "Events ") || wr_equal(line, "Error:");
}

char *wr_perf_complaint(const struct wr_perf_process *perf)
{
	enum {
		LONGEST = 600
	};
	WR_AUTO_FREE char *output = wr_perf_output(perf);
	char *text = NULL;

	for (char *rest = output; rest && (!text || strlen(text) < LONGEST);) {
		const char *line = strsep(&rest, "\n");

		line += strspn(line, " \t");
		if (wr_starts_with(line, "Usage:"))
			break;
		if (!is_chatter(line))
			wr_append(&text, "%s%.*s", text ? " " : "", LONGEST, line);
	}
	if (text && !WIFSIGNALED(perf->status))
		return text;
	if (WIFSIGNALED(perf->status))
		wr_append(&text, "%sit was killed by signal %d", text ? "; " : "",
			  WTERMSIG(perf->status));
	else
		wr_append(&text, "it exited with %d", WEXITSTATUS(perf->status));
	return text;
}

void wr_perf_close(struct wr_perf_process *perf)
{
	close_if_open(&perf->log);
	close_if_open(&perf->leash);
	close_if_open(&perf->orders);
	close_if_open(&perf->answers);
}
