/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/syscalls.h"

#include <inttypes.h>

#include "linux/syscall_classes.h"
#include "linux/syscall_names.h"
#include "timeline/delivery.h"

enum {
	/** The number under which x86's sigreturn comes back. */
	NO_NUMBER = -1,
	/** The one 32-bit x86 syscall that waits and has no argument. */
	I386_PAUSE = 29,
};

static bool is_32bit(struct wr_timeline *timeline, const struct wr_tracked_thread *thread,
		     const struct wr_sample *sample)
{
	struct wr_process *process = wr_process_of(&timeline->threads, thread);

	if (sample->regs_abi)
		return sample->regs_abi == WR_REGS_32;
	if (wr_unlikely(!process->bits))
		process->bits = wr_stacks_is_32bit(timeline->stacks, thread->info.pid) ? 32 : 64;
	return process->bits == 32;
}

/** Make a name known as a syscall's. */
static uint32_t add_name(struct wr_timeline *timeline, const char *text)
{
	const uint32_t name = wr_intern_text(&timeline->names, text);

	*wr_vec_at(&timeline->syscall_classes, name) = wr_syscall_classes_of(text);
	return name;
}

static uint32_t look_up_name(struct wr_timeline *timeline, const struct wr_syscall_event *told,
			     bool narrow)
{
	WR_AUTO_FREE char *text =
		wr_syscall_name(timeline->description->machine->arch, narrow, told->number);

	if (!text)
		text = told->name ? wr_strdup(told->name) : wr_format("%" PRId64, told->number);
	return add_name(timeline, text);
}

static uint32_t name_of(struct wr_timeline *timeline, const struct wr_syscall_event *told,
			bool narrow)
{
	const uint64_t key =
		(uint64_t)told->number << 2 | (uint64_t)narrow << 1 | (told->name != NULL);
	uint32_t name = wr_map_get(&timeline->syscall_names, key);

	if (wr_unlikely(!name)) {
		name = look_up_name(timeline, told, narrow);
		wr_map_set(&timeline->syscall_names, key, name);
	}
	return name;
}

/** Say which syscall is really going on. */
static void set_resumed(const struct wr_timeline *timeline, struct wr_syscall *syscall,
			uint32_t name)
{
	syscall->resumes = name;
	syscall->classes = timeline->syscall_classes.data[name];
}

/** `event` is the entry, or the return of a syscall whose entry is missing. */
static void begin(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		  const struct wr_event *event, uint64_t start)
{
	struct wr_syscall_progress *progress = &thread->syscall;
	struct wr_syscall *syscall = &progress->latest;
	// The kernel's events for single syscalls leave out 32-bit tasks.
	const bool narrow =
		!event->syscall.name && is_32bit(timeline, thread, event->sample) &&
		!wr_syscall_is_x32(timeline->description->machine->arch, event->syscall.number);
	const uint32_t name = name_of(timeline, &event->syscall, narrow);
	const wr_syscall_classes classes = timeline->syscall_classes.data[name];
	const bool resumes = classes & WR_SYSCALL_RESTARTS && syscall->has_result &&
			     syscall->result == -WR_ERESTART_RESTARTBLOCK;

	syscall->thread = &thread->info;
	syscall->start = start;
	syscall->comm = thread->info.comm;
	syscall->name = name;
	syscall->path = syscall->chain = 0;
	syscall->has_result = syscall->continued = false;
	syscall->is_32bit = narrow;
	progress->number = event->syscall.number;
	progress->cookie = 0;
	progress->presumed = false;
	progress->lacks_entry = event->kind != WR_EVENT_SYSCALL_ENTER;
	if (!resumes)
		set_resumed(timeline, syscall, name);
	// A restart finds the registers as they were, so it has the arguments of the first entry.
	if (resumes && syscall->has_args)
		return;
	syscall->has_args = event->kind == WR_EVENT_SYSCALL_ENTER;
	if (syscall->has_args)
		memcpy(syscall->args, event->syscall.args, sizeof(syscall->args));
}

