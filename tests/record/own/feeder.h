/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Hands the records of a built recording to the intake of our own recorder, as the kernel's rings
 * would. The intake writes "perf.data", and asks its questions of the /proc in the folder "root".
 */
#pragma once

#include "record/machine.h"
#include "record/own/intake.h"

enum {
	NR_READ = 0,
	NR_WRITE = 1,
	NR_CLOSE = 3,
	NR_POLL = 7,
	NR_NANOSLEEP = 35,
	NR_CONNECT = 42,
	NR_ACCEPT = 43,
	NR_WAIT4 = 61,
	NR_FSYNC = 74,
	NR_FUTEX = 202,
	NR_EPOLL_WAIT = 232,
};

#define ARGS(...) ((const uint64_t[WR_SYSCALL_ARGS]){ __VA_ARGS__ })

struct feeder {
	/** The test may add to this before the first feed(). The recording starts at 0 ms. */
	struct wr_snapshot snapshot;
	struct wr_intake intake;
	/** The inspector's answers come before each pass, unless the test sets this. */
	bool holds_answers;

	struct wr_recorder_request request;
	struct wr_system system;
	struct wr_host host;
	struct wr_setup setup;
	struct wr_diag diag;
	struct wr_source *source;
	struct wr_cursor records;
	uint64_t now;
};

/** The feeder lives until land() is called. */
struct feeder *new_feeder(struct builder *b, struct wr_recorder_request request);
/** Make a pass every 5 ms up to this time, or until the intake is done. */
void feed(struct feeder *feeder, double ms);
/** Stop the recording, and complete its file. Gives 0 or an errno. */
int land(struct feeder *feeder);

/** A per-task recording of APP, which is there already. */
struct builder *attached_app(void);
/** A thread enters a syscall and leaves the CPU. `place` is the address in its program. */
void fall_asleep(struct builder *b, struct at at, char state, int64_t syscall, const uint64_t *args,
		 unsigned int place);
void wake_up(struct builder *b, struct at at, int64_t syscall, int64_t result);
/** Both, in the state S. */
void sleep_in(struct builder *b, int32_t tid, double from, double to, int64_t syscall,
	      const uint64_t *args, unsigned int place);
