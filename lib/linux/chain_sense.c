/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/chain_sense.h"

#include "base/name_list.h"

/* Other architectures' chains can hold a stale link register, which looks like one more caller. */
static bool has_exact_chains(const char *arch)
{
	return arch && wr_name_in(arch, "x86_64 aarch64 arm64");
}

/* The tracing code's names change often, so this errs on the side of yes. */
static bool may_be_tracing(const char *function)
{
	return strstr(function, "perf_") || strstr(function, "trace") ||
	       strstr(function, "probe") || strstr(function, "trampoline") ||
	       wr_name_in(function, "return_to_handler");
}

static bool switches(const char *function)
{
	return wr_name_in(function, "__schedule schedule context_switch prepare_task_switch "
				    "finish_task_switch thread_return __sched_text_start");
}

static bool wakes(const char *function)
{
	return strstr(function, "wake") || strstr(function, "ttwu") || strstr(function, "sched");
}

/* Whether one of the first `tries` functions outside the tracing code passes a test. */
static bool starts_in(bool (*test)(const char *), size_t tries, const char *const *functions,
		      size_t count)
{
	size_t tried = 0;

	for (size_t i = 0; i < count && tried < tries; i++) {
		if (may_be_tracing(functions[i]))
			continue;
		if (test(functions[i]))
			return true;
		tried++;
	}
	return !tried;
}

static bool may_call(const char *caller, const char *callee)
{
	if (may_be_tracing(caller))
		return true;
	if (wr_equal(caller, callee))
		return !wr_name_in(caller, "schedule* io_schedule* ksys_* __sys_* __x64_sys_* "
					   "__arm64_sys_* do_nanosleep hrtimer_nanosleep do_futex");
	// These reach the scheduler by another way.
	if (wr_equal(callee, "schedule"))
		return !wr_name_in(caller, "preempt_schedule* schedule_idle io_schedule_timeout");
	if (wr_equal(callee, "x64_sys_call"))
		return wr_name_in(caller, "do_syscall_* __do_syscall_* entry_SYSCALL_64* fred_*") ||
		       !*caller;
	return true;
}

bool wr_chain_makes_sense(const char *arch, enum wr_event_kind kind, const char *const *functions,
			  size_t count)
{
	const bool exact = has_exact_chains(arch);

	for (size_t i = 1; exact && i < count; i++)
		if (!may_call(functions[i], functions[i - 1]))
			return false;
	if (kind == WR_EVENT_SWITCH || kind == WR_EVENT_SWITCH_OUT || kind == WR_EVENT_WHOLE_WAIT)
		return starts_in(switches, exact ? 1 : 3, functions, count);
	if (kind == WR_EVENT_WAKING || kind == WR_EVENT_WAKEUP)
		return starts_in(wakes, 3, functions, count);
	return true;
}