/** Name a restart_syscall whose first part was not recorded, by the kernel chain of its wait. */
static void name_restart(struct wr_timeline *timeline, struct wr_syscall *syscall, uint32_t chain)
{
	const uint32_t resumed = wr_clues_of(timeline, chain).resumed_name;

	if (!resumed)
		return;
	set_resumed(timeline, syscall, add_name(timeline, wr_pool_text(&timeline->names, resumed)));
	// nanosleep and clock_nanosleep resume alike, but their arguments differ.
	if (syscall->classes & WR_SYSCALL_SLEEPS)
		syscall->has_args = false;
}

/**
 * Whether a 64-bit task may have made its syscall through int 0x80. Only the chain can tell, so
 * this rules out what it can.
 */
static bool may_be_32bit(const struct wr_timeline *timeline,
			 const struct wr_syscall_progress *progress)
{
	const struct wr_syscall *syscall = &progress->latest;
	const uint64_t first = syscall->args[0];

	return (first <= UINT32_MAX || (int64_t)first == (int32_t)first ||
		progress->number == I386_PAUSE) &&
	       timeline->architecture->mixes_tables && !syscall->is_32bit && !progress->told_named;
}

/** Take the number for one of the 32-bit table, if the chain says so. */
static void name_32bit(struct wr_timeline *timeline, struct wr_syscall_progress *progress,
		       uint32_t chain)
{
	struct wr_syscall *syscall = &progress->latest;
	bool *is_64bit = wr_vec_at(&timeline->is_64bit_chain, chain);

	// The instruction tells without waiting for the kernel's symbols.
	if (wr_likely(*is_64bit) ||
	    (*is_64bit = wr_stacks_follows_syscall(timeline->stacks, chain) ||
			 !wr_clues_of(timeline, chain).through_32bit_gate))
		return;
	syscall->name = name_of(timeline, &(struct wr_syscall_event){ progress->number }, true);
	syscall->is_32bit = true;
	set_resumed(timeline, syscall, syscall->name);
	for (size_t i = 0; i < WR_SYSCALL_ARGS; i++)
		syscall->args[i] = (uint32_t)syscall->args[i];
	// Where entries have chains, each is named at once, and none is missed.
	timeline->has_mixed_tables |= progress->phase == WR_SYSCALL_INSIDE;
}

/** `chain` is that of the event, or 0 if that has yet to be made. */
static void check_name(struct wr_timeline *timeline, struct wr_syscall_progress *progress,
		       const struct wr_event *event, uint32_t chain)
{
	const struct wr_words words = event->sample->chain;

	if (!words.count || !(timeline->sinks.wants || timeline->sinks.want_syscalls))
		return;
	if (may_be_32bit(timeline, progress))
		name_32bit(timeline, progress,
			   chain ? chain : wr_chain_of_words(timeline, event, words));
	if (wr_unlikely(progress->latest.classes & WR_SYSCALL_RESTARTS))
		name_restart(timeline, &progress->latest,
			     wr_chain_of_words(timeline, event, words));
}

void wr_check_syscall_name(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			   const struct wr_event *event)
{
	if (wr_current_syscall(thread))
		check_name(timeline, &thread->syscall, event, thread->absence.chain.chain);
}

static void finish(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time,
		   enum wr_bound bound)
{
	struct wr_syscall_progress *progress = &thread->syscall;

	progress->latest.end = wr_max(time, progress->latest.start);
	progress->latest.bound = progress->presumed ? WR_BOUND_AT_LEAST : bound;
	progress->phase = WR_SYSCALL_OUTSIDE;
	progress->unseen_since = time;
	wr_deliver_syscall(timeline, thread);
}

/**
 * With both the events for all syscalls and those for single ones, each entry and each return is
 * told twice. `phase` is the one that the first telling has led to.
 */
static bool told_twice(struct wr_syscall_progress *progress, const struct wr_syscall_event *told,
		       enum wr_syscall_phase phase)
{
	const bool named = told->name;
	const bool twice = progress->phase == phase && told->number == progress->number &&
			   (named ? progress->told_raw && !progress->told_named
				  : progress->told_named && !progress->told_raw);

