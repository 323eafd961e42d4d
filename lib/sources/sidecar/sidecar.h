/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The sidecar: what `waitreport record` knows and perf.data has no place for. That is when the
 * events were on, which command was run, and what /proc said of the threads and descriptors that
 * were there already. It is a text file beside the recording; docs/recording.md has its format.
 */
#pragma once

#include <stdio.h>

#include "model/event.h"
#include "sources/perf/header/meta.h"

/** A thread as /proc showed it. Its pointers are into the sidecar's pool. */
struct wr_snapshot_thread {
	int32_t pid, tid;
	/** Just after it was read. Like all times here, in the recording's clock. */
	uint64_t time;
	/** A kind of sleep; or running, if it went on to use the CPU. */
	enum wr_state state;
	bool in_syscall;
	int64_t syscall;
	uint64_t args[WR_SYSCALL_ARGS];
	/** Kernel functions, outermost first. */
	WR_VEC(const char *) kernel;
	/** Where it left user mode, or 0; and its stack from `sp` up. */
	uint64_t sp, pc;
	const uint8_t *stack;
	size_t stack_size;
};

/** In place of a peer: the socket listens; or it was accepted from a Unix socket without a path. */
#define WR_PEER_LISTENING "*"
#define WR_PEER_NAMELESS "-"

struct wr_snapshot_descriptor {
	int32_t fd;
	bool closes_on_exec;
	/** file, pipe, tcp, udp, unix, socket, epoll, or what the kernel calls it, such as eventfd.
	 */
	const char *kind;
	/** A path, a pipe's inode or a socket's own address; and its peer's. Each may be "". */
	const char *name, *peer;
	/** The members of an epoll set. */
	WR_VEC(int32_t) watched;
};

struct wr_snapshot_process {
	int32_t pid;
	/** Just after its descriptors were read. */
	uint64_t time;
	WR_VEC(struct wr_snapshot_descriptor) descriptors;
};

/** All zeroes is an empty one. */
struct wr_sidecar {
	/** The wr_sidecar_key() of its recording. */
	uint64_t key;
	/** All events were on from the one to the other. Each is 0 if it is not known. */
	uint64_t start, stop;
	/** The command that was started, if any. */
	int32_t command_pid;
	WR_VEC(const char *) command;
	WR_VEC(struct wr_snapshot_thread) threads;
	WR_VEC(struct wr_snapshot_process) processes;
	struct wr_pool pool;
};

/** A copy that lives as long as the sidecar. */
static inline const char *wr_sidecar_keep(struct wr_sidecar *sidecar, const void *bytes,
					  size_t size)
{
	return wr_pool_text(&sidecar->pool, wr_intern(&sidecar->pool, bytes, size));
}

static inline const char *wr_sidecar_text(struct wr_sidecar *sidecar, const char *text)
{
	return wr_sidecar_keep(sidecar, text, strlen(text));
}

void wr_sidecar_free(struct wr_sidecar *sidecar);

/** The name of a recording's sidecar, to be freed. */
char *wr_sidecar_path(const char *recording);
/** The same for one that exists, also through a link or a .zst or .gz ending; else NULL. */
char *wr_sidecar_find(const char *recording);
/** Whether a file starts as a sidecar of any version does. */
bool wr_is_sidecar(const char *path);
/** A number that tells one run of perf from any other, wherever its file is copied. */
uint64_t wr_sidecar_key(const struct wr_meta *meta);

/** Fill an empty sidecar from a file's text, which is overwritten. An error names the line. */
struct wr_error *wr_sidecar_parse(struct wr_sidecar *sidecar, char *text, size_t size);
/** The same from a recording's file. False if there is none; with a warning, if it is no use. */
bool wr_sidecar_load(struct wr_sidecar *sidecar, const char *recording, const struct wr_meta *meta);
void wr_sidecar_write(const struct wr_sidecar *sidecar, FILE *out);
