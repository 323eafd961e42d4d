/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/kernel_clues.h"

#include "base/name_list.h"
#include "linux/syscall_classes.h"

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
	// These functions are named for the version of the syscall that they implement.
	if (wr_name_in(entry, "newstat newlstat newfstat newuname"))
		entry += strlen("new");
	return wr_intern(names, entry, strcspn(entry, "."));
}

/** An entry function that ends in a jump leaves no frame; these give its syscall away. */
static const char *implied_syscall(const char *function)
{
	static const struct {
		const char *function, *syscall_name;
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
		if (wr_name_in(function, helpers[i].function))
			return helpers[i].syscall_name;
	return NULL;
}

/** Only a few timed waits go on as restart_syscall. These functions tell which, or give NULL. */
static const char *resumable_syscall(const char *function)
{
	if (wr_name_in(function, "futex_* __futex_wait"))
		return "futex";
	if (wr_name_in(function, "do_restart_poll do_sys_poll do_poll poll_schedule_timeout"))
		return "poll";
	return wr_name_in(
		       function,
		       "hrtimer_nanosleep* do_nanosleep do_cpu_nanosleep alarm_timer_nsleep* alarmtimer_do_nsleep")
		       ? "nanosleep"
		       : NULL;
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
		if (wr_handles_fault(function))
			return wr_intern_text(names, "[page fault]");
		if (wr_name_in(function, "get_signal do_signal arch_do_signal*"))
			return wr_intern_text(names, "[signal]");
		if (wr_name_in(function, "kthread"))
			outside = WR_KERNEL_THREAD;
	}
	return outside ? wr_intern_text(names, outside) : 0;
}

struct wr_kernel_clues wr_kernel_clues_of(struct wr_frames kernel_frames, struct wr_pool *names)
{
	struct wr_kernel_clues clues = { .known = true };
	const char *caller = "";
	bool sending = false, resumes = false;

	for (size_t i = 0; i < kernel_frames.count; i++) {
		const char *function = kernel_frames.frames[i]->function;

		clues.has_names |= function[0] != '[';
		clues.switches |= wr_name_in(function, "__schedule");
		clues.preempted |=
			wr_name_in(function, "preempt_schedule* __cond_resched _cond_resched "
					     "do_sched_yield") ||
			(wr_name_in(function, "schedule") &&
			 wr_name_in(caller,
				    "exit_to_user_mode* exit_to_usermode_loop irqentry_exit* "
				    "syscall_exit_to_user_mode do_notify_resume retint_careful"));
		clues.waits_for_io |= wr_name_in(function, "io_schedule*");
		clues.waits_for_timer |= wr_name_in(
			function, "do_nanosleep hrtimer_nanosleep* msleep* usleep_range* "
				  "timerfd_read*");
		clues.waits_for_child |= wr_name_in(function, "do_wait");
		clues.may_time_out |=
			wr_name_in(function, "schedule_timeout* schedule_hrtimeout* wait_woken");
		clues.waits_for_holder |= wr_name_in(
			function,
			"locks_lock_* flock_lock_* posix_lock_* fcntl_setlk* do_lock_file_wait do_semtimedop __do_semtimedop");
		clues.in_fault |= wr_handles_fault(function);
		clues.timer_fired |= wr_name_in(
			function, "hrtimer_wakeup __hrtimer_run_queues hrtimer_interrupt "
				  "call_timer_fn run_timer_softirq");
		clues.relayed |= wr_name_in(function, "sched_ttwu_pending scheduler_ipi");
		// A softirq that ran as an interrupt ended has nothing to do with the task below
		// it.
		sending = wr_name_in(function,
				     "__dev_queue_xmit ip_finish_output2 ip6_finish_output2") ||
			  (sending && !wr_name_in(function, "irq_exit* __irq_exit_rcu"));
		clues.loopback |= sending && wr_name_in(function, "process_backlog");
		if (wr_name_in(caller, "__handle_irq_event_percpu handle_percpu_devid_irq "
				       "__do_softirq handle_softirqs") &&
		    !wr_name_in(function, "handle_softirqs"))
			clues.handler = wr_intern_text(names, function);
		clues.through_32bit_gate |= wr_name_in(
			function,
			"asm_int80_emulation do_int80_* int80_emulation entry_INT80_* ia32_syscall");
		resumes |= wr_name_in(
			function, "futex_wait_restart do_restart_poll hrtimer_nanosleep_restart");
		if (!clues.resumed_name && resumable_syscall(function))
			clues.resumed_name = wr_intern_text(names, resumable_syscall(function));
		caller = function;
	}
	clues.syscall_name = find_syscall(kernel_frames, names, clues.preempted);
	// /proc leaves out the scheduler's functions. Of the resumable waits, only a sleep has no
	// others.
	if (wr_ends_with(caller, "restart_syscall") ||
	    wr_name_in(caller, "do_syscall_64 x64_sys_call invoke_syscall"))
		clues.resumed_name = wr_intern_text(names, "nanosleep");
	if (clues.resumed_name &&
	    (resumes ||
	     wr_syscall_is_in(wr_pool_text(names, clues.syscall_name), WR_SYSCALL_RESTARTS)))
		clues.syscall_name = clues.resumed_name;
	clues.syscall_classes = wr_syscall_classes_of(wr_pool_text(names, clues.syscall_name));
	if (clues.in_fault)
		clues.fault = wr_fault_clue_of(kernel_frames);
	clues.subsystem = wr_subsystem_of_frames(kernel_frames);
	return clues;
}
