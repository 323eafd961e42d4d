/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/machine.h"

#include <sys/stat.h>

void put(const char *path, const char *content)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
		mkdir(text("%.*s", (int)(slash - path), path), 0755);
	write_file(path, content, strlen(content));
}

bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

static void save_canned_recording(void)
{
	struct builder *b = new_builder(
		(struct setup){ .cmdline = "perf record -p 100", .switch_events = true });

	enable(b, &tp_sched_switch);
	existing_thread(b, APP, APP, "app");
	existing_thread(b, APP, APP + 1, "worker");
	// These only make it a recording with syscalls: they are from before its start.
	sys_enter(b, (struct at){ 0, 0, APP }, 0, NULL);
	sys_exit(b, (struct at){ 0, 0, APP }, 0, 0);
	save(b, "canned");
}

void new_machine(void)
{
	static const char *const events[] = {
		"sched/sched_switch",        "sched/sched_waking",
		"sched/sched_stat_sleep",    "raw_syscalls/sys_enter",
		"raw_syscalls/sys_exit",     "sock/inet_sock_set_state",
		"irq/irq_handler_entry",     "irq_vectors/local_timer_entry",
		"irq_vectors/irq_work_exit", "syscalls/sys_enter_read",
		"syscalls/sys_enter_write",
	};

	setenv("WAITREPORT_ROOT", "root", 1);
	setenv("PERF", MOCK_PERF, 1);
	put("options",
	    "--event <event>\n--switch-events \n--sample-cpu \n--clockid <id>\n--control <fd>\n");
	put("root/proc/sys/kernel/osrelease", "7.2.13\n");
	put("root/proc/sys/kernel/perf_event_paranoid", "3\n");
	put("root/proc/sys/kernel/sched_schedstats", "0\n");
	put("root/proc/self/status", "Name:\twaitreport\nCapEff:\t000001ffffffffff\n");
	put("root/proc/self/mounts",
	    "proc /proc proc rw 0 0\nnone /sys/kernel/tracing tracefs rw 0 0\n");
	put("root/proc/meminfo", "MemTotal: 1 kB\nMemAvailable:   1000000000 kB\n");
	put("root/proc/kallsyms",
	    "0000000000000000 A fixed_percpu_data\nffffffff81000000 T _text\n");
	for (size_t i = 0; i < WR_COUNT(events); i++)
		put(text(TRACEFS "/events/%s/format", events[i]), "format:\n");
	put(TRACEFS "/events/syscalls/sys_enter_openat/format",
	    "\tfield:__data_loc char[] __filename_val;\toffset:48;\n");
	put(TRACEFS "/kprobe_events", "");
	save_canned_recording();
}

void use_old_kernel(void)
{
	put("root/proc/sys/kernel/osrelease", "6.1.0-50-amd64\n");
	put(TRACEFS "/events/syscalls/sys_enter_openat/format", "\tfield:const char * filename;\n");
}

void become_user(int paranoid)
{
	put("root/proc/self/status", "CapEff:\t0000000000000000\n");
	put("root/proc/sys/kernel/perf_event_paranoid", text("%d\n", paranoid));
}

void add_process(void)
{
	put("root/proc/100/status", "Tgid:\t100\n");
	put("root/proc/100/task/100/stat",
	    "100 (a) R (p) S 1 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 2 0\n");
}
