/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/kernel/prologue.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "record/host/processes.h"

/** It is near the top, and the whole file takes the kernel a tenth of a second to write. */
static uint64_t kernel_text_address(const struct wr_system *system)
{
	WR_AUTO_FREE char *path = wr_system_path(system, "/proc/kallsyms");
	FILE *file = fopen(path, "re");
	uint64_t address = 0;
	char line[512];

	while (file && fgets(line, sizeof(line), file)) {
		if (wr_ends_with(line, " _stext\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	if (file)
		fclose(file);
	return address;
}

static void tell_kernel_mapping(struct wr_prologue_reader reader, struct wr_mapping mapping)
{
	struct wr_event event = wr_prologue_event(WR_EVENT_MMAP, -1, 0);

	event.mode = WR_MODE_KERNEL;
	event.mmap = mapping;
	event.mmap.executable = true;
	reader.take(reader.arg, &event);
}

/** A line of /proc/modules is "NAME SIZE USERS NEEDS STATE ADDRESS". */
static void tell_module(struct wr_prologue_reader reader, char *line)
{
	const char *name = strsep(&line, " "), *address = line ? strstr(line, " 0x") : NULL;
	const uint64_t start = address ? strtoull(address, NULL, 16) : 0;
	WR_AUTO_FREE char *path = wr_format("[%s]", name);

	if (start)
		tell_kernel_mapping(reader, (struct wr_mapping){ start, strtoull(line, NULL, 10),
								 .path = path });
}

void wr_prologue_of_kernel(const struct wr_system *system, struct wr_prologue_reader reader)
{
	const uint64_t text = kernel_text_address(system);
	WR_AUTO_FREE char *modules = wr_system_text(system, "/proc/modules");

	// Its end is not known. The modules that follow take their places out of it.
	tell_kernel_mapping(reader, (struct wr_mapping){ text, UINT64_MAX - text, text,
							 "[kernel.kallsyms]_stext" });
	for (char *rest = modules; rest;)
		tell_module(reader, strsep(&rest, "\n"));
}

static void tell_thread(const struct wr_system *system, int32_t pid, int32_t tid,
			struct wr_prologue_reader reader)
{
	WR_AUTO_FREE char *name =
		wr_system_text(system, "/proc/%" PRId32 "/task/%" PRId32 "/comm", pid, tid);
	const int32_t parent = tid == pid ? wr_proc_stat_of(system, pid, pid).parent : pid;
	struct wr_event event = wr_prologue_event(WR_EVENT_FORK, pid, tid);

	if (!name || !*name)
		return;
	event.task = (struct wr_parentage){ parent, parent, .synthesized = true };
	reader.take(reader.arg, &event);
	name[strlen(name) - 1] = '\0';
	event.kind = WR_EVENT_COMM;
	event.comm = (struct wr_renaming){ name };
	reader.take(reader.arg, &event);
}

/** "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". False if the line is not that. */
static bool parse_mapping(char *line, struct wr_mapping *ret)
{
	char *at;

	*ret = (struct wr_mapping){ strtoull(line, &at, 16) };
	if (*at != '-')
		return false;
	ret->size = strtoull(at + 1, &at, 16) - ret->start;
	if (strnlen(at, 6) < 6)
		return false;
	ret->executable = at[3] == 'x';
	ret->shared = at[4] == 's';
	ret->offset = strtoull(at + 5, &at, 16);

	const uint32_t major = (uint32_t)strtoul(at, &at, 16);

	if (*at != ':')
		return false;
	ret->device = wr_pair(major, (uint32_t)strtoul(at + 1, &at, 16));
	ret->inode = strtoull(at, &at, 10);
	at += strspn(at, " ");
	ret->path = *at ? at : "//anon";
	return true;
}

/** False if it shows none, as a main thread does once it has exited while others live. */
static bool tell_mappings(const struct wr_system *system, int32_t pid, int32_t tid, bool has_data,
			  struct wr_prologue_reader reader)
{
	WR_AUTO_FREE char *maps =
		wr_system_text(system, "/proc/%" PRId32 "/task/%" PRId32 "/maps", pid, tid);
	struct wr_event event = wr_prologue_event(WR_EVENT_MMAP, pid, tid);

	if (!maps || !*maps)
		return false;
	for (char *rest = maps; rest;)
		if (parse_mapping(strsep(&rest, "\n"), &event.mmap) &&
		    (has_data || event.mmap.executable))
			reader.take(reader.arg, &event);
	return true;
}

static void tell_arguments(const struct wr_system *system, int32_t pid, int32_t tid,
			   struct wr_prologue_reader reader)
{
	struct wr_event event = wr_prologue_event(WR_EVENT_ARGUMENTS, pid, pid);
	WR_AUTO_FREE char *words = wr_process_arguments(system, pid, tid, &event.arguments.size);

	event.arguments.bytes = words;
	if (words)
		reader.take(reader.arg, &event);
}

void wr_prologue_of_process(const struct wr_system *system, int32_t pid, bool has_data,
			    struct wr_prologue_reader reader)
{
	wr_id_list tids = { 0 };

	if (!wr_process_is_alive(system, pid))
		return;
	wr_system_ids(system, &tids, "/proc/%" PRId32 "/task", pid);
	tell_thread(system, pid, pid, reader);
	wr_vec_each(tid, &tids)
		if (*tid != pid)
			tell_thread(system, pid, *tid, reader);
	wr_vec_each(tid, &tids) {
		if (tell_mappings(system, pid, *tid, has_data, reader)) {
			tell_arguments(system, pid, *tid, reader);
			break;
		}
	}
	wr_vec_free(&tids);
}
