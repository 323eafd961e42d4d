/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the rig's events, and the description that goes with them. */
#include "rig.h"

#include "linux/task_state.h"

#define UNBORN_NAME "unborn"

struct rig *new_rig(struct wr_target target)
{
	struct rig *t = keep(wr_new(struct rig));

	target.unborn_name = UNBORN_NAME;
	t->machine = (struct wr_machine){ .release = text("6.1.0-test"), .arch = text("x86_64") };
	t->description = (struct wr_description){
		.machine = &t->machine,
		.contents = { .formats = true, .times = true, .kernel = WR_KERNEL(6, 1, 0) },
		.target = target,
	};
	return t;
}

struct rig *per_task(void)
{
	static const char *const command[] = { "app" };
	struct rig *t = new_rig((struct wr_target){ .command = { command, 1 } });

	start_command(t, AT(0, 0, APP), "app");
	return t;
}

struct rig *system_wide(void)
{
	struct rig *t = new_rig((struct wr_target){ .system_wide = true });

	start_command(t, AT(0, 0, APP), "app");
	/* Until its first observation, such a recording's events may not have been on yet. */
	clock_sample(t, AT(0, 0, APP), NULL);
	return t;
}

static int32_t pid_of(const struct rig *t, int32_t tid)
{
	return (int32_t)wr_map_get(&t->pid_of, (uint32_t)tid) ?: tid;
}

static struct wr_task_ref task_of(const struct rig *t, int32_t tid)
{
	const uint32_t known = wr_map_get(&t->comm_of, (uint32_t)tid);
	const char *comm = known ? wr_pool_text(&t->comms, known) : tid ? "stranger" : "swapper";

	return (struct wr_task_ref){ tid, { comm, strlen(comm) } };
}

/* The address that a frame's text stands for. Sets *context to the marker that it belongs under. */
static uint64_t address_of(struct rig *t, const char *frame, uint64_t *context)
{
	if (wr_starts_with(frame, "0x")) {
		*context = WR_CONTEXT_USER;
		return strtoull(frame, NULL, 16);
	}
	if (wr_starts_with(frame, "deferred:")) {
		*context = WR_CONTEXT_USER_DEFERRED;
		return strtoull(strchr(frame, ':') + 1, NULL, 10);
	}
	*context = WR_CONTEXT_KERNEL;
	return kernel_address(wr_intern_text(&t->kernel_functions, frame)) + 16;
}

/* A chain's addresses, innermost first, with a marker wherever they leave `context`. */
static struct wr_words words_of(struct rig *t, const char *chain, uint64_t context)
{
	WR_AUTO_FREE char *frames = wr_strdup(chain);
	WR_VEC(uint64_t) words = { 0 };

	for (bool more = true; more;) {
		char *separator = strrchr(frames, ';');
		const uint64_t before = context;
		const uint64_t address =
			address_of(t, separator ? separator + 1 : frames, &context);

		if (context != before)
			wr_vec_push(&words, context);
		wr_vec_push(&words, address);
		more = separator != NULL;
		if (more)
			*separator = '\0';
	}
	return (struct wr_words){ keep(words.data), words.count };
}

/* The result is valid until the next event is added. */
static struct wr_event *add(struct rig *t, enum wr_event_kind kind, struct at at, const char *chain)
{
	struct wr_event *event = wr_vec_add(&t->events);

	*event = (struct wr_event){
		.kind = kind,
		.mode = WR_MODE_KERNEL,
		.time = at.time,
		.pid = pid_of(t, at.tid),
		.tid = at.tid,
		.global_tid = -1,
		.cpu = at.cpu,
		.context = at.flags & IN_HARD_IRQ ? WR_IN_HARDIRQ : WR_IN_TASK,
		.sample = &wr_no_sample,
	};
	if (chain && *chain) {
		struct wr_sample *sample = keep(wr_new(struct wr_sample));

		sample->chain = words_of(t, chain, 0);
		event->sample = sample;
	}
	return event;
}

/* Unlike other events, a tracepoint also gives the kernel's own id of the task on the CPU. */
static struct wr_event *add_traced(struct rig *t, enum wr_event_kind kind, struct at at,
				   int32_t subject, const char *chain)
{
	struct wr_event *event = add(t, kind, at, chain);

	event->global_tid = at.tid;
	event->subject = task_of(t, subject);
	return event;
}

