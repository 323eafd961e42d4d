/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/command.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	EXIT_NOT_RUNNABLE = 126,
	EXIT_NOT_FOUND = 127,
};

static _Noreturn void hold_and_run(char *const *words, int gate, const struct signals *signals)
{
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	signals_restore(signals);
	execvp(words[0], words);

	const int problem = errno;

	send(gate, &problem, sizeof(problem), MSG_NOSIGNAL);
	_exit(problem == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE);
}

struct wr_error *command_prepare(struct command *command, char *const *words,
				 const struct signals *signals)
{
	char own_name[16] = "";
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return wr_error_create("cannot start %s: %s", words[0], strerror(errno));
	// Readers know a command that has yet to start by the name that perf gives its own.
	prctl(PR_GET_NAME, own_name);
	prctl(PR_SET_NAME, "perf-exec");

	const pid_t pid = fork();
	const int problem = errno;

	if (!pid) {
		close(ends[0]);
		hold_and_run(words, ends[1], signals);
	}
	prctl(PR_SET_NAME, own_name);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return wr_error_create("cannot start %s: %s", words[0], strerror(problem));
	}
	*command = (struct command){ pid, .gate = ends[0] };
	return NULL;
}

static void close_gate(struct command *command)
{
	close(command->gate);
	command->gate = 0;
}

static void reap(struct command *command)
{
	waitpid(command->pid, &command->status, 0);
	command->pid = 0;
}

struct wr_error *command_release(struct command *command, const char *name)
{
	int problem = 0;
	// An exec that works closes the other end.
	const bool failed = send(command->gate, "", 1, MSG_NOSIGNAL) == 1 &&
			    read(command->gate, &problem, sizeof(problem)) == sizeof(problem);

	close_gate(command);
	if (!failed)
		return NULL;
	reap(command);
	if (problem == ENOENT && !strchr(name, '/'))
		return wr_error_create("there is no command %s in the PATH; give its path, such as "
				       "./%s",
				       name, name);
	return wr_error_create("cannot run %s: %s", name, strerror(problem));
}

bool command_is_running(struct command *command)
{
	if (command->pid && waitpid(command->pid, &command->status, WNOHANG) != 0)
		command->pid = 0;
	return command->pid;
}

void command_cancel(struct command *command)
{
	if (!command->gate)
		return;
	close_gate(command);
	kill(command->pid, SIGKILL);
	reap(command);
	command->status = 0;
}
