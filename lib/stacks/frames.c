/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From chains to frames: what is left out of them, and whether they are whole. */
#include "stacks/state.h"

/* How far from the outer end one of the first functions may be. */
enum {
	START_UP_FRAMES = 4
};

/* How the functions start through which an event gets from its tracepoint into the recording. */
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

/* Functions at or near the start of a thread. C libraries keep no frame pointers beyond them. */
static const char *const first_functions[] = {
	"main",
	"_start",
	"__libc_start_main",
	"__libc_start_call_main",
	"__libc_init",
	"_dl_start_user",
	"start_thread",
	"thread_start",
	"__start_thread",
	"__pthread_start",
	"clone",
	"clone3",
	"__clone",
	"__clone3",
	"runtime.goexit",
	"runtime.goexit.abi0",
	"runtime.mstart.abi0",
};

static bool is_tracing(const struct wr_frame *frame)
{
	for (size_t i = 0; i < WR_COUNT(tracing_prefixes); i++)
		if (wr_starts_with(frame->function, tracing_prefixes[i]))
			return true;
	return false;
}

static bool is_first_function(const struct wr_frame *frame)
{
	for (size_t i = 0; i < WR_COUNT(first_functions); i++)
		if (wr_equal(frame->function, first_functions[i]))
			return true;
	return false;
}

static const struct wr_frame *frame_at(struct wr_stacks *stacks, struct wr_part part, size_t index)
{
	return wr_name_site(&stacks->namer, part.sites[index]).frames;
}

static bool is_in_libc(const struct wr_frame *frame)
{
	const char *name = wr_basename(frame->binary);

	return wr_starts_with(name, "libc.so") || wr_starts_with(name, "libpthread") ||
	       wr_starts_with(name, "ld-musl");
}

static enum wr_chain_end judge_frame_pointers(struct wr_stacks *stacks, struct wr_part part)
{
	// Beyond the first frame there may be a word of junk.
	const size_t count = part.count - (part.count > 1 && !part.sites[part.count - 1]);
	const struct wr_frame *outermost = frame_at(stacks, part, count - 1);

	for (size_t i = wr_minus(count, START_UP_FRAMES); i < count; i++)
		if (is_first_function(frame_at(stacks, part, i)))
			return WR_CHAIN_WHOLE;
	// A stripped C library has no names for the functions that call main() or start a thread.
	if (count > 1 && !outermost->named && is_in_libc(outermost) &&
	    !is_in_libc(frame_at(stacks, part, count - 2)))
		return WR_CHAIN_WHOLE;
	return WR_CHAIN_BROKEN;
}

enum wr_chain_end wr_stacks_chain_end(struct wr_stacks *stacks, uint32_t chain)
{
	const struct wr_part user = wr_stacks_part(stacks, wr_stacks_parts(stacks, chain).user);

	return user.end == WR_END_UNJUDGED ? judge_frame_pointers(stacks, user) : user.end;
}

static struct wr_part without_tracing(struct wr_stacks *stacks, struct wr_part kernel)
{
	while (kernel.count && is_tracing(frame_at(stacks, kernel, 0))) {
		kernel.sites++;
		kernel.count--;
	}
	return kernel;
}

static size_t count_frames(struct wr_stacks *stacks, struct wr_part part)
{
	size_t count = 0;

	for (size_t i = 0; i < part.count; i++)
		count += wr_name_site(&stacks->namer, part.sites[i]).count;
	return count;
}

static void add_frames(struct wr_stacks *stacks, struct wr_part part, struct wr_named_chain *named)
{
	for (size_t i = part.count; i--;) {
		const struct wr_site_frames site = wr_name_site(&stacks->namer, part.sites[i]);

		for (size_t j = 0; j < site.count; j++) {
			// The tracepoint itself is inlined into the innermost function.
			if (!i && j && site.frames[j].kernel && is_tracing(&site.frames[j]))
				break;
			named->frames[named->count++] = &site.frames[j];
		}
	}
}

struct wr_frames wr_stacks_frames(struct wr_stacks *stacks, uint32_t chain)
{
	struct wr_named_chain *named = wr_vec_at(&stacks->named_chains, chain);

	if (!named->frames) {
		const struct wr_chain parts = wr_stacks_parts(stacks, chain);
		const struct wr_part user = wr_stacks_part(stacks, parts.user);
		const struct wr_part kernel =
			without_tracing(stacks, wr_stacks_part(stacks, parts.kernel));
		const size_t count = count_frames(stacks, user) + count_frames(stacks, kernel);

		named->end = wr_stacks_chain_end(stacks, chain);
		named->frames = wr_alloc(count, sizeof(*named->frames));
		add_frames(stacks, user, named);
		add_frames(stacks, kernel, named);
	}
	return (struct wr_frames){ named->frames, named->count };
}
