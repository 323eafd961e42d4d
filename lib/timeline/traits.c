/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/traits.h"

#include "base/names.h"

/** What follows the prefix of a syscall's entry function, or NULL for any other function. */
static const char *entry_name(const char *function)
{
	static const char *const prefixes[] = {
		"__x64_sys_",
		"__ia32_sys_",
		"__ia32_compat_sys_",
		"__arm64_sys_",
		"__arm64_compat_sys_",
		"__s390x_sys_",
		"__s390_sys_",
		"__s390_compat_sys_",
		"__riscv_sys_",
		"__se_sys_",
		"__do_sys_",
		"__se_compat_sys_",
		"__do_compat_sys_",
		"compat_sys_",
		"compat_SyS_",
		"SyS_",
		"SYSC_",
		"sys_",
	};

	for (size_t i = 0; i < WR_COUNT(prefixes); i++)
		if (wr_starts_with(function, prefixes[i]))
			return function + strlen(prefixes[i]);
	return NULL;
}

static uint32_t syscall_name(struct wr_pool *names, const char *entry)
{
	// These functions are named for the version of the call that they implement.
	if (wr_is_listed(entry, "newstat newlstat newfstat newuname"))
		entry += strlen("new");
	return wr_intern(names, entry, strcspn(entry, "."));
}

/** An entry function that ends in a jump leaves no frame; these give its syscall away. */
static const char *implied_syscall(const char *function)
{
	static const struct {
		const char *function, *syscall;
	} helpers[] = {
		{ "ksys_read", "read" },        { "ksys_write", "write" },
		{ "ksys_pread64", "pread64" },  { "ksys_pwrite64", "pwrite64" },
		{ "do_readv", "readv" },        { "do_writev", "writev" },
		{ "ksys_sync", "sync" },        { "ksys_mmap_pgoff", "mmap" },
		{ "do_futex", "futex" },        { "kernel_wait4", "wait4" },
		{ "kernel_waitid", "waitid" },  { "do_epoll_wait", "epoll_wait" },
		{ "do_sys_poll", "poll" },      { "kern_select", "select" },
		{ "do_pselect", "pselect6" },   { "__sys_connect", "connect" },
		{ "__sys_accept4", "accept4" }, { "__sys_recvfrom", "recvfrom" },
		{ "__sys_sendto", "sendto" },   { "__sys_recvmsg", "recvmsg" },
		{ "__sys_sendmsg", "sendmsg" }, { "do_sys_openat2", "openat" },
		{ "do_fsync", "fsync" },        { "do_execveat_common", "execve" },
	};

	for (size_t i = 0; i < WR_COUNT(helpers); i++)
		if (wr_is_listed(function, helpers[i].function))
			return helpers[i].syscall;
	return NULL;
}

/** The frames are outermost first. */
static uint32_t find_syscall(struct wr_frames frames, struct wr_pool *names, bool preempted)
{
	const char *outside = preempted ? "[preemption]" : NULL;

	for (size_t i = 0; i < frames.count; i++) {
		const char *function = frames.frames[i]->function;
		const char *entry = entry_name(function), *implied = implied_syscall(function);

		if (entry || implied)
			return syscall_name(names, entry ? entry : implied);
		if (wr_is_listed(function, "handle_mm_fault do_user_addr_fault do_page_fault "
					   "exc_page_fault asm_exc_page_fault do_dat_exception"))
			return wr_intern_text(names, "[page fault]");
		if (wr_is_listed(function, "get_signal do_signal arch_do_signal*"))
			return wr_intern_text(names, "[signal]");
		if (wr_is_listed(function, "kthread"))
			outside = "[kernel thread]";
	}
	return outside ? wr_intern_text(names, outside) : 0;
}

struct wr_traits wr_traits_of(struct wr_frames kernel_frames, struct wr_pool *names)
{
	struct wr_traits traits = { .known = true };
	const char *caller = "";
	bool sending = false;

	for (size_t i = 0; i < kernel_frames.count; i++) {
		const char *function = kernel_frames.frames[i]->function;

		traits.switches |= wr_is_listed(function, "__schedule");
		traits.preempted |=
			wr_is_listed(function, "preempt_schedule* __cond_resched _cond_resched "
					       "do_sched_yield") ||
			(wr_is_listed(function, "schedule") &&
			 wr_is_listed(caller,
				      "exit_to_user_mode* exit_to_usermode_loop irqentry_exit* "
				      "syscall_exit_to_user_mode do_notify_resume retint_careful"));
		traits.waits_for_io |= wr_is_listed(function, "io_schedule*");
		traits.waits_for_timer |= wr_is_listed(
			function, "do_nanosleep hrtimer_nanosleep* msleep* usleep_range* "
				  "timerfd_read*");
		traits.waits_for_child |= wr_is_listed(function, "do_wait");
		traits.timer_fired |= wr_is_listed(
			function, "hrtimer_wakeup __hrtimer_run_queues hrtimer_interrupt "
				  "call_timer_fn run_timer_softirq");
		traits.relayed |= wr_is_listed(function, "sched_ttwu_pending scheduler_ipi");
		// A softirq that ran as an interrupt ended has nothing to do with the task below
		// it.
		sending = wr_is_listed(function,
				       "__dev_queue_xmit ip_finish_output2 ip6_finish_output2") ||
			  (sending && !wr_is_listed(function, "irq_exit* __irq_exit_rcu"));
		traits.loopback |= sending && wr_is_listed(function, "process_backlog");
		if (wr_is_listed(caller, "__handle_irq_event_percpu handle_percpu_devid_irq "
					 "__do_softirq handle_softirqs") &&
		    !wr_is_listed(function, "handle_softirqs"))
			traits.handler = wr_intern_text(names, function);
		caller = function;
	}
	traits.syscall = find_syscall(kernel_frames, names, traits.preempted);
	traits.subsystem = wr_subsystem_of_frames(kernel_frames);
	return traits;
}
