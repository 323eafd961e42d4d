/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A back end is the part of the recorder that gets events from the kernel into a file. The rest
 * (the command, the snapshot, when to stop, where the files go) is the same for every back end.
 *
 * The recorder calls start() and enable(). If the kernel refuses, it calls step_down() and tries
 * again. Once the events are on, it calls begin(), and ends with disable(), finish() and seal(), or
 * else with abandon().
 * A back end embeds `struct wr_backend` at the start of its own state.
 */
#pragma once

#include <sys/types.h>

#include "model/snapshot.h"
#include "record/caller.h"
#include "record/setup.h"

/** One attempt to record. What it points to lasts until the back end has stopped. */
struct wr_backend_job {
	const struct wr_setup *setup;
	/** The file to write. */
	const char *path;
	/** The command, held before its exec, which is recorded as any process is; or 0. */
	pid_t command_pid;
	/** The events' times must be those of wr_system_now(). */
	bool on_our_clock;
	const struct wr_interrupter *interrupter;
};

struct wr_backend {
	const struct wr_backend_ops *ops;
	/** It has privileges that this process lacks, and may be able to read what we cannot. */
	bool has_own_privileges;
	/** It can ask for switch records, and can choose the clock, if the kernel can. */
	bool has_switch_records, chooses_clock;
	/** A process of its own, whose descriptors are left out of the snapshot; or 0. */
	pid_t helper;
	/** What the summary calls it; and the most that it needs of a buffer for stack dumps. */
	const char *name;
	uint64_t largest_buffer;
	/** If not 0, a descriptor that becomes readable when it stops by itself. */
	int alarm;
};

struct wr_backend_ops {
	/** Begin an attempt. An error is final. */
	struct wr_error *(*start)(struct wr_backend *backend, const struct wr_backend_job *job);
	/**
	 * Wait until the events are on. False if the attempt was refused. If an interruption comes
	 * first, its signal is put in *cancelled_by.
	 */
	bool (*enable)(struct wr_backend *backend, int *cancelled_by);
	/** After a refusal: change the setup to ask for less, or say why that would not help. */
	struct wr_error *(*step_down)(struct wr_backend *backend, struct wr_setup *setup);
	/** The snapshot has been taken. It may be changed. NULL if that is of no interest. */
	struct wr_error *(*begin)(struct wr_backend *backend, struct wr_snapshot *snapshot);
	/** Set `bytes` and `lost`. */
	void (*measure)(struct wr_backend *backend, struct wr_recorder_progress *progress);
	/** False once it has stopped by itself, which makes the interrupter or `alarm` readable. */
	bool (*is_running)(struct wr_backend *backend);
	/** Turn the events off. True only if it is sure that they were all on until this call. */
	bool (*disable)(struct wr_backend *backend);
	/** Complete the file. After an error, what it holds may still be readable. */
	struct wr_error *(*finish)(struct wr_backend *backend);
	/** The snapshot is complete. It may be changed, to fit what the file holds. NULL likewise.
	 */
	struct wr_error *(*seal)(struct wr_backend *backend, struct wr_snapshot *snapshot);
	/** Stop writing a file that will be thrown away. It does nothing if nothing is running. */
	void (*abandon)(struct wr_backend *backend);
	void (*destroy)(struct wr_backend *backend);
};

/** Add the processes that a job is to follow now: its command, or else those asked for and their
 * descendants. */
void wr_backend_list_subject(const struct wr_backend_job *job, wr_id_list *pids);
