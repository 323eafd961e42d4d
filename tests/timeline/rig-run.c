/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the rig's events through a timeline, and keeps the spans that come out. */
#include "rig.h"
#include "timeline/timeline.h"

struct collector {
	struct wr_stacks *stacks;
	struct wr_timeline *timeline;
	struct spans spans;
};

static const char *chain_text(struct wr_stacks *stacks, uint32_t chain)
{
	const struct wr_frames frames = wr_stacks_frames(stacks, chain);
	char *joined = wr_strdup("");

	for (size_t i = 0; i < frames.count; i++)
		wr_append(&joined, "%s%s", i ? ";" : "", frames.frames[i]->function);
	return keep(joined);
}

static const char *waker_text(const struct collector *collector, const struct wr_waker *waker)
{
	char *words = waker->thread ? wr_format("%s %d",
						wr_timeline_text(collector->timeline, waker->name),
						waker->thread->tid)
				    : wr_strdup(wr_waker_kind_name(waker->kind));

	if (waker->inferred)
		wr_append(&words, " inferred");
	if (waker->chain)
		wr_append(&words, " in %s", chain_text(collector->stacks, waker->chain));
	return keep(words);
}

static const char *name_text(const struct collector *collector, uint32_t name)
{
	return text("%s", wr_timeline_text(collector->timeline, name));
}

static void collect_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct collector *collector = arg;
	const char *before = collector->spans.syscalls;

	collector->spans.syscalls = text(
		"%s%s%s%s", before, *before ? " " : "", name_text(collector, syscall->resumes),
		syscall->has_args && syscall->args[0] ? text("(%#" PRIx64 ")", syscall->args[0])
						      : "");
}

static void collect(void *arg, const struct wr_span *span)
{
	struct collector *collector = arg;

	*wr_vec_add(&collector->spans.all) = (struct span){
		.start = span->start,
		.end = span->end,
		.pid = span->thread->pid,
		.tid = span->thread->tid,
		.state = span->state,
		.bound = span->bound,
		.ended_by = span->ended_by,
		.comm = name_text(collector, span->comm),
		.chain = chain_text(collector->stacks, span->chain),
		.waker = waker_text(collector, &span->waker),
		.syscall = name_text(collector, wr_span_syscall(collector->timeline, span)),
	};
}

static char *list_kernel_symbols(const struct wr_pool *functions)
{
	const uint32_t count = wr_pool_count(functions);
	char *lines = wr_format("%" PRIx64 " T _text\n", kernel_address(0));

	for (uint32_t i = 1; i <= count; i++)
		wr_append(&lines, "%" PRIx64 " T %s\n", kernel_address(i),
			  wr_pool_text(functions, i));
	wr_append(&lines, "%" PRIx64 " T _etext\n", kernel_address(count + 1));
	return keep(lines);
}

/* Of two pointers into the rig's events. */
static int earlier_first(const void *left, const void *right)
{
	const struct wr_event *a = *(const struct wr_event *const *)left;
	const struct wr_event *b = *(const struct wr_event *const *)right;

	return wr_compare(a->time, b->time) ?: (a > b) - (a < b);
}

static void feed_in_order(const struct rig *t, const struct collector *collector)
{
	WR_VEC(const struct wr_event *) order = { 0 };

	wr_vec_each(event, &t->events)
		wr_vec_push(&order, event);
	wr_vec_sort(&order, earlier_first);
	wr_vec_each(event, &order) {
		wr_stacks_apply(collector->stacks, *event);
		wr_timeline_feed(collector->timeline, *event);
	}
	wr_vec_free(&order);
}

struct spans spans_of(struct rig *t)
{
	static const struct wr_stacks_options options;
	struct collector collector = { .spans.warnings = "", .spans.syscalls = "" };
	struct wr_diag diag = { 0 };

	t->machine.kallsyms = list_kernel_symbols(&t->kernel_functions);
	wr_stacks_create(&t->machine, &options, &diag, &collector.stacks);
	wr_timeline_create(&t->description, collector.stacks, &diag, &collector.timeline);
	wr_timeline_add_sink(collector.timeline, (struct wr_sink){
							 .arg = &collector,
							 .wants = WR_WANT_CHAINS | WR_WANT_WAKERS |
								  WR_WANT_WAKER_CHAINS,
							 .span = collect,
							 .syscall = collect_syscall,
						 });
	feed_in_order(t, &collector);
	wr_timeline_finish(collector.timeline);
	for (uint32_t i = 1; i <= wr_pool_count(&diag.warnings); i++)
		collector.spans.warnings =
			text("%s%s\n", collector.spans.warnings, wr_pool_text(&diag.warnings, i));

	collector.spans.pid_namespace = wr_timeline_facts(collector.timeline)->pid_namespace;
	wr_timeline_destroy(collector.timeline);
	wr_stacks_destroy(collector.stacks);
	wr_diag_free(&diag);
	keep(collector.spans.all.data);
	assert_in_order(&collector.spans);
	return collector.spans;
}

struct spans finish(struct rig *t)
{
	exit_thread(t, AT(100, 0, APP));
	return spans_of(t);
}
