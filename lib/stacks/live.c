/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/live.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "stacks/symbols/elf_symbols.h"

struct wr_live_jvm {
	struct wr_jvm jvm;
	/** Its /proc/PID/mem, which stays that process's even if the pid is used again. */
	int memory;
	/** libjvm.so, and how far it lies from its own addresses. */
	const struct wr_image *library;
	uint64_t bias;
	/** The second in which it last forgot what it had read. */
	time_t fresh_in;
};

static bool are_one_file(const char *first, const char *second)
{
	struct stat a, b;

	return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static void hold_file(struct wr_binaries *binaries, struct wr_binary *binary,
		      const struct wr_event *event)
{
	const char *path = binary->wanted.path;
	WR_AUTO_FREE char *under_root = wr_format("/proc/%" PRId32 "/root%s", event->tid, path);

	// One of the system's own files will still be there if it is ever needed.
	if (!binary->tried_file && wr_is_packaged(path) && are_one_file(path, under_root)) {
		binary->is_at_hand = true;
		return;
	}

	struct wr_image *image =
		wr_find_in_process(&binaries->finder, &binary->wanted, event->tid, &event->mmap);

	if (!image)
		return;
	// Its debug file is looked for beside it, when the process may be gone.
	if (are_one_file(path, image->path)) {
		free(image->path);
		image->path = NULL;
		image->path = wr_strdup(path);
	}
	binary->file = (struct wr_found_file){ image };
	binary->wanted.build_id = image->build_id;
	binary->tried_file = binary->is_at_hand = true;
}

/** The last number on the line "NSpid:". */
static int32_t innermost_pid(const struct wr_event *event)
{
	WR_AUTO_FREE char *path = wr_format("/proc/%" PRId32 "/status", event->pid);
	WR_AUTO_FREE char *status = wr_read_file(path, WR_MIB, NULL);
	char *at = status ? strstr(status, "\nNSpid:") : NULL;
	long pid = event->pid;

	for (at = at ? at + strlen("\nNSpid:") : NULL; at && *at == '\t';)
		pid = strtol(at, &at, 10);
	return (int32_t)pid;
}

/** A descriptor that keeps something under the thread's root within reach; or 0. */
static int hold(int32_t tid, const char *path)
{
	WR_AUTO_FREE char *under_root = wr_format("/proc/%" PRId32 "/root%s", tid, path);
	const int fd = open(under_root, O_PATH | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? 0 : fd;
}

static void hold_jit_files(struct wr_jit *jit, const struct wr_event *event)
{
	WR_AUTO_FREE char *tmp = wr_format("/proc/%" PRId32 "/root/tmp", event->tid);

	if (jit->dump && !jit->dump_fd)
		jit->dump_fd = hold(event->tid, jit->dump);
	if (jit->live_pid)
		return;
	jit->live_pid = event->pid;
	jit->inner_pid = innermost_pid(event);
	if (!jit->tmp_fd && (jit->inner_pid != event->pid || !are_one_file("/tmp", tmp)))
		jit->tmp_fd = hold(event->tid, "/tmp");
}

void wr_live_take_mapping(struct wr_binaries *binaries, struct wr_binary *binary,
			  struct wr_binary *jit, const struct wr_event *event)
{
	if (jit)
		hold_jit_files(&jit->jit, event);
	else if (binary->kind == WR_BINARY_FILE && !binary->is_at_hand && !binary->file.image)
		hold_file(binaries, binary, event);
}

static bool read_memory(void *arg, uint64_t address, void *bytes, size_t size)
{
	const struct wr_live_jvm *live = arg;

	return address <= INT64_MAX &&
	       pread(live->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static uint64_t locate(void *arg, const char *symbol)
{
	const struct wr_live_jvm *live = arg;
	const uint64_t address = wr_elf_export_address(live->library, symbol);

	return address ? address + live->bias : 0;
}

static const struct wr_region *code_of_libjvm(const struct wr_maps *maps)
{
	const struct wr_region *region = wr_maps_floor(maps, UINT64_MAX);

	while (region && !(region->executable &&
			   wr_starts_with(wr_basename(region->binary->wanted.path), "libjvm.so")))
		region = wr_maps_before(maps, region);
	return region;
}

/** Gives NULL, or why it cannot be read, for the caller to free. */
static char *attach(struct wr_binaries *binaries, struct wr_jit *jit, const struct wr_region *code)
{
	WR_AUTO_FREE char *path = wr_format("/proc/%" PRId32 "/mem", jit->live_pid);
	struct wr_live_jvm *live = jit->jvm = wr_new(struct wr_live_jvm);

	*live = (struct wr_live_jvm){ { { { read_memory, locate, live } },
					&binaries->method_names },
				      -1,
				      wr_binary_image(binaries, code->binary) };
	if (!live->library ||
	    !wr_image_load_bias(live->library, code->start, code->end, code->offset, &live->bias))
		return wr_strdup("its libjvm.so cannot be read");
	if (live->library->machine != EM_X86_64 || live->library->is_32bit)
		return wr_strdup("only a JVM for x86-64 can be read");
	if ((live->memory = open(path, O_RDONLY | O_CLOEXEC)) < 0)
		return wr_format("its memory cannot be read (%s)", strerror(errno));

	const char *missing = wr_jvm_tables_read(&live->jvm.tables);

	return missing ? wr_format("its tables are not understood, as they have no %s", missing)
		       : NULL;
}

struct wr_jvm *wr_live_jvm(struct wr_binaries *binaries, struct wr_binary *binary,
			   const struct wr_maps *maps)
{
	struct wr_jit *jit = &binary->jit;
	const struct wr_region *code =
		jit->live_pid && !jit->tried_jvm ? code_of_libjvm(maps) : NULL;
	WR_AUTO_FREE char *problem = code ? attach(binaries, jit, code) : NULL;
	struct timespec now;

	if (problem) {
		wr_warn(&binaries->live_problems,
			"the Java methods of process %" PRId32
			" have no names, because %s; run it with -XX:+PreserveFramePointer, and have it write a perf map with: jcmd PID Compiler.perfmap",
			jit->live_pid, problem);
		wr_live_drop_jvm(binary);
	}
	jit->tried_jvm = true;
	if (!jit->jvm)
		return NULL;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_sec != jit->jvm->fresh_in)
		wr_jvm_forget(&jit->jvm->jvm);
	jit->jvm->fresh_in = now.tv_sec;
	return &jit->jvm->jvm;
}

void wr_live_drop_jvm(struct wr_binary *binary)
{
	struct wr_live_jvm *live = binary->jit.jvm;

	binary->jit.jvm = NULL;
	binary->jit.tried_jvm = false;
	if (!live)
		return;
	wr_jvm_forget(&live->jvm);
	if (live->memory >= 0)
		close(live->memory);
	free(live);
}
