/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/host/host.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/thread.h"
#include "linux/task_state.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

static long sysctl_number(const struct wr_host *host, const char *name, long otherwise)
{
	WR_AUTO_FREE char *text = wr_system_text(host->system, "/proc/sys/kernel/%s", name);

	return text ? strtol(text, NULL, 10) : otherwise;
}

/** The bits of our capabilities. Those in a user namespace count for nothing with perf events. */
static uint64_t capabilities(const struct wr_host *host)
{
	WR_AUTO_FREE char *status = wr_system_text(host->system, "/proc/self/status");
	WR_AUTO_FREE char *map = wr_system_text(host->system, "/proc/self/uid_map");
	const char *effective = wr_value_after(status, "CapEff:");

	return effective && (!map || strstr(map, "4294967295")) ? strtoull(effective, NULL, 16) : 0;
}

static void inspect_privileges(struct wr_host *host)
{
	const uint64_t own = capabilities(host);
	const uint64_t held = host->backend_has_privileges ? UINT64_MAX : own;
	struct rlimit locked = { 0 };

	host->paranoid = sysctl_number(host, "perf_event_paranoid", 2);
	// Debian's levels above 2 yield to CAP_SYS_ADMIN alone. The back end's refusal will tell.
	host->privileged = held >> CAP_PERFMON & 1 || held >> CAP_SYS_ADMIN & 1;
	host->is_admin = own >> CAP_SYS_ADMIN & 1;
	host->locks_memory = held >> CAP_IPC_LOCK & 1 || host->paranoid < 0;
	host->sets_priority = held >> CAP_SYS_NICE & 1;
	getrlimit(RLIMIT_MEMLOCK, &locked);
	host->lockable =
		wr_min(locked.rlim_cur, INT64_MAX) +
		(uint64_t)sysctl_number(host, "perf_event_mlock_kb", 516) * 1024 * host->cpus;
}

/** Ask the list of mounts, as the mount point may be closed to us. A readable one is preferred. */
static void find_tracefs(struct wr_host *host)
{
	WR_AUTO_FREE char *mounts = wr_system_text(host->system, "/proc/self/mounts");

	for (char *rest = mounts; rest && !host->offer.tracefs;) {
		char *line = strsep(&rest, "\n");

		strsep(&line, " ");

		const char *place = strsep(&line, " "), *type = strsep(&line, " ");
		const bool in_debugfs = type && wr_equal(type, "debugfs");

		if (!in_debugfs && !(type && wr_equal(type, "tracefs")))
			continue;

		char *path =
			wr_system_path(host->system, "%s%s", place, in_debugfs ? "/tracing" : "");
		const bool readable = wr_offers_event(&(struct wr_offer){ .tracefs = path },
						      "sched:sched_switch");

		if (!readable && (in_debugfs || host->tracefs)) {
			free(path);
			continue;
		}
		free(host->tracefs);
		host->tracefs = path;
		host->offer.tracefs = readable ? path : NULL;
	}
}

static bool has_kprobes(const struct wr_host *host)
{
	WR_AUTO_FREE char *list =
		wr_format("%s/kprobe_events", host->offer.tracefs ? host->offer.tracefs : "");

	return host->offer.tracefs && access(list, W_OK) == 0;
}

/** The thread gets a mount namespace of its own, which ends with it. The descriptor stays usable.
 */
static void *mount_privately(void *fd)
{
	static const char place[] = "/sys/kernel/tracing";

	if (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
	    mount("tracefs", place, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0)
		*(int *)fd = open(place, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return NULL;
}

void wr_host_mount_tracefs(struct wr_host *host)
{
	pthread_t thread;
	int fd = -1;

	if (host->offer.tracefs || !host->is_admin ||
	    !wr_thread_start(&thread, mount_privately, &fd))
		return;
	pthread_join(thread, NULL);
	if (fd < 0)
		return;
	host->own_tracefs = fd;
	free(host->tracefs);
	host->tracefs = NULL;
	host->offer.tracefs = host->tracefs = wr_format("/proc/self/fd/%d", fd);
	host->has_kprobes = has_kprobes(host);
}

/** Some symbols at the top of kallsyms are at 0 anyway, but never a whole page of them. */
static bool hides_addresses(const struct wr_host *host)
{
	WR_AUTO_FREE char *path = wr_system_path(host->system, "/proc/kallsyms");
	char text[4096] = "";
	const int fd = wr_open_regular(path);

	if (fd < 0)
		return false;

	const ssize_t size = read(fd, text, sizeof(text) - 1);

	close(fd);
	for (const char *line = text; line; line = strchr(line + 1, '\n'))
		if (strtoull(line, NULL, 16))
			return false;
	return size > 0;
}

struct wr_error *wr_host_inspect(struct wr_host *host, const struct wr_system *system,
				 bool backend_has_privileges)
{
	WR_AUTO_FREE char *release = wr_system_text(system, "/proc/sys/kernel/osrelease");
	WR_AUTO_FREE char *meminfo = wr_system_text(system, "/proc/meminfo");
	const char *available = wr_value_after(meminfo, "MemAvailable:");
	struct utsname names = { 0 };

	host->system = system;
	host->backend_has_privileges = backend_has_privileges;
	if (!release)
		return wr_error_create("/proc is not mounted; run: sudo mount -t proc proc /proc");
	uname(&names);
	host->arch = wr_strdup(names.machine);
	host->cpus = (uint32_t)wr_max((uint64_t)sysconf(_SC_NPROCESSORS_ONLN), 1);
	host->memory = available ? strtoull(available, NULL, 10) * 1024 : 1024 * WR_MIB;
	host->offer.kernel = wr_kernel_version(release);
	// A kernel without this sysctl always keeps the statistics.
	host->offer.schedstats = sysctl_number(host, "sched_schedstats", 1);
	host->kptr_restrict = sysctl_number(host, "kptr_restrict", 0);
	host->hides_kernel_addresses = hides_addresses(host);
	inspect_privileges(host);
	find_tracefs(host);
	host->has_kprobes = has_kprobes(host);
	return NULL;
}

void wr_host_free(struct wr_host *host)
{
	free(host->arch);
	free(host->tracefs);
	if (host->own_tracefs)
		close(host->own_tracefs);
	*host = (struct wr_host){ 0 };
}
