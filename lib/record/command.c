/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/command.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	EXIT_NOT_RUNNABLE = 126,
	EXIT_NOT_FOUND = 127,
};

/** The child waits for a byte at the gate. If its exec then fails, it sends the errno back. */
static _Noreturn void hold_and_run(char *const *words, const wr_words *settings, int gate,
				   const struct wr_interrupter *interrupter)
{
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	interrupter->restore(interrupter->arg);
	wr_vec_each(setting, settings)
		putenv(*setting);
	execvp(words[0], words);

	const int problem = errno;

	send(gate, &problem, sizeof(problem), MSG_NOSIGNAL);
	_exit(problem == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE);
}

struct wr_error *wr_command_hold(struct wr_child_command *command, char *const *words,
				 const wr_words *settings, const struct wr_interrupter *interrupter)
{
	char own_name[16] = "";
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return wr_error_create("cannot start %s: %s", words[0], strerror(errno));
	// Readers know a command that has yet to start by the name that perf gives its own. The
	// child inherits that from this thread, so it is never seen under any other.
	prctl(PR_GET_NAME, own_name);
	prctl(PR_SET_NAME, "perf-exec");

	const pid_t pid = fork();
	const int problem = errno;

	if (!pid) {
		close(ends[0]);
		hold_and_run(words, settings, ends[1], interrupter);
	}
	prctl(PR_SET_NAME, own_name);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return wr_error_create("cannot start %s: %s", words[0], strerror(problem));
	}
	*command = (struct wr_child_command){ pid, .gate = ends[0] };
	return NULL;
}

static void close_gate(struct wr_child_command *command)
{
	close(command->gate);
	command->gate = 0;
}

static void reap(struct wr_child_command *command)
{
	waitpid(command->pid, &command->status, 0);
	command->pid = 0;
}

struct wr_error *wr_command_release(struct wr_child_command *command, const char *name)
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

bool wr_command_is_running(struct wr_child_command *command)
{
	if (command->pid && waitpid(command->pid, &command->status, WNOHANG) != 0)
		command->pid = 0;
	return command->pid;
}

void wr_command_interrupt(struct wr_child_command *command, struct wr_interruption interruption)
{
	if (interruption.signal && !interruption.from_terminal && wr_command_is_running(command))
		kill(command->pid, interruption.signal);
}

void wr_command_cancel(struct wr_child_command *command)
{
	if (!command->gate)
		return;
	close_gate(command);
	kill(command->pid, SIGKILL);
	reap(command);
	command->status = 0;
}
