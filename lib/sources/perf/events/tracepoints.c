/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracepoints that we understand: a row and a decoder each. */
#include <fnmatch.h>
#include <sys/socket.h>

#include "sources/perf/events/binding.h"

#define NUMBER(index) wr_field_number(&binding->fields[index], payload)
#define BYTES(index) wr_field_bytes(&binding->fields[index], payload)

static struct wr_task_ref task_at(const struct wr_binding *binding, struct wr_payload payload,
				  size_t first)
{
	return (struct wr_task_ref){ (int32_t)NUMBER(first), BYTES(first + 1) };
}

static struct wr_text until_nul(struct wr_text text)
{
	return (struct wr_text){ text.bytes, strnlen(text.bytes, text.size) };
}

static void decode_switch(struct wr_events *events, const struct wr_binding *binding,
			  struct wr_payload payload, struct wr_event *event)
{
	const struct wr_record *record = events->record;
	const uint64_t value = NUMBER(4);

	event->subject = task_at(binding, payload, 0);
	if (wr_unlikely(!events->states.certain))
		wr_state_decoder_learn(&events->states, value, !event->subject.global_tid);

	const enum wr_state state = wr_state_decode(&events->states, value);

	// `perf inject -s` turns each wait into a copy of its switch, with the length as period.
	if (wr_unlikely(record->period != 1 && events->has_stats && !record->attr->by_frequency &&
			record->attr->period <= 1)) {
		events->contents->injected = true;
		event->kind = state == WR_STATE_UNKNOWN ? WR_EVENT_NOTHING : WR_EVENT_WHOLE_WAIT;
		event->wait = (struct wr_measured_wait){ state, record->period };
		return;
	}
	event->context_switch.next = task_at(binding, payload, 2);
	event->context_switch.state = state;
	event->context_switch.delay = (int64_t)NUMBER(5) > 0 ? NUMBER(5) : 0;
}

static void decode_subject(struct wr_events *events, const struct wr_binding *binding,
			   struct wr_payload payload, struct wr_event *event)
{
	event->subject = task_at(binding, payload, 0);
	// Before 4.3, a wake-up of a task that was awake already was traced as a failed one.
	if (binding->fields[2].size && !NUMBER(2))
		event->kind = WR_EVENT_NOTHING;
}

static void decode_delay(struct wr_events *events, const struct wr_binding *binding,
			 struct wr_payload payload, struct wr_event *event)
{
	event->subject = task_at(binding, payload, 0);
	event->wait = (struct wr_measured_wait){ (enum wr_state)binding->variant, NUMBER(2) };
}

static void decode_migrate(struct wr_events *events, const struct wr_binding *binding,
			   struct wr_payload payload, struct wr_event *event)
{
	event->subject = task_at(binding, payload, 0);
	event->migrate.from_cpu = (int32_t)NUMBER(2);
	event->migrate.to_cpu = (int32_t)NUMBER(3);
}

static void decode_raw_enter(struct wr_events *events, const struct wr_binding *binding,
			     struct wr_payload payload, struct wr_event *event)
{
	struct wr_field arg = { binding->fields[1].offset,
				binding->fields[1].size / WR_SYSCALL_ARGS };

	event->syscall.number = (int64_t)NUMBER(0);
	event->syscall.name = NULL;
	event->syscall.has_exit = binding->has_exit;
	event->syscall.path.size = 0;
	if (wr_likely(arg.size == sizeof(uint64_t) && !payload.swap)) {
		memcpy(event->syscall.args, payload.bytes + arg.offset,
		       sizeof(event->syscall.args));
		return;
	}
	for (size_t i = 0; i < WR_SYSCALL_ARGS; i++, arg.offset += arg.size)
		event->syscall.args[i] = wr_field_number(&arg, payload);
}

enum {
	FIRST_ARG = 2
};

static void decode_named_enter(struct wr_events *events, const struct wr_binding *binding,
			       struct wr_payload payload, struct wr_event *event)
{
	event->syscall.number = (int64_t)NUMBER(0);
	event->syscall.name = binding->detail;
	event->syscall.has_exit = binding->has_exit;
	event->syscall.path = until_nul(BYTES(1));
	for (size_t i = 0; i < WR_SYSCALL_ARGS; i++)
		event->syscall.args[i] = NUMBER(FIRST_ARG + i);
}

static void decode_exit(struct wr_events *events, const struct wr_binding *binding,
			struct wr_payload payload, struct wr_event *event)
{
	const uint64_t result = NUMBER(1);

