/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/cgroups/hierarchy.h"

#include <inttypes.h>

#include "model/snapshot.h"

enum {
	/** The place in a line of mountinfo of what is mounted. Its folder comes next. */
	MOUNT_ROOT_FIELD = 3,
};

/** Whether a list with commas between its words has "cpu" itself, and not just "cpuset". */
static bool lists_cpu(char *list)
{
	while (list)
		if (wr_equal(strsep(&list, ","), "cpu"))
			return true;
	return false;
}

/** mountinfo writes a blank or a backslash as a backslash and three octal digits. */
static char *unescaped(const char *path)
{
	char *copy = wr_strdup(path), *to = copy;

	while (*path) {
		if (*path == '\\' && strspn(path + 1, "01234567") >= 3) {
			*to++ = (char)((path[1] - '0') << 6 | (path[2] - '0') << 3 |
				       (path[3] - '0'));
			path += 4;
		} else {
			*to++ = *path++;
		}
	}
	*to = '\0';
	return copy;
}

static void forget_mounts(struct wr_cgroup_hierarchy *hierarchy)
{
	wr_vec_each(mount, &hierarchy->mounts) {
		free(mount->cgroup);
		free(mount->folder);
	}
	wr_vec_free(&hierarchy->mounts);
}

/** Such as "30 25 0:26 /docker/1f /sys/fs/cgroup/cpu rw shared:9 - cgroup none rw,cpu,cpuacct". */
static void add_mount(struct wr_cgroup_hierarchy *hierarchy, char *line)
{
	char *options = strstr(line, " - ");

	if (!options)
		return;
	*options = '\0';
	options += strlen(" - ");

	const char *type = strsep(&options, " ");

	strsep(&options, " ");
	for (int field = 0; field < MOUNT_ROOT_FIELD; field++)
		strsep(&line, " ");

	const char *cgroup = strsep(&line, " "), *folder = strsep(&line, " ");
	const bool is_v1 = wr_equal(type, "cgroup") && lists_cpu(options);

	// Where both versions are mounted, a controller that version 1 has is not in version 2.
	if (!folder || (!is_v1 && (hierarchy->is_v1 || !wr_equal(type, "cgroup2"))))
		return;
	if (is_v1 && !hierarchy->is_v1)
		forget_mounts(hierarchy);
	hierarchy->is_v1 = is_v1;

	struct wr_cgroup_mount *mount = wr_vec_add(&hierarchy->mounts);

	mount->cgroup = unescaped(cgroup);
	mount->folder = unescaped(folder);
}

void wr_cgroup_hierarchy_init(struct wr_cgroup_hierarchy *hierarchy, const struct wr_system *system)
{
	WR_AUTO_FREE char *text = wr_system_text(system, "/proc/self/mountinfo");

	*hierarchy = (struct wr_cgroup_hierarchy){ system };
	for (char *rest = text; rest;)
		add_mount(hierarchy, strsep(&rest, "\n"));
}

void wr_cgroup_hierarchy_free(struct wr_cgroup_hierarchy *hierarchy)
{
	forget_mounts(hierarchy);
}

char *wr_cgroup_of(const struct wr_cgroup_hierarchy *hierarchy, int32_t pid)
{
	WR_AUTO_FREE char *text =
		wr_system_text(hierarchy->system, "/proc/%" PRId32 "/cgroup", pid);

	// A line is such as "4:cpu,cpuacct:/web"; that of version 2 is "0::/web".
	for (char *rest = text; rest;) {
		char *path = strsep(&rest, "\n");
		const char *number = strsep(&path, ":");
		char *controllers = strsep(&path, ":");

		if (path && *path == '/' &&
		    (hierarchy->is_v1 ? lists_cpu(controllers) : wr_equal(number, "0")))
			return wr_strdup(path);
	}
	return NULL;
}

/** The text of one of a cgroup's files, or NULL. A later mount may hide an earlier one. */
static char *file_of(const struct wr_cgroup_hierarchy *hierarchy, const char *cgroup,
		     const char *name)
{
	for (size_t i = hierarchy->mounts.count; i--;) {
		const struct wr_cgroup_mount *mount = &hierarchy->mounts.data[i];
		const char *below = wr_cgroup_below(mount->cgroup, cgroup);

		if (below)
			return wr_system_text(hierarchy->system, "%s/%s/%s", mount->folder, below,
					      name);
	}
	return NULL;
}

/** A time that the kernel gives in microseconds. Its "max" and "-1" for no limit come to 0. */
static uint64_t microseconds(const char *text)
{
	const long long number = text ? strtoll(text, NULL, 10) : 0;

	return number > 0 ? wr_min((uint64_t)number, INT64_MAX / WR_US) * WR_US : 0;
}

struct wr_cpu_limit wr_cgroup_limit(const struct wr_cgroup_hierarchy *hierarchy, const char *cgroup)
{
	WR_AUTO_FREE char *text =
		file_of(hierarchy, cgroup, hierarchy->is_v1 ? "cpu.cfs_quota_us" : "cpu.max");
	const uint64_t allowance = microseconds(text);

	if (!allowance)
		return (struct wr_cpu_limit){ 0 };

	WR_AUTO_FREE char *v1_period =
		hierarchy->is_v1 ? file_of(hierarchy, cgroup, "cpu.cfs_period_us") : NULL;
	const uint64_t period = microseconds(hierarchy->is_v1 ? v1_period : strchr(text, ' '));

	return (struct wr_cpu_limit){ period ? allowance : 0, period };
}

bool wr_cgroup_counters(const struct wr_cgroup_hierarchy *hierarchy, const char *cgroup,
			struct wr_throttle_counters *ret)
{
	WR_AUTO_FREE char *text = file_of(hierarchy, cgroup, "cpu.stat");
	const char *periods = wr_value_after(text, "nr_throttled ");
	const char *time =
		wr_value_after(text, hierarchy->is_v1 ? "throttled_time " : "throttled_usec ");
	const char *active = wr_value_after(text, "nr_periods ");

	if (!periods || !time || !active)
		return false;
	ret->active_periods = strtoull(active, NULL, 10);
	ret->periods = strtoull(periods, NULL, 10);
	ret->time = hierarchy->is_v1 ? strtoull(time, NULL, 10) : microseconds(time);
	return true;
}
