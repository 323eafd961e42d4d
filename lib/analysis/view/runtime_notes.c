/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/view/runtime_notes.h"

enum {
	/** To look at every process of a large build would take longer than the view. */
	MOST_PROCESSES = 256
};

unsigned int wr_runtimes_shown(struct wr_scope *scope)
{
	struct wr_map seen = { 0 };
	unsigned int runtimes = 0;

	for (uint32_t id = 1; id <= scope->facts->threads && seen.count < MOST_PROCESSES; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);

		if (!thread->recorded || wr_map_get(&seen, (uint32_t)thread->pid) ||
		    !wr_scope_shows_thread(scope, thread, thread->comm))
			continue;
		wr_map_set(&seen, (uint32_t)thread->pid, 1);
		runtimes |= wr_stacks_runtimes(scope->stacks, thread->pid);
	}
	wr_map_free(&seen);
	return runtimes;
}

static void note_interpreters(struct wr_reading *reading, unsigned int runtimes)
{
	if (runtimes & WR_HAS_NAMELESS_NODE && reading->scope.contents->switch_chains)
		wr_note(&reading->diag,
			"no chain has a JavaScript function; Node shows those only with `waitreport record --jit`");
	if (runtimes & WR_HAS_NAMELESS_PYTHON && reading->scope.contents->switch_chains)
		wr_note(&reading->diag,
			"the chains have Python's interpreter, but not the functions that it runs; with Python 3.12 or later, `waitreport record --jit` or `python -X perf` adds those%s",
			runtimes & WR_HAS_ASYNCIO ? ", though never a coroutine that is suspended"
						  : "");
}

void wr_note_interpreters(struct wr_reading *reading)
{
	note_interpreters(reading, wr_runtimes_shown(&reading->scope));
}

void wr_note_runtimes(struct wr_reading *reading)
{
	const unsigned int runtimes = wr_runtimes_shown(&reading->scope);

	note_interpreters(reading, runtimes);
	if (runtimes & (WR_HAS_ASYNCIO | WR_HAS_NODE))
		wr_note(&reading->diag,
			"in %s, a coroutine that awaits is on no thread's stack, so its wait shows as the event loop's poll, by peer if there is one; a function of yours that is named here has blocked its thread",
			runtimes & WR_HAS_ASYNCIO ? "asyncio" : "Node");
	if (runtimes & WR_HAS_GO)
		wr_note(&reading->diag,
			"a goroutine that waits for the network, a timer, a channel or a mutex is on no thread's stack, so only those that block in a syscall are named; Go's execution trace has the others");
}
