/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading /proc and /sys. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "record/host.h"

/** The table of a few million sockets. */
#define LARGEST_FILE (512 * WR_MIB)

static const char *root(void)
{
	const char *folder = secure_getenv("WAITREPORT_ROOT");

	return folder ? folder : "";
}

bool system_is_real(void)
{
	return !*root();
}

/** The path for the format and arguments of the function that it stands in. */
#define PATH_OF(format)                                                                            \
	__extension__({                                                                            \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		WR_AUTO_FREE char *inside = wr_vformat(format, args);                              \
		va_end(args);                                                                      \
		wr_format("%s%s", root(), inside);                                                 \
	})

char *system_path(const char *format, ...)
{
	return PATH_OF(format);
}

char *system_text(const char *format, ...)
{
	WR_AUTO_FREE char *path = PATH_OF(format);

	return wr_read_file(path, LARGEST_FILE, NULL);
}

char *system_link(const char *format, ...)
{
	WR_AUTO_FREE char *path = PATH_OF(format);
	char target[PATH_MAX + sizeof(" (deleted)")];
	const ssize_t size = readlink(path, target, sizeof(target));

	return size < 0 ? NULL : wr_strndup(target, (size_t)size);
}

static int in_order(const void *a, const void *b)
{
	return wr_compare((uint64_t) * (const int32_t *)a, (uint64_t) * (const int32_t *)b);
}

bool system_ids(id_list *ids, const char *format, ...)
{
	WR_AUTO_FREE char *path = PATH_OF(format);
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

const char *value_after(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (wr_starts_with(line, key))
			return line + strlen(key) + strspn(line + strlen(key), " \t");
	}
	return NULL;
}

/** A time namespace moves our clock, but not that of the kernel's events. */
static int64_t namespace_offset(void)
{
	WR_AUTO_FREE char *text = system_text("/proc/self/timens_offsets");
	const char *value = value_after(text, "monotonic");
	char *rest;

	if (!value)
		return 0;

	const int64_t seconds = strtoll(value, &rest, 10);

	return seconds * (int64_t)WR_SECOND + strtoll(rest, NULL, 10);
}

uint64_t recording_clock(void)
{
	static int64_t offset;
	static bool known;
	struct timespec time;

	if (!known)
		offset = namespace_offset();
	known = true;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * WR_SECOND + (uint64_t)time.tv_nsec - (uint64_t)offset;
}
