/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "base/intern.h"
#include "sources/perf/events/coverage.h"

enum {
	FLAG_HARDIRQ = 0x08,
	FLAG_SOFTIRQ = 0x10,
	FLAG_NMI = 0x40,
};

static void parse_new_formats(struct wr_events *events)
{
	const struct wr_meta *meta = events->meta;

	while (events->formats.count < meta->formats.count) {
		const char *text = meta->formats.data[events->formats.count].text;
		struct wr_format *format = wr_vec_add(&events->formats);

		if (wr_format_parse(text, meta->long_size, format))
			wr_map_set(&events->formats_by_id, format->id,
				   (uint32_t)events->formats.count);
	}
}

static void bind_by_format(struct wr_events *events, struct wr_binding *binding,
			   const struct wr_attr *attr)
{
	const struct wr_meta *meta = events->meta;
	const uint32_t place = wr_map_get(&events->formats_by_id, attr->config);
	const struct wr_format *format = place ? &events->formats.data[place - 1] : NULL;
	const struct wr_format_text *text = place ? &meta->formats.data[place - 1] : NULL;

	binding->kind = WR_EVENT_UNREADABLE;
	if (format)
		binding->name = wr_format("%s:%s", text->system, format->name);
	else
		binding->name = attr->name ? wr_strdup(attr->name)
					   : wr_format("tracepoint %" PRIu64, attr->config);

	const bool has_fields = attr->sample_type & WR_SAMPLE_RAW;
	const char *missing = format && has_fields ? wr_bind_tracepoint(binding, format) : NULL;

	if (binding->kind == WR_EVENT_SWITCH)
		events->states = wr_state_decoder_for(events->contents->kernel, text->text);
	if (binding->kind != WR_EVENT_UNREADABLE)
		return;
	if (wr_starts_with(binding->name, "sched:sched_switch"))
		binding->kind = WR_EVENT_SWITCH_OUT;
	// Where all formats are gone, the reader has said why.
	if (has_fields && (meta->formats.count || attr->name))
		wr_warn(meta->diag,
			"the format of %s %s%s, so its fields cannot be read; copy or record the "
			"file again",
			binding->name, missing ? "has no field " : "is missing or broken",
			missing ? missing : "");
}

/** With only some of the faults, one's address would be taken for another's. */
static bool tells_every_address(const struct wr_attr *attr)
{
	return attr->sample_type & WR_SAMPLE_ADDR && attr->period == 1 && !attr->by_frequency &&
	       !attr->exclude_kernel && !attr->exclude_user;
}

static void bind_counter(struct wr_binding *binding, const struct wr_attr *attr)
{
	const bool software = attr->type == WR_TYPE_SOFTWARE;

	binding->name = attr->name
				? wr_strdup(attr->name)
				: wr_format("event %" PRIu32 ":%" PRIu64, attr->type, attr->config);
	binding->kind = WR_EVENT_ACTIVITY;
	if (wr_equal(binding->name, WR_FACTS_EVENT))
		binding->kind = WR_EVENT_TIME;
	else if (software && attr->config == WR_SOFTWARE_CONTEXT_SWITCHES)
		binding->kind = WR_EVENT_SWITCH_OUT;
	else if (software && attr->config == WR_SOFTWARE_MAJOR_FAULTS && tells_every_address(attr))
		binding->kind = WR_EVENT_MAJOR_FAULT;
	else if (software && attr->config == WR_SOFTWARE_BPF_OUTPUT)
		binding->kind = strstr(binding->name, "offcpu-time") ? WR_EVENT_WHOLE_ABSENCE
								     : WR_EVENT_NOTHING;
	else if (software ? attr->config <= WR_SOFTWARE_TASK_CLOCK
			  : (attr->type == WR_TYPE_HARDWARE && !(uint32_t)attr->config) ||
				    strstr(binding->name, "cycles"))
		binding->kind = WR_EVENT_CPU_SAMPLE;
}

static bool has_chains(const struct wr_attr *attr)
{
	return attr->sample_type & (WR_SAMPLE_CALLCHAIN | WR_SAMPLE_STACK_USER);
}

static void note_switches(struct wr_events *events, const struct wr_binding *binding,
			  const struct wr_attr *attr)
{
	struct wr_contents *contents = events->contents;
	const bool tracepoint = attr->type == WR_TYPE_TRACEPOINT;

	contents->switches |= tracepoint;
	contents->context_switch_counter |= !tracepoint;
	contents->switch_fields |= binding->kind == WR_EVENT_SWITCH;
	contents->switch_delays |= binding->has_extra;
	contents->switch_chains |= has_chains(attr);
	contents->switch_registers |= attr->sample_type & WR_SAMPLE_REGS_USER &&
				      attr->sample_type & WR_SAMPLE_CALLCHAIN &&
				      !attr->no_kernel_frames;
	contents->switches_filtered |= binding->filtered;
	events->has_every_switch |= tracepoint && !binding->filtered && !binding->sampled;
	contents->switches_sampled =
		(contents->switches_sampled || binding->sampled) && !events->has_every_switch;
}

