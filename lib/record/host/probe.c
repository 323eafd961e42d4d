/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/host/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

#define GROUP "waitreport"

/** Gives 0 or an errno. The file is never truncated: that would remove everybody's probes. */
static int append_line(const char *list, const char *line)
{
	const int fd = open(list, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return errno;

	const int problem = write(fd, line, strlen(line)) < 0 ? errno : 0;

	close(fd);
	return problem;
}

/** Remove the probes of runs that died with their keepers. The kernel keeps any that is in use. */
static void remove_leftovers(const struct wr_system *system, const char *list)
{
	static const char start[] = "p:" GROUP "/path_";
	WR_AUTO_FREE char *text = wr_read_file(list, 16 * WR_MIB, NULL);

	for (const char *at = text; at && (at = wr_value_after(at, start));) {
		const long owner = strtol(at, NULL, 10);
		WR_AUTO_FREE char *process = wr_system_path(system, "/proc/%ld", owner);
		WR_AUTO_FREE char *line = wr_format("-:" GROUP "/path_%ld\n", owner);

		if (owner == getpid() || access(process, F_OK) < 0)
			append_line(list, line);
	}
}

/** The keeper waits until the other end of the leash is closed, and then removes the probe. */
static _Noreturn void keep(const struct wr_probe *probe, int leash)
{
	enum {
		TRIES = 1200,
		PAUSE_US = 100000
	};
	char byte;
	int problem;

	// It must survive a signal to our group, and not hold our output open for its readers.
	setsid();
	prctl(PR_SET_NAME, "probe-keeper");
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		close(fd);
	while (read(leash, &byte, 1) < 0 && errno == EINTR)
		;
	// If we were killed, perf has it open until it has finished its file.
	for (int i = 0; (problem = append_line(probe->list, probe->removal)) == EBUSY && i < TRIES;
	     i++)
		usleep(PAUSE_US);
	_exit(problem && problem != ENOENT);
}

/** Gives 0 or an errno. */
static int start_keeper(struct wr_probe *probe)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return errno;

	const pid_t pid = fork();
	const int problem = pid < 0 ? errno : 0;

	if (!pid) {
		close(ends[1]);
		keep(probe, ends[0]);
	}
	close(ends[0]);
	if (problem) {
		close(ends[1]);
		return problem;
	}
	probe->keeper = pid;
	probe->leash = ends[1];
	return 0;
}

/** Kernels before 4.20 know arguments only by their registers. */
static const char *second_argument(const char *arch)
{
	return wr_equal(arch, "x86_64") ? "%si" : wr_equal(arch, "aarch64") ? "%x1" : "$arg2";
}

/** Every open passes this function with the kernel's copy of the path, first in a struct filename.
 */
static int define(const struct wr_probe *probe, const struct wr_host *host, const char *function)
{
	WR_AUTO_FREE char *line = wr_format("p:" GROUP "/path_%d %s pathname=+0(+0(%s)):string\n",
					    (int)getpid(), function, second_argument(host->arch));

	return append_line(probe->list, line);
}

struct wr_error *wr_probe_add(struct wr_probe *probe, const struct wr_host *host)
{
	const int self = (int)getpid();

	probe->list = wr_format("%s/kprobe_events", host->tracefs);
	probe->removal = wr_format("-:" GROUP "/path_%d\n", self);

	int problem = access(probe->list, W_OK) < 0 ? errno : start_keeper(probe);

	if (!problem) {
		remove_leftovers(host->system, probe->list);
		problem = define(probe, host, "do_filp_open");
		// Linux 7.0 has renamed it.
		if (problem && !define(probe, host, "do_file_open"))
			problem = 0;
	}
	if (!problem) {
		probe->event = wr_format(GROUP ":path_%d", self);
		return NULL;
	}
	return wr_error_create("files that are opened during the recording will have %s: this "
			       "kernel needs a probe for that, and %s says: %s; %s",
			       wr_offers_paths(&host->offer) ? "their long paths cut" : "no paths",
			       probe->list, strerror(problem),
			       problem == EACCES ? "use sudo" : "--no-probe goes without");
}

struct wr_error *wr_probe_remove(struct wr_probe *probe)
{
	struct wr_error *error = NULL;
	int status = 0;

	if (probe->keeper) {
		close(probe->leash);
		waitpid(probe->keeper, &status, 0);
	}
	// Its keeper may have been killed.
	if (probe->event && status && append_line(probe->list, probe->removal))
		error = wr_error_create(
			"the probe %s could not be removed; run: sudo perf probe -d %s",
			probe->event, probe->event);
	free(probe->event);
	free(probe->list);
	free(probe->removal);
	*probe = (struct wr_probe){ 0 };
	return error;
}
