/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a recording says about itself, as plain values: which evidence it holds, whom it follows,
 * and where it was made. A source fills it in, and every later layer may read it.
 */
#pragma once

#include "model/machine.h"
#include "model/snapshot.h"

/** What a recording was asked to hold. A kind of event may be there and never have fired. */
struct wr_contents {
	/** sched_switch; whether it has its fields; whether a `delay` is among them. */
	bool switches, switch_fields, switch_delays;
	/** Only some of the switches made an event, because of a filter or a sampling period. */
	bool switches_filtered, switches_sampled;
	/** Events of the kind SWITCH_NOTICE: perf's --switch-events. */
	bool switch_records;
	/** Switch-outs from the context-switch counter. */
	bool context_switch_counter;
	/** sched_waking or sched_wakeup. */
	bool wakeups;
	/** sched_stat_sleep, _blocked or _iowait; and whether a filter drops some. */
	bool delays, delays_filtered;
	/** Whole and summed absences: perf's --off-cpu. */
	bool off_cpu;
	/** The switches were rewritten as whole waits. It is set when the first of those comes. */
	bool injected;
	/** Any syscall events; every syscall's entry; every syscall's return. */
	bool syscalls, all_syscall_entries, all_syscall_exits;
	/** A filter drops some of those entries and returns after all. */
	bool syscalls_filtered;
	bool paths, sockets;
	/** Every major page fault, with its address. */
	bool major_faults;
	bool interrupts, migrations;
	bool cpu_samples;
	/** Whether switches, and wake-ups, have call chains; whether any event has stack dumps. */
	bool switch_chains, wakeup_chains, stack_dumps;
	/** Switches have the user registers and a kernel chain, which between them show a syscall.
	 */
	bool switch_registers;
	/** The recording says how its tracepoints are laid out. One that was cut short may not. */
	bool formats;
	/** Its events have times. */
	bool times;
	/** The kernel's own `long` has 32 bits, and so have all syscall arguments. */
	bool kernel_is_32bit;
	/** As a WR_KERNEL number; 0 if not known. */
	uint32_t kernel;
};

/** Whether there is anything to make waits from. */
static inline bool wr_has_waits(const struct wr_contents *contents)
{
	return contents->switches || contents->switch_records || contents->delays ||
	       contents->context_switch_counter || contents->off_cpu;
}

/** Whether every syscall's entry and return made an event. */
static inline bool wr_has_all_syscalls(const struct wr_contents *contents)
{
	return contents->all_syscall_entries && contents->all_syscall_exits &&
	       !contents->syscalls_filtered;
}

struct wr_command_line {
	const char *const *words;
	size_t count;
};

/** Whom the recorder was asked to follow. */
struct wr_target {
	bool system_wide;
	/** It was given running processes or threads. */
	bool attached;
	/** Threads may have run on CPUs that were not recorded. */
	bool some_cpus;
	/** The observations were turned on later than the bookkeeping. */
	bool delayed;
	/** The option with which it may have switched the events off for a time, or NULL. */
	const char *paused_by;
	/** No HOLE events tell where such pauses may lie. */
	bool pauses_hidden;
	/** The command that it started, if any. */
	struct wr_command_line command;
	/**
	 * How to tell that command's thread where no snapshot gives its pid. Until its exec it is
	 * called `unborn_name`, or still has a name that starts with `recorder_name`, as its
	 * parent's does. Each is NULL if the recorder has no such habit.
	 */
	const char *unborn_name, *recorder_name;
};

/** How much has been read so far. */
struct wr_totals {
	/** Sample records, sound or not; and records of any type. */
	uint64_t samples, records;
	/** Events that the kernel had no room for. */
	uint64_t lost;
	uint64_t malformed;
	/** Records that came too late to be put in order. */
	uint64_t out_of_order;
	/** Of the input; `size` is 0 for a pipe. */
	uint64_t bytes_read, size;
	/** Records, and sections of the header, of types that the source does not know. These two
	 * are set at the end. */
	uint64_t unknown_records, unknown_features;
};

struct wr_event_count {
	/** Such as "sched:sched_switch". Several entries may share a name. */
	const char *name;
	uint64_t samples;
};

/** It lives as long as its source. A stream may add to `contents` and `machine` as it is read. */
struct wr_description {
	const struct wr_machine *machine;
	struct wr_contents contents;
	struct wr_target target;
	/** What `waitreport record` noted beside the events, or NULL. */
	const struct wr_snapshot *snapshot;

	/** If it is of a kind that holds no events at all, words that say so after its name. */
	const char *why_no_events;
	/** How the recording is stored, such as "file" or "pipe, zstd". Set at the end. */
	const char *container;
	/** The recorder's own command line. */
	struct wr_command_line recorder;
	/** Up to date after wr_source_count(), and at the end. */
	struct wr_totals totals;
	/** Each type of event that was asked for, with how often it fired. Set at the end. */
	WR_VEC(struct wr_event_count) event_counts;
};