	progress->told_named = named || twice;
	progress->told_raw = !named || twice;
	return twice;
}

void wr_saw_syscall_entry(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			  const struct wr_event *event)
{
	struct wr_syscall_progress *progress = &thread->syscall;
	struct wr_syscall *syscall = &progress->latest;
	const struct wr_text path = event->syscall.path;

	thread->early_wakeup.time = 0;
	if (!told_twice(progress, &event->syscall, WR_SYSCALL_INSIDE)) {
		if (wr_unlikely(progress->phase == WR_SYSCALL_INSIDE))
			finish(timeline, thread, event->time, WR_BOUND_AT_MOST);
		else if (wr_unlikely(thread->held.count))
			wr_deliver_held(timeline, thread);
		begin(timeline, thread, event, event->time);
		if (wr_unlikely(event->sample->chain.count))
			check_name(timeline, progress, event, 0);
		progress->phase = WR_SYSCALL_INSIDE;
		progress->after_exec = progress->after_renaming = false;
		progress->has_exit = false;
	}
	progress->has_exit |= event->syscall.has_exit;
	if (wr_unlikely(path.size) && timeline->sinks.want_syscalls)
		syscall->path = wr_intern(&timeline->names, path.bytes, path.size);
	if (timeline->sinks.wants & WR_WANT_SYSCALL_CHAINS && !syscall->chain) {
		const struct wr_open_chain chain = wr_chain_of(timeline, event, thread);

		syscall->chain = chain.chain;
		progress->cookie = chain.cookie;
	}
}

void wr_saw_syscall_path(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			 struct wr_text path)
{
	struct wr_syscall *syscall = &thread->syscall.latest;

	if (thread->syscall.phase == WR_SYSCALL_INSIDE && timeline->sinks.want_syscalls &&
	    (!syscall->path ||
	     wr_ends_with(wr_pool_text(&timeline->names, syscall->path), WR_CUT_MARK)))
		syscall->path = wr_intern(&timeline->names, path.bytes, path.size);
}

void wr_presume_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	struct wr_event entry = { WR_EVENT_SYSCALL_ENTER, .sample = &wr_no_sample,
				  .syscall.number = thread->snapshot->syscall };

	memcpy(entry.syscall.args, thread->snapshot->args, sizeof(entry.syscall.args));
	begin(timeline, thread, &entry, thread->cursor);
	if (thread->syscall.latest.classes & WR_SYSCALL_RESTARTS)
		name_restart(timeline, &thread->syscall.latest, thread->snapshot_chain);
	thread->syscall.phase = WR_SYSCALL_INSIDE;
	thread->syscall.presumed = thread->syscall.has_exit = true;
}

/**
 * Whether a return without an entry is an exec's, though its number says otherwise. An exec sets up
 * new registers, and on some kernels, such as ppc64le's 3.10, that leaves the number 0. Those do
 * not mark an exec either, but it shows as a new name.
 */
static bool returns_from_exec(const struct wr_timeline *timeline,
			      const struct wr_syscall_progress *progress, int64_t result)
{
	const wr_syscall_classes classes = progress->latest.classes;

	return !result && !(classes & WR_SYSCALL_EXECS) && timeline->contents->all_syscall_exits &&
	       (progress->after_exec ||
		(progress->after_renaming && classes & WR_SYSCALL_RESTARTS));
}

