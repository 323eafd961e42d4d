/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records to events. Each of a recording's event types is bound to a decoder once. */
#pragma once

#include "linux/task_state.h"
#include "model/event.h"
#include "sources/perf/header/meta.h"

/** What a recording was asked to hold. An event may be there and never have fired. */
struct wr_contents {
	/** sched_switch; whether it has its fields; whether a `delay` is among them. */
	bool switches, switch_fields, switch_delays;
	/** Only some of the switches made a sample, because of a filter or a sampling period. */
	bool switches_filtered, switches_sampled;
	bool switch_records;
	/** -e cs. */
	bool context_switch_counter;
	/** sched_waking or sched_wakeup. */
	bool wakeups;
	/** sched_stat_sleep, _blocked or _iowait; and whether a filter drops some. */
	bool delays, delays_filtered;
	bool off_cpu;
	/** Set once a sample shows that `perf inject -s` wrote the file. */
	bool injected;
	/** Any syscall events; every syscall's entry; every syscall's return. */
	bool syscalls, all_syscall_entries, all_syscall_exits;
	bool paths, sockets;
	bool interrupts, migrations;
	bool cpu_samples;
	/** Whether switches, and wake-ups, have call chains; whether any event has stack dumps. */
	bool switch_chains, wakeup_chains, stack_dumps;
	/** As a WR_KERNEL number; 0 if not known. */
	uint32_t kernel;
};

/** Whether there is anything to make waits from. */
static inline bool wr_has_waits(const struct wr_contents *contents)
{
	return contents->switches || contents->switch_records || contents->delays ||
	       contents->context_switch_counter || contents->off_cpu;
}

struct wr_events;

/** Sets *ret at once. `meta` must outlive it. Formats that are of no use are warnings. */
void wr_events_create(const struct wr_meta *meta, struct wr_events **ret);
void wr_events_destroy(struct wr_events *events);

const struct wr_contents *wr_events_contents(const struct wr_events *events);
/** Such as "sched:sched_switch". Never NULL. */
const char *wr_events_name(const struct wr_events *events, const struct wr_attr *attr);

/** *ret borrows from the record, and is valid until the next call. */
void wr_events_decode(struct wr_events *events, const struct wr_record *record,
		      struct wr_event *ret);

/** Whether to decode some records in advance, to learn how this kernel encodes task states. */
bool wr_events_want_preview(const struct wr_events *events);
/** Forget what the preview counted, and keep what it taught. */
void wr_events_end_preview(struct wr_events *events);
/** Add to the diagnostics what went wrong while decoding. */
void wr_events_explain(const struct wr_events *events);