	event->syscall.number = (int64_t)NUMBER(0);
	event->syscall.name = binding->detail;
	event->syscall.result = binding->fields[1].size == 4 ? (int32_t)result : (int64_t)result;
}

static void decode_interrupt(struct wr_events *events, const struct wr_binding *binding,
			     struct wr_payload payload, struct wr_event *event)
{
	static const char *const softirqs[] = { "HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
						"IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };
	const uint64_t number = NUMBER(0);
	const char *name = binding->detail;

	if (binding->variant == WR_INTERRUPT_SOFTIRQ)
		name = number < WR_COUNT(softirqs) ? softirqs[number] : "softirq";
	event->interrupt.kind = (enum wr_interrupt_kind)binding->variant;
	event->interrupt.number = (int32_t)number;
	event->interrupt.name = name ? (struct wr_text){ name, strlen(name) } : until_nul(BYTES(1));
}

static void copy_address(uint8_t address[16], struct wr_text bytes)
{
	memset(address, 0, 16);
	memcpy(address, bytes.bytes, wr_min(bytes.size, 16));
}

static void decode_socket(struct wr_events *events, const struct wr_binding *binding,
			  struct wr_payload payload, struct wr_event *event)
{
	const bool ipv6 = NUMBER(5) == AF_INET6;

	event->socket.socket = NUMBER(0);
	event->socket.old_state = (uint32_t)NUMBER(1);
	event->socket.new_state = (uint32_t)NUMBER(2);
	event->socket.local_port = (uint16_t)NUMBER(3);
	event->socket.remote_port = (uint16_t)NUMBER(4);
	event->socket.ipv6 = ipv6;
	copy_address(event->socket.local, BYTES(ipv6 ? 8 : 6));
	copy_address(event->socket.remote, BYTES(ipv6 ? 9 : 7));
}

static void decode_path(struct wr_events *events, const struct wr_binding *binding,
			struct wr_payload payload, struct wr_event *event)
{
	event->path = until_nul(BYTES(0));
}

/**
 * The event is a pattern, and what its `*` stands for becomes the binding's detail. A field is one
 * or more names, of which the first that exists counts; it is optional if it starts with `?`.
 */
static const struct tracepoint {
	const char *event;
	enum wr_event_kind kind;
	wr_decode_fn *decode;
	const char *fields[WR_MOST_BOUND_FIELDS];
	int variant;
} tracepoints[] = {
	// clang-format off
	{ "sched:sched_switch", WR_EVENT_SWITCH, decode_switch,
	  { "prev_pid", "?prev_comm", "next_pid", "?next_comm", "prev_state", "?delay" } },
	{ "sched:sched_waking", WR_EVENT_WAKING, decode_subject, { "pid", "?comm" } },
	{ "sched:sched_wakeup", WR_EVENT_WAKEUP, decode_subject, { "pid", "?comm", "?success" } },
	{ "sched:sched_wakeup_new", WR_EVENT_WAKEUP_NEW, decode_subject, { "pid", "?comm" } },
	{ "sched:sched_stat_sleep", WR_EVENT_DELAY, decode_delay,
	  { "pid", "?comm", "delay" }, WR_STATE_SLEEP },
	{ "sched:sched_stat_blocked", WR_EVENT_DELAY, decode_delay,
	  { "pid", "?comm", "delay" }, WR_STATE_BLOCKED },
	{ "sched:sched_stat_iowait", WR_EVENT_DELAY, decode_delay,
	  { "pid", "?comm", "delay" }, WR_STATE_IOWAIT },
	{ "sched:sched_migrate_task", WR_EVENT_MIGRATE, decode_migrate,
	  { "pid", "?comm", "?orig_cpu", "dest_cpu" } },
	{ "raw_syscalls:sys_enter", WR_EVENT_SYSCALL_ENTER, decode_raw_enter, { "id", "?args" } },
	{ "raw_syscalls:sys_exit", WR_EVENT_SYSCALL_EXIT, decode_exit, { "id", "ret" } },
	{ "syscalls:sys_enter_*", WR_EVENT_SYSCALL_ENTER, decode_named_enter,
	  { "__syscall_nr|nr", "?__filename_val|__pathname_val|__path_val|__oldname_val" } },
	{ "syscalls:sys_exit_*", WR_EVENT_SYSCALL_EXIT, decode_exit, { "__syscall_nr|nr", "ret" } },
	{ "irq:irq_handler_entry", WR_EVENT_INTERRUPT_ENTER, decode_interrupt,
	  { "irq", "?name" }, WR_INTERRUPT_IRQ },
	{ "irq:irq_handler_exit", WR_EVENT_INTERRUPT_EXIT, decode_interrupt,
	  { "irq" }, WR_INTERRUPT_IRQ },
	{ "irq:softirq_entry", WR_EVENT_INTERRUPT_ENTER, decode_interrupt,
	  { "vec" }, WR_INTERRUPT_SOFTIRQ },
	{ "irq:softirq_exit", WR_EVENT_INTERRUPT_EXIT, decode_interrupt,
	  { "vec" }, WR_INTERRUPT_SOFTIRQ },
	{ "irq_vectors:*_entry", WR_EVENT_INTERRUPT_ENTER, decode_interrupt,
	  { "vector" }, WR_INTERRUPT_VECTOR },
	{ "irq_vectors:*_exit", WR_EVENT_INTERRUPT_EXIT, decode_interrupt,
	  { "vector" }, WR_INTERRUPT_VECTOR },
	{ "sock:inet_sock_set_state", WR_EVENT_SOCKET_STATE, decode_socket,
	  { "skaddr", "oldstate", "newstate", "sport", "dport", "?family", "saddr", "daddr",
	    "?saddr_v6", "?daddr_v6" } },
	// clang-format on
};

/** People name their probes as they like, so any that fetches such a string is taken for one. */
static const struct tracepoint path_probe = {
	"", WR_EVENT_PATH, decode_path, { "pathname|filename|path|name_string|filename_string" }
};

static struct wr_field find_field(const struct wr_format *format, const char *names)
{
	WR_AUTO_FREE char *list = wr_strdup(names + (*names == '?'));
	struct wr_field field = { 0 };

