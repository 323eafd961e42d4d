/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/host/system.h"

#include <dirent.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"

/** This holds the table of a few million sockets. */
#define LARGEST_FILE (512 * WR_MIB)

/** The path for the format and arguments of the function that it stands in. */
#define PATH_OF(system, format)                                                                    \
	__extension__({                                                                            \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		WR_AUTO_FREE char *inside = wr_vformat(format, args);                              \
		va_end(args);                                                                      \
		wr_format("%s%s", (system)->root, inside);                                         \
	})

char *wr_system_path(const struct wr_system *system, const char *format, ...)
{
	return PATH_OF(system, format);
}

char *wr_system_text(const struct wr_system *system, const char *format, ...)
{
	WR_AUTO_FREE char *path = PATH_OF(system, format);

	return wr_read_file(path, LARGEST_FILE, NULL);
}

char *wr_system_link(const struct wr_system *system, const char *format, ...)
{
	WR_AUTO_FREE char *path = PATH_OF(system, format);
	char target[PATH_MAX + sizeof(" (deleted)")];
	const ssize_t size = readlink(path, target, sizeof(target));

	return size < 0 ? NULL : wr_strndup(target, (size_t)size);
}

static int in_order(const void *a, const void *b)
{
	return wr_compare((uint64_t) * (const int32_t *)a, (uint64_t) * (const int32_t *)b);
}

bool wr_system_ids(const struct wr_system *system, wr_id_list *ids, const char *format, ...)
{
	WR_AUTO_FREE char *path = PATH_OF(system, format);
	DIR *folder = opendir(path);
	uint64_t id;

	if (!folder)
		return false;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (wr_parse_count(entry->d_name, INT32_MAX, &id))
			wr_vec_push(ids, (int32_t)id);
	closedir(folder);
	wr_vec_sort(ids, in_order);
	return true;
}

const char *wr_value_after(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (wr_starts_with(line, key))
			return line + strlen(key) + strspn(line + strlen(key), " \t");
	}
	return NULL;
}

/** A time namespace moves our clock, but not that of the kernel's events. */
static int64_t namespace_offset(const struct wr_system *system)
{
	WR_AUTO_FREE char *text = wr_system_text(system, "/proc/self/timens_offsets");
	const char *value = wr_value_after(text, "monotonic");
	char *rest;

	if (!value)
		return 0;

	const int64_t seconds = strtoll(value, &rest, 10);

	return seconds * (int64_t)WR_SECOND + strtoll(rest, NULL, 10);
}

void wr_system_init(struct wr_system *system, const char *root)
{
	system->root = root ? root : "";
	system->clock_offset = namespace_offset(system);
}

bool wr_system_is_real(const struct wr_system *system)
{
	return !*system->root;
}

uint64_t wr_system_now(const struct wr_system *system)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * WR_SECOND + (uint64_t)time.tv_nsec -
	       (uint64_t)system->clock_offset;
}

uint64_t wr_cpu_time_used(void)
{
	struct timespec time = { 0 };

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (uint64_t)time.tv_sec * WR_SECOND + (uint64_t)time.tv_nsec;
}
