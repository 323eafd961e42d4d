/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs each thread's syscall entries with their returns. */
#include <inttypes.h>

#include "linux/syscall_names.h"
#include "timeline/internal.h"

enum {
	ERROR_RESTART_BLOCK = 516
};

static bool is_32bit(struct wr_timeline *timeline, const struct wr_life *life,
		     const struct wr_event *event)
{
	struct wr_process *process = wr_process_of(timeline, life);

	if (event->sample->regs_abi)
		return event->sample->regs_abi == WR_REGS_32;
	if (wr_unlikely(!process->bits))
		process->bits = wr_stacks_is_32bit(timeline->stacks, life->thread.pid) ? 32 : 64;
	return process->bits == 32;
}

static uint32_t look_up_name(struct wr_timeline *timeline, const struct wr_event *event,
			     bool narrow)
{
	const int64_t number = event->syscall.number;
	WR_AUTO_FREE char *name =
		wr_syscall_name(timeline->description->machine->arch, narrow, number);

	if (!name && event->syscall.name)
		return wr_intern_text(&timeline->names, event->syscall.name);
	if (!name)
		name = wr_format("%" PRId64, number);
	return wr_intern_text(&timeline->names, name);
}

static uint32_t name_of(struct wr_timeline *timeline, const struct wr_event *event, bool narrow)
{
	const uint64_t key = (uint64_t)event->syscall.number << 2 | (uint64_t)narrow << 1 |
			     (event->syscall.name != NULL);
	uint32_t name = wr_map_get(&timeline->syscall_names, key);

	if (wr_unlikely(!name)) {
		name = look_up_name(timeline, event, narrow);
		wr_map_set(&timeline->syscall_names, key, name);
	}
	return name;
}

static void finish(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
		   enum wr_bound bound)
{
	life->syscall.end = wr_max(time, life->syscall.start);
	life->syscall.bound = life->call_presumed ? WR_BOUND_AT_LEAST : bound;
	life->call_phase = WR_CALL_OUTSIDE;
	life->call_horizon = time;
	wr_post_call(timeline, life);
}

/** With both raw_syscalls and syscalls:*, each entry and each return is told twice. */
static bool told_twice(struct wr_life *life, const struct wr_event *event,
		       enum wr_syscall_phase phase)
{
	const bool named = event->syscall.name;
	const bool twice =
		life->call_phase == phase && event->syscall.number == life->call_number &&
		(named ? life->told_raw && !life->told_named : life->told_named && !life->told_raw);

	life->told_named = named || twice;
	life->told_raw = !named || twice;
	return twice;
}

static void begin(struct wr_timeline *timeline, struct wr_life *life, const struct wr_event *event,
		  uint64_t start)
{
	struct wr_syscall *syscall = &life->syscall;
	// syscalls:* events leave out 32-bit tasks.
	const bool narrow = !event->syscall.name && is_32bit(timeline, life, event);
	const uint32_t name = name_of(timeline, event, narrow);
	const bool resumes = name == timeline->known.restart && syscall->has_result &&
			     syscall->result == -ERROR_RESTART_BLOCK;

	syscall->thread = &life->thread;
	syscall->start = start;
	syscall->comm = life->thread.comm;
	syscall->name = name;
	syscall->path = syscall->chain = 0;
	syscall->has_result = syscall->continued = false;
	syscall->is_32bit = narrow;
	life->call_number = event->syscall.number;
	life->call_cookie = 0;
	life->call_presumed = false;
	if (resumes)
		return;
	syscall->resumes = name;
	syscall->has_args = event->kind == WR_EVENT_SYSCALL_ENTER;
	if (syscall->has_args)
		memcpy(syscall->args, event->syscall.args, sizeof(syscall->args));
}

