/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/chains/frames.h"

/*
 * Prefixes of the kernel functions through which an event gets from its tracepoint into the
 * recording.
 */
static const char *const tracing_prefixes[] = {
	"perf_trace_",
	"__traceiter_",
	"trace_",
	"__do_trace_",
	"do_perf_trace_",
	"__probestub_",
	"perf_tp_event",
	"perf_swevent",
	"___perf_sw_event",
	"__perf_sw_event",
	"perf_sw_event",
	"__perf_event_task_sched_",
	"perf_event_task_sched_",
	"perf_event_output",
	"__perf_event_overflow",
	"perf_prepare_sample",
	"perf_callchain",
	"get_perf_callchain",
	"perf_fetch_caller_regs",
	"perf_syscall_enter",
	"perf_syscall_exit",
	"__bpf_trace_",
	"bpf_trace_run",
};

void wr_frame_lists_deinit(struct wr_frame_lists *lists)
{
	wr_vec_each(list, &lists->by_chain)
		free(list->frames);
	wr_vec_free(&lists->by_chain);
	wr_vec_each(frames, &lists->retired)
		free(*frames);
	wr_vec_free(&lists->retired);
}

void wr_frame_lists_forget(struct wr_frame_lists *lists)
{
	wr_namer_forget_kernel(lists->namer);
	wr_vec_each(list, &lists->by_chain) {
		wr_vec_push(&lists->retired, list->frames);
		*list = (struct wr_frame_list){ 0 };
	}
}

static bool is_tracing(const struct wr_frame *frame)
{
	for (size_t i = 0; i < WR_COUNT(tracing_prefixes); i++)
		if (wr_starts_with(frame->function, tracing_prefixes[i]))
			return true;
	return false;
}

static struct wr_chain_part without_tracing(struct wr_namer *namer, struct wr_chain_part kernel)
{
	while (kernel.count && is_tracing(wr_name_site(namer, kernel.sites[0]).frames)) {
		kernel.sites++;
		kernel.count--;
	}
	return kernel;
}

static size_t count_frames(struct wr_namer *namer, struct wr_chain_part part)
{
	size_t count = 0;

	for (size_t i = 0; i < part.count; i++)
		count += wr_name_site(namer, part.sites[i]).count;
	return count;
}

static void add_frames(struct wr_namer *namer, struct wr_chain_part part,
		       struct wr_frame_list *list)
{
	for (size_t i = part.count; i--;) {
		const struct wr_site_frames site = wr_name_site(namer, part.sites[i]);

		for (size_t j = 0; j < site.count; j++) {
			// The tracepoint itself is inlined into the innermost function.
			if (!i && j && site.frames[j].kernel && is_tracing(&site.frames[j]))
				break;
			list->frames[list->count++] = &site.frames[j];
		}
	}
}

static void make_list(struct wr_frame_lists *lists, uint32_t chain, struct wr_frame_list *list)
{
	struct wr_namer *namer = lists->namer;
	const struct wr_chain_parts parts = wr_stored_chain(lists->store, chain);
	const struct wr_chain_part user = wr_stored_part(lists->store, parts.user);
	const struct wr_chain_part kernel =
		without_tracing(namer, wr_stored_part(lists->store, parts.kernel));
	const size_t count = count_frames(namer, user) + count_frames(namer, kernel);

	list->frames = wr_alloc(count, sizeof(*list->frames));
	add_frames(namer, user, list);
	add_frames(namer, kernel, list);
}

struct wr_frames wr_frames_of_chain(struct wr_frame_lists *lists, uint32_t chain)
{
	struct wr_frame_list *list = wr_vec_at(&lists->by_chain, chain);

	if (!list->frames)
		make_list(lists, chain, list);
	return (struct wr_frames){ list->frames, list->count };
}