static void note_contents(struct wr_events *events, const struct wr_binding *binding,
			  const struct wr_attr *attr)
{
	struct wr_contents *contents = events->contents;
	const enum wr_event_kind kind = binding->kind;

	contents->switch_records |= attr->context_switch;
	contents->times |= (attr->sample_type & WR_SAMPLE_TIME) != 0;
	if (binding->silent || kind == WR_EVENT_NOTHING)
		return;
	if (kind == WR_EVENT_SWITCH || kind == WR_EVENT_SWITCH_OUT)
		note_switches(events, binding, attr);
	if (kind == WR_EVENT_WAKING || kind == WR_EVENT_WAKEUP || kind == WR_EVENT_DELAY)
		contents->wakeup_chains |= has_chains(attr);
	contents->stack_dumps |= wr_attr_is_unwound(&events->meta->attrs, attr);
	contents->wakeups |= kind == WR_EVENT_WAKING || kind == WR_EVENT_WAKEUP;
	contents->delays |= kind == WR_EVENT_DELAY;
	contents->delays_filtered |= kind == WR_EVENT_DELAY && binding->filtered;
	contents->off_cpu |= kind == WR_EVENT_WHOLE_ABSENCE;
	contents->syscalls |= kind == WR_EVENT_SYSCALL_ENTER || kind == WR_EVENT_SYSCALL_EXIT;
	contents->all_syscall_entries |= kind == WR_EVENT_SYSCALL_ENTER && !binding->detail;
	contents->all_syscall_exits |= kind == WR_EVENT_SYSCALL_EXIT && !binding->detail;
	contents->syscalls_filtered |=
		wr_starts_with(binding->name, "raw_syscalls:") && binding->filtered;
	contents->paths |=
		kind == WR_EVENT_PATH || (kind == WR_EVENT_SYSCALL_ENTER && binding->has_extra);
	contents->sockets |= kind == WR_EVENT_SOCKET_STATE;
	contents->major_faults |= kind == WR_EVENT_MAJOR_FAULT;
	contents->interrupts |= kind == WR_EVENT_INTERRUPT_ENTER;
	contents->migrations |= kind == WR_EVENT_MIGRATE;
	contents->cpu_samples |= kind == WR_EVENT_CPU_SAMPLE;
	if (wr_starts_with(binding->name, "sched:sched_stat_")) {
		events->has_stats = true;
		events->has_other_stats |= kind != WR_EVENT_DELAY;
	}
}

static void pair_syscall_events(struct wr_events *events)
{
	struct wr_pool exits = { 0 };

	wr_vec_each(binding, &events->bindings)
		if (binding->kind == WR_EVENT_SYSCALL_EXIT && binding->detail && !binding->silent)
			wr_intern_text(&exits, binding->detail);
	wr_vec_each(binding, &events->bindings)
		binding->has_exit = events->contents->all_syscall_exits ||
				    (binding->detail && wr_pool_find(&exits, binding->detail,
								     strlen(binding->detail)));
	wr_pool_free(&exits);
}

/** A pipe may describe further events at any time. */
static void bind_new_attrs(struct wr_events *events)
{
	const struct wr_meta *meta = events->meta;
	const size_t known = events->bindings.count;

	parse_new_formats(events);
	while (events->bindings.count < meta->attrs.list.count) {
		const struct wr_attr *attr = meta->attrs.list.data[events->bindings.count];
		struct wr_binding *binding = wr_vec_add(&events->bindings);

		if (attr->type == WR_TYPE_TRACEPOINT)
			bind_by_format(events, binding, attr);
		else
			bind_counter(binding, attr);
		wr_coverage_assess(events, binding, attr);
	}
	wr_coverage_merge_copies(events);
	for (size_t i = known; i < events->bindings.count; i++)
		note_contents(events, &events->bindings.data[i], meta->attrs.list.data[i]);
	events->contents->formats = meta->formats.count;
	events->contents->kernel_is_32bit = meta->long_size == 4;
	pair_syscall_events(events);
}

void wr_events_create(const struct wr_meta *meta, struct wr_contents *contents,
		      struct wr_events **ret)
{
	struct wr_events *events = *ret = wr_new(struct wr_events);

	events->meta = meta;
	events->contents = contents;
	events->contents->kernel = wr_kernel_version(meta->machine.release);
	events->states.certain = true;
	bind_new_attrs(events);
	// A view may refuse the recording unread, and this is then the cause.
	wr_coverage_explain(events);
}

