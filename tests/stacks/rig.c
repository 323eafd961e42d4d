/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rig.h"

#include <sys/stat.h>
#include <sys/utsname.h>

struct wr_machine machine;
struct wr_stacks_options options;
struct wr_stacks *stacks;
static struct wr_diag diag;

__attribute__((destructor)) static void stop(void)
{
	wr_stacks_destroy(stacks);
	wr_diag_free(&diag);
	stacks = NULL;
}

void start(void)
{
	stop();
	wr_stacks_create(&machine, &options, &diag, &stacks);
}

void recorded_here(void)
{
	static struct utsname here;

	ck_assert_int_eq(uname(&here), 0);
	machine.hostname = here.nodename;
	machine.release = here.release;
}

struct wr_build_id build_id(uint8_t byte)
{
	struct wr_build_id id = { .size = byte ? sizeof(id.bytes) : 0 };

	memset(id.bytes, byte, id.size);
	return id;
}

void list_build_id(const char *path, struct wr_build_id id)
{
	wr_vec_push(&machine.build_ids, (struct wr_file_build_id){ text("%s", path), id });
}

void map(int32_t pid, struct wr_mapping mapping)
{
	wr_stacks_apply(stacks, &(struct wr_event){ WR_EVENT_MMAP, WR_MODE_USER, .pid = pid,
						    .tid = pid, .mmap = mapping });
}

void map_code(int32_t pid, uint64_t start, const char *path)
{
	map(pid, (struct wr_mapping){ start, WR_MIB, 0, path, .executable = true });
}

void map_kernel(uint64_t start, uint64_t size, uint64_t offset, const char *path)
{
	const struct wr_mapping mapping = { start, size, offset, path, .executable = true };

	wr_stacks_apply(stacks, &(struct wr_event){ WR_EVENT_MMAP, WR_MODE_KERNEL, .pid = -1,
						    .mmap = mapping });
}

void fork_task(int32_t parent_pid, int32_t pid, int32_t tid)
{
	wr_stacks_apply(stacks, &(struct wr_event){ WR_EVENT_FORK, .pid = pid, .tid = tid,
						    .task = { parent_pid, parent_pid } });
}

void exec_task(int32_t pid)
{
	wr_stacks_apply(stacks, &(struct wr_event){ WR_EVENT_COMM, .pid = pid, .tid = pid,
						    .comm = { "program", true } });
}

void exit_task(int32_t pid, int32_t tid)
{
	wr_stacks_apply(stacks, &(struct wr_event){ WR_EVENT_EXIT, .pid = pid, .tid = tid });
}

const char *functions(uint32_t chain)
{
	const struct wr_frames frames = wr_stacks_frames(stacks, chain);
	char *joined = wr_strdup("");

	for (size_t i = 0; i < frames.count; i++)
		wr_append(&joined, "%s%s", i ? ";" : "", frames.frames[i]->function);
	return keep(joined);
}

static const struct wr_frame *only_frame(int32_t pid, struct wr_words words)
{
	const struct wr_frames frames =
		wr_stacks_frames(stacks, wr_stacks_chain_of_words(stacks, pid, words));

	if (frames.count != 1)
		ck_abort_msg("one address gave %zu frames", frames.count);
	return frames.frames[0];
}

const struct wr_frame *user_frame(int32_t pid, uint64_t address)
{
	return only_frame(pid, WORDS(address));
}

const struct wr_frame *kernel_frame(uint64_t address)
{
	return only_frame(0, WORDS(WR_CONTEXT_KERNEL, address));
}

static const char *explained(const struct wr_pool *messages)
{
	char *joined = wr_strdup("");

	wr_stacks_explain(stacks);
	for (uint32_t i = 1; i <= wr_pool_count(messages); i++)
		wr_append(&joined, "%s\n", wr_pool_text(messages, i));
	return keep(joined);
}

const char *warnings(void)
{
	return explained(&diag.warnings);
}

const char *notes(void)
{
	return explained(&diag.notes);
}

void write_text(const char *path, const char *content)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
		mkdir(text("%.*s", (int)(slash - path), path), 0700);
	write_file(path, content, strlen(content));
}
