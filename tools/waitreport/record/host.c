/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/host.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "linux/task_state.h"
#include "record/perf.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

static long sysctl_number(const char *name, long otherwise)
{
	WR_AUTO_FREE char *text = system_text("/proc/sys/kernel/%s", name);

	return text ? strtol(text, NULL, 10) : otherwise;
}

static char *install_command(void)
{
	static const struct {
		const char *family, *command;
	} families[] = {
		{ "ubuntu", "apt install linux-tools-$(uname -r)" },
		{ "fedora", "dnf install perf" },
		{ "suse", "zypper install perf" },
		{ "arch", "pacman -S perf" },
		{ "alpine", "apk add perf" },
	};
	WR_AUTO_FREE char *release = system_text("/etc/os-release");
	const char *names[] = { value_after(release, "ID="), value_after(release, "ID_LIKE=") };

	for (size_t i = 0; i < WR_COUNT(names); i++)
		for (size_t j = 0; names[i] && j < WR_COUNT(families); j++)
			if (memmem(names[i], strcspn(names[i], "\n"), families[j].family,
				   strlen(families[j].family)))
				return wr_format("sudo %s", families[j].command);
	return wr_strdup("sudo apt install linux-perf");
}

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *find_program(const char *name)
{
	const char *folders = getenv("PATH");
	WR_AUTO_FREE char *list = wr_strdup(folders ? folders : "/usr/bin:/bin");

	if (strchr(name, '/'))
		return is_program(name) ? wr_strdup(name) : NULL;
	for (char *rest = list; rest;) {
		const char *folder = strsep(&rest, ":");
		char *path = wr_format("%s/%s", *folder ? folder : ".", name);

		if (is_program(path))
			return path;
		free(path);
	}
	return NULL;
}

static struct wr_error *inspect_perf(struct host *host)
{
	const char *named = getenv("PERF");
	WR_AUTO_FREE char *install = install_command();

	named = named && *named ? named : NULL;
	host->perf = find_program(named ? named : "perf");
	if (!host->perf && named)
		return wr_error_create(
			"$PERF is %s, which is no program; correct it, or: unset PERF", named);
	if (!host->perf)
		return wr_error_create("perf is not installed; install it with: %s", install);
	host->perf_usage = perf_usage(host->perf);
	// Some distributions have a script in its place that looks for this kernel's own perf.
	if (!host_perf_has(host, "--event"))
		return wr_error_create("%s does not work here (%.*s); install perf with: %s",
				       host->perf, (int)strcspn(host->perf_usage, "\n"),
				       host->perf_usage, install);
	host->offer.old_perf = !host_perf_has(host, "--switch-events");
	host->perf_has_capabilities = getxattr(host->perf, "security.capability", NULL, 0) > 0;
	return NULL;
}

bool host_perf_has(const struct host *host, const char *option)
{
	for (const char *at = host->perf_usage; (at = strstr(at, option)); at++)
		if (strchr(" [\n", at[strlen(option)]))
			return true;
	return false;
}

/** Capabilities in a user namespace count for nothing with perf. */
static uint64_t capabilities(void)
{
	WR_AUTO_FREE char *status = system_text("/proc/self/status");
	WR_AUTO_FREE char *map = system_text("/proc/self/uid_map");
	const char *effective = value_after(status, "CapEff:");

	return effective && (!map || strstr(map, "4294967295")) ? strtoull(effective, NULL, 16) : 0;
}

static void inspect_privileges(struct host *host)
{
	const uint64_t held = host->perf_has_capabilities ? UINT64_MAX : capabilities();
	struct rlimit locked = { 0 };

	host->paranoid = sysctl_number("perf_event_paranoid", 2);
	// Debian's levels above 2 yield to CAP_SYS_ADMIN alone; perf will tell.
	host->privileged = held >> CAP_PERFMON & 1 || held >> CAP_SYS_ADMIN & 1;
	host->locks_memory = held >> CAP_IPC_LOCK & 1 || host->paranoid < 0;
	host->sets_priority = held >> CAP_SYS_NICE & 1;
	getrlimit(RLIMIT_MEMLOCK, &locked);
	host->lockable = wr_min(locked.rlim_cur, INT64_MAX) +
			 (uint64_t)sysctl_number("perf_event_mlock_kb", 516) * 1024 * host->cpus;
}

/** Its mount point may be closed to us, so the list of mounts is asked. */
static void find_tracefs(struct host *host)
{
	WR_AUTO_FREE char *mounts = system_text("/proc/self/mounts");

	for (char *rest = mounts; rest && !host->offer.tracefs;) {
		char *line = strsep(&rest, "\n");

		strsep(&line, " ");

		const char *place = strsep(&line, " "), *type = strsep(&line, " ");
		const bool in_debugfs = type && wr_equal(type, "debugfs");

		if (!in_debugfs && !(type && wr_equal(type, "tracefs")))
			continue;

		char *path = system_path("%s%s", place, in_debugfs ? "/tracing" : "");
		const bool readable =
			offers_event(&(struct offer){ .tracefs = path }, "sched:sched_switch");

		if (!readable && (in_debugfs || host->tracefs)) {
			free(path);
			continue;
		}
		free(host->tracefs);
		host->tracefs = path;
		host->offer.tracefs = readable ? path : NULL;
	}
}

/** Some symbols at the top are at 0 anyway, but not this many. */
static bool hides_addresses(void)
{
	WR_AUTO_FREE char *path = system_path("/proc/kallsyms");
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

struct wr_error *host_inspect(struct host *host)
{
	WR_AUTO_FREE char *release = system_text("/proc/sys/kernel/osrelease");
	WR_AUTO_FREE char *meminfo = system_text("/proc/meminfo");
	const char *available = value_after(meminfo, "MemAvailable:");
	struct wr_error *error = inspect_perf(host);
	struct utsname names = { 0 };

	if (error)
		return error;
	if (!release)
		return wr_error_create("/proc is not mounted; run: sudo mount -t proc proc /proc");
	uname(&names);
	host->arch = wr_strdup(names.machine);
	host->cpus = (uint32_t)wr_max((uint64_t)sysconf(_SC_NPROCESSORS_ONLN), 1);
	host->memory = available ? strtoull(available, NULL, 10) * 1024 : 1024 * WR_MIB;
	host->offer.kernel = wr_kernel_version(release);
	// Before there was a switch for them, they were always on.
	host->offer.schedstats = sysctl_number("sched_schedstats", 1);
	host->kptr_restrict = sysctl_number("kptr_restrict", 0);
	host->hides_kernel_addresses = hides_addresses();
	inspect_privileges(host);
	find_tracefs(host);
	return NULL;
}

void host_free(struct host *host)
{
	free(host->arch);
	free(host->tracefs);
	free(host->perf);
	free(host->perf_usage);
}