void wr_calls_enter(struct wr_timeline *timeline, struct wr_life *life,
		    const struct wr_event *event)
{
	struct wr_syscall *syscall = &life->syscall;

	life->early_wakeup.time = 0;
	if (!told_twice(life, event, WR_CALL_INSIDE)) {
		if (wr_unlikely(life->call_phase == WR_CALL_INSIDE))
			finish(timeline, life, event->time, WR_BOUND_AT_MOST);
		else if (wr_unlikely(life->held.count))
			wr_post_flush(timeline, life);
		begin(timeline, life, event, event->time);
		life->call_phase = WR_CALL_INSIDE;
		life->call_has_exit = false;
	}
	life->call_has_exit |= event->syscall.has_exit;
	if (wr_unlikely(event->syscall.path.size) && timeline->wants_calls)
		syscall->path = wr_intern(&timeline->names, event->syscall.path.bytes,
					  event->syscall.path.size);
	if (timeline->wants & WR_WANT_SYSCALL_CHAINS && !syscall->chain) {
		const struct wr_chain_ref chain = wr_chain_of(timeline, event, life);

		syscall->chain = chain.chain;
		life->call_cookie = chain.cookie;
	}
}

void wr_calls_presume(struct wr_timeline *timeline, struct wr_life *life,
		      const struct wr_snapshot_thread *listed)
{
	struct wr_event entry = { WR_EVENT_SYSCALL_ENTER, .sample = &wr_no_sample,
				  .syscall.number = listed->syscall };

	memcpy(entry.syscall.args, listed->args, sizeof(listed->args));
	begin(timeline, life, &entry, life->cursor);
	life->call_phase = WR_CALL_INSIDE;
	life->call_presumed = life->call_has_exit = true;
}

/** A return with no entry: the call began before the recording, in a hole, or unrecorded. */
static void begin_unseen(struct wr_timeline *timeline, struct wr_life *life,
			 const struct wr_event *event)
{
	const bool at_edge = life->call_phase == WR_CALL_UNSEEN;
	const uint32_t cut_short = at_edge && !life->syscall.has_result ? life->syscall.name : 0;

	// Away from an edge, all that is sure is that it was in the call since it last waited.
	begin(timeline, life, event,
	      at_edge && timeline->contents->all_syscall_exits ? life->call_horizon : event->time);
	life->syscall.continued = life->syscall.name == cut_short;
}

void wr_calls_exit(struct wr_timeline *timeline, struct wr_life *life, const struct wr_event *event)
{
	struct wr_syscall *syscall = &life->syscall;
	const uint64_t time = event->time;
	const int64_t number = event->syscall.number;

	life->early_wakeup.time = 0;
	if (told_twice(life, event, WR_CALL_OUTSIDE))
		return;
	// A new task returns from its parent's call.
	if (life->call_phase == WR_CALL_NEWBORN && event->syscall.result == 0) {
		life->call_phase = WR_CALL_OUTSIDE;
		life->call_number = number;
		return;
	}
	// sigreturn comes back as -1, and an exec may come back under another table's number.
	if (life->call_phase == WR_CALL_INSIDE && number != life->call_number && number != -1 &&
	    !wr_starts_with(wr_pool_text(&timeline->names, syscall->name), "execve"))
		finish(timeline, life, time, WR_BOUND_AT_MOST);

	const bool entered = life->call_phase == WR_CALL_INSIDE;

	if (!entered && number == -1) {
		life->call_phase = WR_CALL_OUTSIDE;
		return;
	}
	if (!entered)
		begin_unseen(timeline, life, event);
	life->call_number = number;
	syscall->has_result = true;
	syscall->result =
		syscall->is_32bit ? (int32_t)event->syscall.result : event->syscall.result;
	finish(timeline, life, time, entered ? WR_BOUND_EXACT : WR_BOUND_AT_LEAST);
}

void wr_calls_cut(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
		  uint64_t resume)
{
	const uint32_t name = life->syscall.name;

	if (life->call_phase == WR_CALL_INSIDE) {
		const bool was_last = life->thread.exited && (name == timeline->known.exit ||
							      name == timeline->known.exit_group);

		finish(timeline, life, time,
		       was_last              ? WR_BOUND_EXACT
		       : life->call_has_exit ? WR_BOUND_AT_LEAST
					     : WR_BOUND_AT_MOST);
	}
	if (life->call_phase != WR_CALL_NEWBORN)
		life->call_phase = WR_CALL_UNSEEN;
	life->call_horizon = resume;
}

const struct wr_syscall *wr_timeline_syscall(const struct wr_thread *thread)
{
	const struct wr_life *life = wr_life_of(thread);

	return life->call_phase == WR_CALL_INSIDE && life->call_has_exit ? &life->syscall : NULL;
}
