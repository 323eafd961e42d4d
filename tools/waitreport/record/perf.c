/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/perf.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/messages.h"
#include "record/snapshot.h"

/** How long a perf that cannot be asked must have been idle. */
#define SETTLING_TIME (100 * WR_MS)
#define BUSY_SIZE ((off_t)(64 * WR_MIB))
/** perf takes orders only when it has nothing to write. One that is writing gets this long. */
#define ANSWER_TIME (20 * WR_MS)

static _Noreturn void become_perf(char *const *argv, int log, const int kept[2], pid_t parent)
{
	const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t none;

	setpgid(0, 0);
	signal(SIGINT, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	// Should we be killed, it finishes its file instead of filling the disk.
	prctl(PR_SET_PDEATHSIG, SIGINT);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	umask(077);
	dup2(nothing, STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	for (int i = 0; i < 2 && kept[i]; i++)
		fcntl(kept[i], F_SETFD, 0);
	execv(argv[0], argv);
	dprintf(STDERR_FILENO, "%s: %s\n", argv[0], strerror(errno));
	_exit(EXIT_FAILURE);
}

static bool open_control(struct perf *perf, int theirs[2])
{
	int orders[2], answers[2];

	if (pipe2(orders, O_CLOEXEC) < 0)
		return false;
	perf->control = orders[1];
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

struct wr_error *perf_start(struct perf *perf, const word_list *words, bool controlled)
{
	enum {
		FIRST_OPTION = 2
	};
	const pid_t parent = getpid();
	word_list argv = { 0 };
	int theirs[2] = { 0 };

	*perf = (struct perf){ .log = memfd_create("perf-output", MFD_CLOEXEC) };

	const bool has_pipes = perf->log > 0 && (!controlled || open_control(perf, theirs));

	for (size_t i = 0; i < words->count; i++) {
		if (controlled && i == FIRST_OPTION) {
			add_word(&argv, "--delay=-1");
			add_word(&argv, "--control=fd:%d,%d", theirs[0], theirs[1]);
		}
		add_word(&argv, "%s", words->data[i]);
	}
	wr_vec_push(&argv, NULL);

	const pid_t pid = has_pipes ? fork() : -1;
	const int problem = errno;

	if (!pid)
		become_perf(argv.data, perf->log, theirs, parent);
	close_if_open(&theirs[0]);
	close_if_open(&theirs[1]);
	free_words(&argv);
	if (pid < 0)
		return wr_error_create("cannot start perf: %s", strerror(problem));
	perf->pid = pid;
	return NULL;
}

char *perf_usage(const char *program)
{
	struct perf perf;
	word_list words = { 0 };

	add_word(&words, "%s", program);
	add_word(&words, "record");
	add_word(&words, "-h");

	struct wr_error *error = perf_start(&perf, &words, false);

	if (!error)
		waitpid(perf.pid, NULL, 0);

	char *text = error ? wr_strdup(error->message) : perf_output(&perf);

	wr_error_free(error);
	perf_close(&perf);
	free_words(&words);
	return text;
}

bool perf_is_running(struct perf *perf)
{
	if (perf->pid && waitpid(perf->pid, &perf->status, WNOHANG) != 0)
		perf->pid = 0;
	return perf->pid;
}

static void order(const struct perf *perf, const char *line)
{
	// A perf that has gone is noticed by who waits for its answer.
	(void)!write(perf->control, line, strlen(line));
}

/** Wait once, for no longer than `most`. Whether perf has answered. */
static bool hear_answer(struct perf *perf, const struct signals *signals, uint64_t most,
			int *interruption)
{
	char answer[8];

	*interruption = signals_wait(signals, perf->answers ? perf->answers : -1, most).number;

	const ssize_t size = perf->answers ? read(perf->answers, answer, sizeof(answer)) : -1;

	if (!size)
		close_if_open(&perf->answers);
	return size > 0;
}

static off_t size_of(const char *file)
{
	struct stat status;

	return stat(file, &status) == 0 ? status.st_size : 0;
}

static int await_rest(struct perf *perf, const struct signals *signals, const char *file)
{
	off_t size = 0;

	while (perf_is_running(perf)) {
		const int number = signals_wait(signals, -1, SETTLING_TIME).number;
		const off_t now = size_of(file);

		// One that is busy writing samples never rests.
		if (number || (size && now == size && !process_is_busy(perf->pid)) ||
		    now > BUSY_SIZE)
			return number;
		size = now;
	}
	return 0;
}

int perf_enable(struct perf *perf, const struct signals *signals, const char *file)
{
	int interruption = 0;

	if (!perf->control)
		return await_rest(perf, signals, file);
	order(perf, "enable\n");
	while (!interruption && perf_is_running(perf) &&
	       !hear_answer(perf, signals, UINT64_MAX, &interruption))
		;
	return interruption;
}

bool perf_disable(struct perf *perf, const struct signals *signals, const char *file)
{
	const uint64_t asked = recording_clock();
	const off_t size = size_of(file);
	int unheeded;

	if (!perf->control)
		return perf_is_running(perf);
	order(perf, "disable\n");
	while (perf_is_running(perf) &&
	       (recording_clock() - asked < ANSWER_TIME || size_of(file) == size))
		if (hear_answer(perf, signals, ANSWER_TIME, &unheeded))
			return true;
	return false;
}

void perf_stop(struct perf *perf, const struct signals *signals)
{
	const uint64_t asked = recording_clock();

	if (perf_is_running(perf))
		kill(perf->pid, SIGINT);
	while (perf_is_running(perf)) {
		// One sender may signal both us and our group, which is not impatience.
		if (signals_wait(signals, -1, UINT64_MAX).number &&
		    recording_clock() > asked + 200 * WR_MS) {
			WR_AUTO_FREE char *text = wr_format(
				"perf is finishing its file; to give that up: kill -KILL %d",
				(int)perf->pid);

			say("note", text);
		}
	}
}

bool perf_succeeded(const struct perf *perf)
{
	// It ends by raising again the signal that stopped it.
	if (WIFSIGNALED(perf->status))
		return WTERMSIG(perf->status) == SIGINT || WTERMSIG(perf->status) == SIGTERM;
	return !WEXITSTATUS(perf->status);
}

char *perf_output(const struct perf *perf)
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

char *perf_complaint(const struct perf *perf)
{
	enum {
		LONGEST = 600
	};
	WR_AUTO_FREE char *output = perf_output(perf);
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

void perf_close(struct perf *perf)
{
	close_if_open(&perf->log);
	close_if_open(&perf->control);
	close_if_open(&perf->answers);
}
