/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/events/coverage.h"

#include "base/intern.h"

static const struct wr_attr *attr_of(const struct wr_events *events,
				     const struct wr_binding *binding)
{
	return events->meta->attrs.list.data[binding - events->bindings.data];
}

/** Whether an event of this kind would be counted twice if it came twice. */
static bool is_counted(enum wr_event_kind kind)
{
	return wr_is_observation(kind) && kind != WR_EVENT_NOTHING && kind != WR_EVENT_ACTIVITY &&
	       kind != WR_EVENT_UNREADABLE;
}

/** The events of single syscalls, and probes in programs, count as firing in user mode. */
static bool fires_only_in_kernel(const struct wr_binding *binding)
{
	const enum wr_event_kind kind = binding->kind;

	if (kind == WR_EVENT_SYSCALL_ENTER || kind == WR_EVENT_SYSCALL_EXIT)
		return !binding->detail;
	return is_counted(kind) && kind != WR_EVENT_CPU_SAMPLE && kind != WR_EVENT_PATH &&
	       kind != WR_EVENT_WHOLE_ABSENCE;
}

/** The same for all copies of an event. The two clocks are one, but :u and :k add up. */
static uint64_t identity_of(const struct wr_binding *binding, const struct wr_attr *attr)
{
	const bool ticks = binding->kind == WR_EVENT_CPU_SAMPLE;
	const uint64_t parts[] = {
		attr->type,
		ticks && attr->type == WR_TYPE_SOFTWARE ? WR_SOFTWARE_CPU_CLOCK : attr->config,
		ticks && attr->exclude_kernel,
		ticks && attr->exclude_user,
		binding->kind == WR_EVENT_WHOLE_ABSENCE,
	};

	return wr_hash(parts, sizeof(parts));
}

void wr_coverage_assess(struct wr_events *events, struct wr_binding *binding,
			const struct wr_attr *attr)
{
	const uint64_t identity = identity_of(binding, attr);
	const uint32_t latest = wr_map_get(&events->latest_copies, identity);
	const bool is_paced = binding->kind == WR_EVENT_CPU_SAMPLE;

	binding->first_copy = latest ? events->bindings.data[latest - 1].first_copy : attr->index;
	binding->copy = latest ? events->bindings.data[latest - 1].copy + 1 : 0;
	wr_map_set(&events->latest_copies, identity, attr->index + 1);
	if (!is_counted(binding->kind))
		return;
	binding->silent = (!attr->period && binding->kind != WR_EVENT_WHOLE_ABSENCE) ||
			  (attr->exclude_kernel && fires_only_in_kernel(binding));
	binding->filtered = attr->type == WR_TYPE_TRACEPOINT &&
			    wr_meta_is_filtered(events->meta, binding->name, binding->copy);
	// A sample that holds its period is taken for every event, whatever -c says.
	binding->sampled =
		!is_paced && (attr->by_frequency ||
			      (attr->period > 1 && !(attr->sample_type & WR_SAMPLE_PERIOD)));
}

/* Copies */

static bool has_user_frames(const struct wr_attr *attr)
{
	return attr->sample_type & WR_SAMPLE_STACK_USER ||
	       (attr->sample_type & WR_SAMPLE_CALLCHAIN && !attr->no_user_frames);
}

/** Higher is better. A stack dump gives user frames even where there are no frame pointers. */
static unsigned int chain_rank(const struct wr_events *events, const struct wr_binding *binding)
{
	const struct wr_attr *attr = attr_of(events, binding);

	return 4U * has_user_frames(attr) + 2U * wr_attr_is_unwound(&events->meta->attrs, attr) +
	       (attr->sample_type & WR_SAMPLE_CALLCHAIN && !attr->no_kernel_frames ? 1U : 0);
}

static bool is_whole(const struct wr_binding *binding)
{
	return !binding->filtered && !binding->sampled;
}

static bool is_better(const struct wr_events *events, const struct wr_binding *a,
		      const struct wr_binding *b)
{
	if (is_whole(a) != is_whole(b))
		return is_whole(a);
	if (!a->decode != !b->decode)
		return a->decode;
	return chain_rank(events, a) > chain_rank(events, b);
}

static struct wr_firing *last_firing(struct wr_events *events, const struct wr_binding *binding,
				     const struct wr_event *event)
{
	// An interrupt can fire the same event between two of a task's copies.
	const uint64_t key = wr_pair(binding->first_copy << 2 | (uint32_t)event->context,
				     (uint32_t)(event->cpu >= 0 ? event->cpu : event->tid));
	const uint32_t place = wr_map_get(&events->firings_by_cpu, key);

	if (place)
		return &events->firings.data[place - 1];
	wr_map_set(&events->firings_by_cpu, key, (uint32_t)events->firings.count + 1);
	return wr_vec_add(&events->firings);
}

/** The kernel hands one firing to the copies in a row, each once, with the same payload. */
static void decode_copy(struct wr_events *events, const struct wr_binding *binding,
			struct wr_payload payload, struct wr_event *event)
{
	const struct wr_firing now = { wr_hash(payload.bytes, payload.size),
				       UINT64_C(1) << binding->copy % 64,
				       chain_rank(events, binding) };
	struct wr_firing *last = last_firing(events, binding, event);