void wr_events_destroy(struct wr_events *events)
{
	if (!events)
		return;
	wr_vec_each(binding, &events->bindings) {
		free(binding->name);
		free(binding->detail);
	}
	wr_vec_free(&events->bindings);
	wr_vec_each(format, &events->formats)
		wr_format_free(format);
	wr_vec_free(&events->formats);
	wr_map_free(&events->formats_by_id);
	wr_map_free(&events->latest_copies);
	wr_map_free(&events->firings_by_cpu);
	wr_vec_free(&events->firings);
	wr_vec_free(&events->words);
	wr_fact_store_free(&events->facts);
	free(events);
}

const char *wr_events_name(const struct wr_events *events, const struct wr_attr *attr)
{
	return attr->index < events->bindings.count ? events->bindings.data[attr->index].name : "";
}

/** The older layout is a plain sample. The newer keeps all in RAW, and its own task is perf. */
static void decode_off_cpu(struct wr_events *events, const struct wr_record *record,
			   struct wr_event *event)
{
	const bool summed = record->time >= WR_FAKE_TIME;

	event->kind = summed ? WR_EVENT_SUMMED_ABSENCES : WR_EVENT_WHOLE_ABSENCE;
	event->wait =
		(struct wr_measured_wait){ WR_STATE_WAITING, record->period, record->sample.chain };
	if (!(record->attr->sample_type & WR_SAMPLE_RAW))
		return;

	struct wr_cursor raw =
		wr_cursor_over(record->raw, record->raw_size, events->meta->attrs.swap);
	const uint64_t ids = wr_take64(&raw);

	event->pid = (int32_t)(summed ? ids : ids >> 32);
	event->tid = (int32_t)(summed ? ids >> 32 : ids);
	event->wait.length = wr_take64(&raw);
	events->words.count = 0;
	for (uint64_t count = wr_take64(&raw); count && !raw.failed; count--)
		wr_vec_push(&events->words, wr_take64(&raw));
	event->wait.chain =
		(struct wr_words){ (const uint8_t *)events->words.data, events->words.count };
	if (raw.failed) {
		events->short_payloads++;
		event->kind = WR_EVENT_NOTHING;
	}
}

static void decode_fact(struct wr_events *events, const struct wr_record *record,
			struct wr_event *event)
{
	event->sample = &wr_no_sample;
	if (wr_fact_read(wr_cursor_over(record->raw, record->raw_size, events->meta->attrs.swap),
			 &events->facts, event))
		return;
	events->short_payloads++;
	event->kind = WR_EVENT_TIME;
}

/** A sample that has no tracepoint fields to go by. */
static void decode_plain_sample(struct wr_events *events, const struct wr_record *record,
				struct wr_event *event)
{
	if (event->kind == WR_EVENT_WHOLE_ABSENCE)
		decode_off_cpu(events, record, event);
	else if (event->kind == WR_EVENT_TIME)
		decode_fact(events, record, event);
	else if (event->kind == WR_EVENT_CPU_SAMPLE)
		event->weight = record->period;
	else if (event->kind == WR_EVENT_SWITCH_OUT)
		event->switch_out.from_counter = record->attr->type != WR_TYPE_TRACEPOINT;
	else if (event->kind == WR_EVENT_MAJOR_FAULT)
		event->fault_address = record->address;
	else if (event->kind == WR_EVENT_UNREADABLE)
		event->unreadable_type = record->attr->index;
}

static const struct wr_binding *binding_of(struct wr_events *events, const struct wr_attr *attr)
{
	if (wr_unlikely(attr->index >= events->bindings.count))
		bind_new_attrs(events);
	return &events->bindings.data[attr->index];
}

static void decode_sample(struct wr_events *events, const struct wr_record *record,
			  struct wr_event *event)
{
	const struct wr_binding *binding = binding_of(events, record->attr);
	const struct wr_payload payload = { record->raw, (uint32_t)record->raw_size,
					    events->meta->attrs.swap };

	events->record = record;
	event->kind = binding->kind;
	event->sample = &record->sample;
	if (wr_unlikely(!binding->payload_size)) {
		decode_plain_sample(events, record, event);
		return;
	}
	if (wr_unlikely(payload.size < binding->payload_size)) {
		events->short_payloads++;
		event->kind = WR_EVENT_NOTHING;
		return;
	}

	const uint64_t flags = wr_likely(binding->flags.size == 1)
				       ? payload.bytes[binding->flags.offset]
				       : wr_field_number(&binding->flags, payload);

