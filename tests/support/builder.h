/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Writes perf.data files for tests. It shares no code with the reader.
 *
 *	struct builder *b = new_builder((struct setup){ .system_wide = true });
 *	existing_thread(b, 100, 100, "app");
 *	sched_switch(b, AT(10, 0, 100), 'S', 0, "do_nanosleep;schedule");
 *	sched_waking(b, AT(30, 1, 0), 100);
 *	save(b, "perf.data");
 *
 * Records go into the file in the order of the calls. tracepoints.h has the tracepoints.
 *
 * A call chain is text: frames joined by ';', outermost first, or NULL for none. A name is a kernel
 * function, "0x401000" is a user address, and "deferred:7" stands for the user part with cookie 7.
 */
#pragma once

#include <linux/perf_event.h>

#include "support/at.h"
#include "support/bytes.h"

enum container {
	CONTAINER_FILE,
	CONTAINER_PIPE,
	/** A file with the magic of 2009 to 2012. */
	CONTAINER_PERFFILE,
	/** A `--threads` folder with one data file per CPU. */
	CONTAINER_FOLDER,
	/** What a killed perf leaves: no data size and no features. */
	CONTAINER_KILLED,
};

/** The values are the record types. */
enum compression {
	UNCOMPRESSED,
	COMPRESSED = 81,
	COMPRESSED2 = 83,
};

/** How sched_switch writes prev_state. */
enum state_encoding {
	STATES_CURRENT,
	/** The task's own state bits, named by the bit that marks a preemption. */
	STATES_RAW_1024,
	STATES_RAW_2048,
	STATES_RAW_4096,
	/** Early 4.14: the state's index. */
	STATES_INDEX,
	/** Up to 4.19.8: 1 << index. */
	STATES_SHIFTED,
};

/** Zeroes give a per-task recording on a current x86-64 machine with four CPUs. */
struct setup {
	const char *release, *arch, *hostname;
	/** Words separated by spaces. */
	const char *cmdline;
	uint32_t cpus;
	bool big_endian, kernel_32bit;
	bool system_wide;
	/** Whether --switch-events was given. The first switch record sets it too. */
	bool switch_events;
	/** Strings in sched_stat_* are __data_loc, which moves the other fields. */
	bool dynamic_comms;
	enum state_encoding states;
	/** If not 0, perf runs in a PID namespace whose ids are lower by this much. */
	int32_t namespace_offset;
	enum container container;
	enum compression compression;
	size_t attr_size;
	/** For events that name none. */
	uint64_t sample_type;
};

struct tracepoint;

/** One attr. */
struct event {
	const char *name;
	uint32_t type;
	uint64_t config;
	uint64_t sample_type, read_format, branch_sample_type, user_regs, interrupt_regs;
	uint32_t stack_size;
	/** Samples per second; 0 for a period of 1. */
	uint64_t frequency;
	bool no_sample_id_all;
	/** It has a period of 0; or it is confined as by :u, --user-callchains,
	 * --kernel-callchains. */
	bool counts_only, exclude_kernel, no_kernel_frames, no_user_frames;
	const struct tracepoint *tracepoint;
};

/** Those parts that the event's sample_type asks for are written, and the others get a filler. */
struct sample {
	uint64_t ip, period, address;
	const char *chain;
	const void *raw;
	size_t raw_size;
	/** One for each bit of the event's user_regs; NULL for a kernel thread. */
	const uint64_t *regs;
	/** The valid part of the dump; NULL for no dump. */
	const void *stack;
	size_t stack_size;
};

struct builder;

/** The builder lives until the test ends. */
struct builder *new_builder(struct setup setup);
/** Write the recording, and beside it "kallsyms" for its kernel chains. Returns `path`. */
const char *save(struct builder *b, const char *path);

/** The result names the event in later calls. */
size_t add_event(struct builder *b, struct event event);
/** The next sample is written as this event's, whichever it was meant for. */
void divert_sample(struct builder *b, size_t event);
/** For changing an event before it has samples. Valid until another is added. */
struct event *settings_of(struct builder *b, size_t event);
void add_sample(struct builder *b, size_t event, struct at at, struct sample sample);
/** Any record. Types that the kernel writes get their trailer. */
void add_record(struct builder *b, struct at at, uint32_t type, uint16_t misc, const void *body,
		size_t size);

/** A thread that was there before the recording. */
void existing_thread(struct builder *b, int32_t pid, int32_t tid, const char *comm);
/** perf's own child, `at.tid`, executes the recorded command. */
void start_command(struct builder *b, struct at at, const char *comm);
/** `at.tid` creates a thread; a process if pid and tid are equal. */
void fork_thread(struct builder *b, struct at at, int32_t pid, int32_t tid);
void rename_thread(struct builder *b, struct at at, const char *comm);
void exec_program(struct builder *b, struct at at, const char *comm);
void exit_thread(struct builder *b, struct at at);
void map_file(struct builder *b, struct at at, uint64_t start, uint64_t size, uint64_t offset,
	      const char *path);

/** --switch-events records of `at.tid`. Only a system-wide recording names the other thread. */
void switch_out(struct builder *b, struct at at, bool preempted, int32_t next);
void switch_in(struct builder *b, struct at at, int32_t previous);
/** A sample of `-e cs`. */
void context_switch_sample(struct builder *b, struct at at, const char *chain);
/** A sample of `-e cpu-clock`. */
void clock_sample(struct builder *b, struct at at, const char *chain);
void deferred_chain(struct builder *b, struct at at, uint64_t cookie, const char *chain);

enum off_cpu_layout {
	/** perf 6.1: totals at the end of the file, as plain samples. `at.time` is not used. */
	OFF_CPU_OLD_TOTAL,
	/** Later: totals in the RAW part. `at.time` is not used. */
	OFF_CPU_NEW_TOTAL,
	/** Later: one long wait, at its switch-in. */
	OFF_CPU_NEW_DIRECT,
};

void off_cpu_sample(struct builder *b, struct at at, enum off_cpu_layout layout, uint64_t ns,
		    const char *chain);

void lose_records(struct builder *b, struct at at, uint64_t count);
/** perf's own closing count of the losses that lose_records() has told of. */
void lost_samples_summary(struct builder *b, uint64_t count);
void throttle(struct builder *b, size_t event, struct at at, bool on);
/** Hardware trace data, which lies outside its record's size. */
void auxtrace(struct builder *b, const void *payload, size_t size);

void finish_round(struct builder *b);
/** Reorder the records as perf does when it empties one CPU's buffer after another this often. */
void arrange_in_rounds(struct builder *b, uint64_t period_ns);
/** Reorder them as --overwrite does: each buffer newest first, and the prologue last. */
void arrange_backward(struct builder *b);