	binding->decode_fields(events, binding, payload, event);
	if (last->payload_hash != now.payload_hash || last->told_by & now.told_by) {
		*last = now;
		return;
	}
	last->told_by |= now.told_by;
	event->retold_kind = event->kind;
	event->kind = now.chain_rank > last->chain_rank ? WR_EVENT_RETOLD : WR_EVENT_NOTHING;
	last->chain_rank = (unsigned int)wr_max(last->chain_rank, now.chain_rank);
}

static void watch_for_copies(struct wr_binding *binding)
{
	if (binding->decode_fields)
		return;
	binding->decode_fields = binding->decode;
	binding->decode = decode_copy;
}

/** Whether a copy may tell of a firing that the best one misses, or has a better chain for some. */
static bool adds_to(const struct wr_events *events, const struct wr_binding *copy,
		    const struct wr_binding *best)
{
	if (!copy->decode || !best->decode)
		return false;
	return !is_whole(best) ||
	       (!copy->sampled && chain_rank(events, copy) > chain_rank(events, best));
}

static bool takes_part(const struct wr_binding *binding)
{
	return is_counted(binding->kind) && !binding->silent;
}

void wr_coverage_merge_copies(struct wr_events *events)
{
	WR_AUTO_FREE struct wr_binding **bests = wr_alloc(events->bindings.count, sizeof(*bests));

	wr_vec_each(binding, &events->bindings) {
		struct wr_binding **best = &bests[binding->first_copy];

		if (takes_part(binding) && (!*best || is_better(events, binding, *best)))
			*best = binding;
	}
	wr_vec_each(binding, &events->bindings) {
		struct wr_binding *best = bests[binding->first_copy];

		if (!takes_part(binding) || binding == best)
			continue;
		if (adds_to(events, binding, best)) {
			watch_for_copies(best);
			watch_for_copies(binding);
			binding->filtered &= !is_whole(best);
		} else {
			binding->kind = WR_EVENT_NOTHING;
			binding->decode = NULL;
		}
	}
}

/* What to tell the user */

static bool is_switch(const struct wr_binding *binding)
{
	return binding->kind == WR_EVENT_SWITCH || binding->kind == WR_EVENT_SWITCH_OUT;
}

/** sched_switch tells all that the counter would. */
static bool is_made_up_for(const struct wr_events *events, const struct wr_binding *silent)
{
	wr_vec_each(other, &events->bindings)
		if (takes_part(other) &&
		    (other->first_copy == silent->first_copy ||
		     (silent->kind == WR_EVENT_SWITCH_OUT && other->kind == WR_EVENT_SWITCH)))
			return true;
	return false;
}

/** The first event that takes no samples for the one reason or the other; NULL if none is missed.
 */
static const char *first_silent(const struct wr_events *events, bool only_counts)
{
	wr_vec_each(binding, &events->bindings) {
		const struct wr_attr *attr = attr_of(events, binding);

		if (binding->silent && !attr->period == only_counts &&
		    binding->kind != WR_EVENT_CPU_SAMPLE && !is_made_up_for(events, binding))
			return binding->name;
	}
	return NULL;
}

static void explain_chains(const struct wr_events *events)
{
	bool any = false, kernel = false, user = false;

	wr_vec_each(binding, &events->bindings) {
		const struct wr_attr *attr = attr_of(events, binding);

		if (!takes_part(binding) || !is_switch(binding) ||
		    !(attr->sample_type & WR_SAMPLE_CALLCHAIN))
			continue;
		any = true;
		kernel |= !attr->no_kernel_frames;
		user |= has_user_frames(attr);
	}
	if (any && !kernel)
		wr_note(events->meta->diag,
			"the chains have no kernel frames, which tell a wait's syscall and I/O "
			"waits from others; record without --user-callchains");
	if (any && !user)
		wr_note(events->meta->diag, "the chains have none of the program's own frames; "
					    "record without --kernel-callchains");
}

static void explain_cpu_samples(const struct wr_events *events)
{
	bool kernel = false, user = false;

	wr_vec_each(binding, &events->bindings) {
		if (!takes_part(binding) || binding->kind != WR_EVENT_CPU_SAMPLE)
			continue;
		kernel |= !attr_of(events, binding)->exclude_kernel;
		user |= !attr_of(events, binding)->exclude_user;
	}
	if (kernel != user && wr_has_waits(events->contents))
		wr_note(events->meta->diag,
			"CPU samples were taken only in %s, so --wall puts all running time there; "
			"record without %s",
			user ? "user code" : "the kernel",
			user ? "--all-user or :u, as root" : "--all-kernel or :k");
}

void wr_coverage_explain(const struct wr_events *events)
{
	const char *counted = first_silent(events, true), *confined = first_silent(events, false);

	if (counted)
		wr_warn(events->meta->diag,
			"%s was only counted, as in a group whose leader takes the samples (:S), so "
			"nothing tells when it fired; record it outside the group",
			counted);
	if (confined)
		wr_warn(events->meta->diag,
			"%s fires in the kernel, but was recorded for user code only, so it has no "
			"samples; record without --all-user or :u, and as root, since perf adds :u "
			"for other users",
			confined);
	explain_chains(events);
	explain_cpu_samples(events);
}