	if (binding->task.size)
		event->global_tid = (int32_t)wr_field_number(&binding->task, payload);
	if (flags & (FLAG_HARDIRQ | FLAG_SOFTIRQ | FLAG_NMI))
		event->context = flags & (FLAG_HARDIRQ | FLAG_NMI) ? WR_IN_HARDIRQ : WR_IN_SOFTIRQ;
	if (binding->decode)
		binding->decode(events, binding, payload, event);
	else
		decode_plain_sample(events, record, event);
}

/** Throttling a CPU profile, or an event that we do not use, makes no hole in the timeline. */
static bool is_evidence(enum wr_event_kind kind)
{
	return kind != WR_EVENT_NOTHING && kind != WR_EVENT_ACTIVITY && kind != WR_EVENT_CPU_SAMPLE;
}

static enum wr_event_kind decode_bookkeeping(struct wr_events *events,
					     const struct wr_record *record, struct wr_event *event)
{
	switch (record->type) {
	case WR_RECORD_MMAP:
		event->mmap = record->mmap;
		// simpleperf dates JIT code by when it was compiled, which may be days earlier.
		event->is_backdated = events->meta->simpleperf;
		return WR_EVENT_MMAP;
	case WR_RECORD_KSYMBOL:
		event->ksymbol = record->ksymbol;
		return WR_EVENT_KSYMBOL;
	case WR_RECORD_COMM:
		event->comm = record->comm;
		return WR_EVENT_COMM;
	case WR_RECORD_FORK:
	case WR_RECORD_EXIT:
		event->task = record->task;
		return record->type == WR_RECORD_FORK ? WR_EVENT_FORK : WR_EVENT_EXIT;
	case WR_RECORD_DEFERRED_CHAIN:
		event->deferred = record->deferred;
		return WR_EVENT_DEFERRED_CHAIN;
	case WR_RECORD_HOLE:
		event->hole = record->hole;
		return WR_EVENT_HOLE;
	case WR_RECORD_THROTTLE:
	case WR_RECORD_UNTHROTTLE:
		event->throttle.counter = record->attr->index;
		event->throttle.makes_hole = is_evidence(binding_of(events, record->attr)->kind);
		return record->type == WR_RECORD_THROTTLE ? WR_EVENT_THROTTLE : WR_EVENT_UNTHROTTLE;
	default:
		return WR_EVENT_TIME;
	}
}

void wr_events_decode(struct wr_events *events, const struct wr_record *record,
		      struct wr_event *ret)
{
	ret->mode = record->mode;
	ret->time = record->time;
	ret->pid = record->pid;
	ret->tid = record->tid;
	ret->cpu = record->cpu;
	ret->global_tid = -1;
	ret->context = WR_IN_TASK;
	if (wr_likely(record->type == WR_RECORD_SAMPLE)) {
		decode_sample(events, record, ret);
	} else if (wr_likely(record->type == WR_RECORD_SWITCH)) {
		ret->kind = WR_EVENT_SWITCH_NOTICE;
		ret->sample = &wr_no_sample;
		ret->notice = record->context_switch;
	} else {
		ret->sample = &wr_no_sample;
		ret->kind = decode_bookkeeping(events, record, ret);
	}
	// --off-cpu gives its sums made-up times, to sort them last. No other event may have one.
	if (wr_unlikely(record->time >= WR_FAKE_TIME)) {
		ret->time = 0;
		ret->kind = ret->kind == WR_EVENT_SUMMED_ABSENCES ? ret->kind : WR_EVENT_TIME;
	}
}

bool wr_events_want_preview(const struct wr_events *events)
{
	return !events->states.certain;
}

void wr_events_end_preview(struct wr_events *events)
{
	events->short_payloads = 0;
	wr_vec_each(firing, &events->firings)
		*firing = (struct wr_firing){ 0 };
}

void wr_events_explain(const struct wr_events *events)
{
	struct wr_diag *diag = events->meta->diag;

	if (events->short_payloads)
		wr_warn(diag,
			"%" PRIu64 " sample%s did not fit the recorded format and had to be left "
			"out; copy or record the file again",
			events->short_payloads, wr_plural(events->short_payloads));
	if (events->meta->packing.shed)
		wr_warn(diag,
			"the recorder fell behind, and to lose no events kept only one user frame of %" PRIu64
			" call chain%s; give it a CPU of its own, or record with --light",
			events->meta->packing.shed, wr_plural(events->meta->packing.shed));
	if (events->contents->injected && events->has_other_stats)
		wr_warn(diag, "`perf inject -s` has mixed running or run-queue time into these "
			      "waits, so they may be too long; open the file that it was given");
	if (!events->states.certain && events->states.encoding == WR_ENCODING_SHIFTED)
		wr_note(diag,
			"task states are read as mainline Linux %s wrote them; if its vendor "
			"changed that, sleep shows as preempted; recording with -a settles it",
			events->meta->machine.release ? events->meta->machine.release : "4.15");
}