static void name_thread(struct rig *t, struct at at, const char *comm, bool exec)
{
	const uint32_t name = wr_intern_text(&t->comms, comm);

	wr_map_set(&t->comm_of, (uint32_t)at.tid, name);
	add(t, WR_EVENT_COMM, at, NULL)->comm =
		(struct wr_renaming){ wr_pool_text(&t->comms, name), exec };
}

static void add_fork(struct rig *t, struct at at, int32_t pid, int32_t tid)
{
	wr_map_set(&t->pid_of, (uint32_t)tid, (uint32_t)pid);
	add(t, WR_EVENT_FORK, (struct at){ at.time, at.cpu, tid }, NULL)->task =
		(struct wr_parentage){ pid_of(t, at.tid), at.tid, .synthesized = !at.time };
}

void existing_thread(struct rig *t, int32_t pid, int32_t tid, const char *comm)
{
	add_fork(t, (struct at){ .tid = pid == tid ? 0 : pid }, pid, tid);
	name_thread(t, (struct at){ .tid = tid }, comm, false);
}

void start_command(struct rig *t, struct at at, const char *comm)
{
	name_thread(t, (struct at){ .tid = at.tid }, UNBORN_NAME, false);
	exec_program(t, at, comm);
}

void fork_thread(struct rig *t, struct at at, int32_t pid, int32_t tid)
{
	wr_map_set(&t->comm_of, (uint32_t)tid, wr_map_get(&t->comm_of, (uint32_t)at.tid));
	add_fork(t, at, pid, tid);
}

void rename_thread(struct rig *t, struct at at, const char *comm)
{
	name_thread(t, at, comm, false);
}

void exec_program(struct rig *t, struct at at, const char *comm)
{
	name_thread(t, at, comm, true);
}

void exit_thread(struct rig *t, struct at at)
{
	add(t, WR_EVENT_EXIT, at, NULL);
}

static enum wr_state state_of(char letter)
{
	static const char letters[] = "SDRrXZ";
	static const enum wr_state states[] = { WR_STATE_SLEEP,     WR_STATE_BLOCKED,
						WR_STATE_PREEMPTED, WR_STATE_PREEMPTED,
						WR_STATE_UNKNOWN,   WR_STATE_UNKNOWN };
	const char *found = strchr(letters, letter);

	if (!found)
		fail_at(__FILE__, __LINE__, "no such state: %c", letter);
	return states[found - letters];
}

void expect_switches(struct rig *t)
{
	struct wr_contents *contents = &t->description.contents;

	contents->switches = contents->switch_fields = contents->switch_chains = true;
}

static struct wr_event *add_switch(struct rig *t, struct at at, int32_t previous, char state,
				   int32_t next, const char *chain)
{
	struct wr_event *event = add_traced(t, WR_EVENT_SWITCH, at, previous, chain);

	expect_switches(t);
	event->context_switch = (struct wr_context_switch){ task_of(t, next), state_of(state) };
	return event;
}

void sched_switch(struct rig *t, struct at at, char state, int32_t next, const char *chain)
{
	add_switch(t, at, at.tid, state, next, chain);
}

void sched_switch_reaped(struct rig *t, struct at at, int32_t next)
{
	struct wr_event *event = add_switch(t, at, at.tid, 'X', next, NULL);

	event->pid = event->tid = -1;
}

void sched_switch_with_delay(struct rig *t, struct at at, int32_t previous, char state,
			     uint64_t delay, const char *chain)
{
	t->description.contents.switch_delays = true;
	add_switch(t, at, previous, state, at.tid, chain)->context_switch.delay = delay;
}

void whole_wait(struct rig *t, struct at at, char state, uint64_t length, const char *chain)
{
	expect_switches(t);
	t->description.contents.delays = t->description.contents.injected = true;
	add_traced(t, WR_EVENT_WHOLE_WAIT, at, at.tid, chain)->wait =
		(struct wr_measured_wait){ state_of(state), length };
}