/** A return with no entry: the syscall began before the recording, in a hole, or unrecorded. */
static void begin_unseen(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			 const struct wr_event *event)
{
	struct wr_syscall_progress *progress = &thread->syscall;
	const bool at_edge = progress->phase == WR_SYSCALL_UNSEEN;
	const uint32_t cut_short =
		at_edge && !progress->latest.has_result ? progress->latest.name : 0;

	// If every return is recorded, the thread has been in this syscall since the edge of the
	// recording or of the hole. Otherwise nothing tells how long it was.
	begin(timeline, thread, event,
	      at_edge && timeline->contents->all_syscall_exits ? progress->unseen_since
							       : event->time);
	if (returns_from_exec(timeline, progress, event->syscall.result)) {
		progress->latest.name = add_name(timeline, "execve");
		set_resumed(timeline, &progress->latest, progress->latest.name);
	}
	progress->latest.continued = progress->latest.name == cut_short;
	if (!progress->latest.has_args && thread->glimpse.resumes == progress->latest.resumes &&
	    thread->glimpse.start >= progress->latest.start) {
		progress->latest.has_args = true;
		memcpy(progress->latest.args, thread->glimpse.args, sizeof(thread->glimpse.args));
	}
}

void wr_saw_syscall_return(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			   const struct wr_event *event)
{
	struct wr_syscall_progress *progress = &thread->syscall;
	struct wr_syscall *syscall = &progress->latest;
	const int64_t number = event->syscall.number;

	thread->early_wakeup.time = 0;
	if (told_twice(progress, &event->syscall, WR_SYSCALL_OUTSIDE))
		return;
	// A new thread returns from its parent's syscall, which is not its own.
	if (progress->phase == WR_SYSCALL_NEWBORN && event->syscall.result == 0) {
		progress->phase = WR_SYSCALL_OUTSIDE;
		progress->number = number;
		return;
	}
	// The return of another syscall shows that the current one's is missing.
	if (progress->phase == WR_SYSCALL_INSIDE && number != progress->number &&
	    number != NO_NUMBER && !(syscall->classes & WR_SYSCALL_EXECS))
		finish(timeline, thread, event->time, WR_BOUND_AT_MOST);

	const bool entered = progress->phase == WR_SYSCALL_INSIDE;

	if (!entered && number == NO_NUMBER) {
		progress->phase = WR_SYSCALL_OUTSIDE;
		return;
	}
	if (!entered)
		begin_unseen(timeline, thread, event);
	// Of the syscalls that can be resumed, only a futex wait returns this.
	if (wr_unlikely(syscall->classes & WR_SYSCALL_RESTARTS) &&
	    event->syscall.result == -WR_ETIMEDOUT)
		set_resumed(timeline, syscall, add_name(timeline, "futex"));
	progress->after_exec = progress->after_renaming = false;
	progress->number = number;
	syscall->has_result = true;
	syscall->result =
		syscall->is_32bit ? (int32_t)event->syscall.result : event->syscall.result;
	finish(timeline, thread, event->time, entered ? WR_BOUND_EXACT : WR_BOUND_AT_LEAST);
}

void wr_cut_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread, uint64_t time,
		    uint64_t resume)
{
	struct wr_syscall_progress *progress = &thread->syscall;

	if (progress->phase == WR_SYSCALL_INSIDE) {
		const bool was_last =
			thread->info.exited && progress->latest.classes & WR_SYSCALL_EXITS;

		if (was_last)
			thread->info.departure = progress->latest.classes & WR_SYSCALL_EXITS_ALL
							 ? WR_ENDED_PROCESS
							 : WR_LEFT_ALONE;
		finish(timeline, thread, time,
		       was_last             ? WR_BOUND_EXACT
		       : progress->has_exit ? WR_BOUND_AT_LEAST
					    : WR_BOUND_AT_MOST);
	}
	if (progress->phase != WR_SYSCALL_NEWBORN)
		progress->phase = WR_SYSCALL_UNSEEN;
	progress->unseen_since = resume;
	progress->after_exec = progress->after_renaming = false;
}

void wr_pass_syscall_on(struct wr_tracked_thread *caller, struct wr_tracked_thread *heir)
{
	heir->syscall.phase = caller->syscall.phase;
	heir->syscall.latest = caller->syscall.latest;
	heir->syscall.latest.thread = &heir->info;
	heir->syscall.has_exit = caller->syscall.has_exit;
	caller->syscall.phase = WR_SYSCALL_OUTSIDE;
}