	for (char *rest = list; rest && !field.size;)
		field = wr_format_field(format, strsep(&rest, "|"));
	return field;
}

/** A syscall's arguments are the plain fields after its number. */
static void bind_arguments(struct wr_binding *binding, const struct wr_format *format)
{
	size_t next = FIRST_ARG;

	wr_vec_each(named, &format->fields)
		if (named->field.offset > binding->fields[0].offset && !named->field.dynamic &&
		    next < FIRST_ARG + WR_SYSCALL_ARGS)
			binding->fields[next++] = named->field;
}

static const struct tracepoint *find_row(const char *name, const struct wr_format *format)
{
	for (size_t i = 0; i < WR_COUNT(tracepoints); i++)
		if (fnmatch(tracepoints[i].event, name, 0) == 0)
			return &tracepoints[i];
	if (wr_format_field(format, "__probe_ip").size ||
	    wr_format_field(format, "__probe_func").size || wr_starts_with(name, "probe:"))
		return find_field(format, path_probe.fields[0]).dynamic ? &path_probe : NULL;
	return NULL;
}

static void cover(struct wr_binding *binding, struct wr_field field)
{
	binding->payload_size = wr_max(binding->payload_size, field.offset + field.size);
}

const char *wr_bind_tracepoint(struct wr_binding *binding, const struct wr_format *format)
{
	const struct tracepoint *row = find_row(binding->name, format);

	binding->task = wr_format_field(format, "common_pid");
	binding->flags = wr_format_field(format, "common_flags");
	cover(binding, binding->task);
	cover(binding, binding->flags);
	if (!row) {
		binding->kind = WR_EVENT_ACTIVITY;
		return NULL;
	}
	for (size_t i = 0; i < WR_MOST_BOUND_FIELDS && row->fields[i]; i++) {
		binding->fields[i] = find_field(format, row->fields[i]);
		if (!binding->fields[i].size && row->fields[i][0] != '?')
			return row->fields[i];
	}
	if (row->decode == decode_named_enter)
		bind_arguments(binding, format);
	for (size_t i = 0; i < WR_MOST_BOUND_FIELDS; i++)
		cover(binding, binding->fields[i]);

	const char *star = strchr(row->event, '*');

	if (star)
		binding->detail = wr_strndup(binding->name + (star - row->event),
					     strlen(binding->name) - (strlen(row->event) - 1));
	binding->kind = row->kind;
	binding->decode = row->decode;
	binding->variant = row->variant;
	binding->has_extra = row->decode == decode_switch        ? binding->fields[5].size
			     : row->decode == decode_named_enter ? binding->fields[1].size
								 : false;
	return NULL;
}