static void add_notice(struct rig *t, struct at at, struct wr_switch_notice notice, int32_t peer)
{
	t->description.contents.switch_records = true;
	if (t->description.target.system_wide) {
		notice.has_peer = true;
		notice.peer_pid = pid_of(t, peer);
		notice.peer_tid = peer;
	}
	add(t, WR_EVENT_SWITCH_NOTICE, at, NULL)->notice = notice;
}

void switch_out(struct rig *t, struct at at, bool preempted, int32_t next)
{
	add_notice(t, at, (struct wr_switch_notice){ .out = true, .preempted = preempted }, next);
}

void switch_in(struct rig *t, struct at at, int32_t previous)
{
	add_notice(t, at, (struct wr_switch_notice){ .out = false }, previous);
}

void context_switch_sample(struct rig *t, struct at at, const char *chain)
{
	t->description.contents.context_switch_counter = true;
	t->description.contents.switch_chains = true;
	add(t, WR_EVENT_SWITCH_OUT, at, chain)->switch_out =
		(struct wr_switch_out){ .from_counter = true };
}

void clock_sample(struct rig *t, struct at at, const char *chain)
{
	t->description.contents.cpu_samples = true;
	add(t, WR_EVENT_CPU_SAMPLE, at, chain)->weight = WR_MS;
}

void deferred_chain(struct rig *t, struct at at, uint64_t cookie, const char *chain)
{
	add(t, WR_EVENT_DEFERRED_CHAIN, at, NULL)->deferred =
		(struct wr_deferred_chain){ cookie, words_of(t, chain, WR_CONTEXT_USER) };
}

void sched_waking(struct rig *t, struct at at, int32_t tid)
{
	t->description.contents.wakeups = t->description.contents.wakeup_chains = true;
	add_traced(t, WR_EVENT_WAKING, at, tid, WAKER_CHAIN);
}

void sched_wakeup(struct rig *t, struct at at, int32_t tid)
{
	t->description.contents.wakeups = t->description.contents.wakeup_chains = true;
	add_traced(t, WR_EVENT_WAKEUP, at, tid, WAKER_CHAIN);
}

void sched_wakeup_new(struct rig *t, struct at at, int32_t tid)
{
	add_traced(t, WR_EVENT_WAKEUP_NEW, at, tid, WAKER_CHAIN);
}

void sched_stat(struct rig *t, struct at at, const char *kind, int32_t tid, uint64_t delay)
{
	const enum wr_state state = wr_equal(kind, "sleep")     ? WR_STATE_SLEEP
				    : wr_equal(kind, "blocked") ? WR_STATE_BLOCKED
								: WR_STATE_IOWAIT;

	if (!wr_equal(kind, wr_state_name(state)))
		fail_at(__FILE__, __LINE__, "no such kind of delay: %s", kind);
	t->description.contents.delays = t->description.contents.wakeup_chains = true;
	add_traced(t, WR_EVENT_DELAY, at, tid, WAKER_CHAIN)->wait =
		(struct wr_measured_wait){ state, delay };
}

void sys_enter(struct rig *t, struct at at, int64_t number, const uint64_t *args)
{
	struct wr_event *event = add_traced(t, WR_EVENT_SYSCALL_ENTER, at, at.tid, NULL);

	t->description.contents.syscalls = t->description.contents.all_syscall_entries = true;
	event->syscall = (struct wr_syscall_event){ .number = number, .has_exit = true };
	if (args)
		memcpy(event->syscall.args, args, sizeof(event->syscall.args));
}

void sys_exit(struct rig *t, struct at at, int64_t number, int64_t result)
{
	t->description.contents.syscalls = t->description.contents.all_syscall_exits = true;
	add_traced(t, WR_EVENT_SYSCALL_EXIT, at, at.tid, NULL)->syscall =
		(struct wr_syscall_event){ .number = number, .result = result };
}

void lose_events(struct rig *t, int32_t cpu, uint64_t start, uint64_t end)
{
	add(t, WR_EVENT_HOLE, (struct at){ start, cpu, -1 }, NULL)->hole =
		(struct wr_missing_events){ .end = end };
}

void throttle_switches(struct rig *t, struct at at, bool on)
{
	add(t, on ? WR_EVENT_THROTTLE : WR_EVENT_UNTHROTTLE, at, NULL)->throttle =
		(struct wr_throttle){ .makes_hole = true };
}
