/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/host/permissions.h"

#include <unistd.h>

static bool reads_tracefs(const struct wr_host *host)
{
	return host->offer.tracefs || (host->tracefs && host->backend_has_privileges);
}

enum wr_reach wr_permitted_reach(const struct wr_host *host)
{
	const long level = host->privileged ? -1 : host->paranoid;

	if (level > 1)
		return level > 2 ? WR_REACH_NOTHING : WR_REACH_SWITCH_RECORDS;
	if (!reads_tracefs(host))
		return WR_REACH_SWITCH_COUNTER;
	return level < 0 ? WR_REACH_TRACEPOINTS : WR_REACH_OWN_SYSCALLS;
}

bool wr_permits_all_cpus(const struct wr_host *host)
{
	return host->privileged || host->paranoid <= 0;
}

/** Add to the two lists. `cause` and `command` are freed. */
static void add_obstacle(char **causes, char **commands, char *cause, char *command)
{
	wr_append(causes, "%s%s", *causes ? " and " : "", cause);
	wr_append(commands, "%s%s", *commands ? " && " : "", command);
	free(cause);
	free(command);
}

char *wr_describe_obstacles(const struct wr_host *host, const char *consequence)
{
	const char *tracefs = host->tracefs ? host->tracefs : "/sys/kernel/tracing";
	WR_AUTO_FREE char *causes = NULL;
	WR_AUTO_FREE char *commands = NULL;

	if (!host->privileged && host->paranoid >= 0)
		add_obstacle(&causes, &commands,
			     wr_format("kernel.perf_event_paranoid is %ld", host->paranoid),
			     wr_strdup("sudo sysctl kernel.perf_event_paranoid=-1"));
	if (!host->tracefs)
		add_obstacle(&causes, &commands, wr_strdup("tracefs is not mounted"),
			     wr_format("sudo mount -t tracefs tracefs %s", tracefs));
	if (!reads_tracefs(host) && (host->tracefs || !host->privileged)) {
		if (host->tracefs)
			wr_append(&causes, "%s%s cannot be read", causes ? " and " : "", tracefs);
		wr_append(&commands, "%ssudo mount -o remount,mode=750,gid=%ju %s",
			  commands ? " && " : "", (uintmax_t)getgid(), tracefs);
	}
	if (!causes)
		return wr_format(
			"the kernel refused perf, as it does in a container or in "
			"lockdown, so %s; record on the host, or start the container with: "
			"--cap-add PERFMON --cap-add IPC_LOCK -v /sys/kernel/tracing:"
			"/sys/kernel/tracing",
			consequence);
	return wr_format("%s, so %s; %srun: %s", causes, consequence,
			 host->privileged || !host->tracefs ? "" : "use sudo, or ", commands);
}

char *wr_describe_refusal(const struct wr_host *host, const char *consequence)
{
	// Debian and Ubuntu add levels above 2, which yield to CAP_SYS_ADMIN alone.
	if (host->paranoid <= 2 || !host->privileged || host->is_admin)
		return wr_describe_obstacles(host, consequence);
	return wr_format(
		"kernel.perf_event_paranoid is %ld, at which CAP_PERFMON is not enough, so "
		"%s; record with CAP_SYS_ADMIN, which sudo gives outside a container, or "
		"run on the host: sudo sysctl kernel.perf_event_paranoid=2",
		host->paranoid, consequence);
}
