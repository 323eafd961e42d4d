/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "advice.h"

char *shell_words(char *const *words, size_t count)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
	WR_VEC(char) line = { 0 };

	for (size_t i = 0; i < count; i++) {
		const bool quoted = !*words[i] || words[i][strspn(words[i], plain)];

		if (i)
			wr_vec_push(&line, ' ');
		if (quoted)
			wr_vec_push(&line, '\'');
		for (const char *at = words[i]; *at; at++)
			for (const char *escape = *at == '\'' ? "'\\''" : (char[]){ *at, 0 };
			     *escape; escape++)
				wr_vec_push(&line, *escape);
		if (quoted)
			wr_vec_push(&line, '\'');
	}
	wr_vec_push(&line, '\0');
	return line.data;
}

char *advice_line(const struct app *app, unsigned int needs)
{
	const struct wr_meta *meta = app->study.meta;
	const uint32_t kernel = app->study.contents->kernel;
	const size_t workload = meta->target.workload;
	// Before 4.3 there are no switch records, and no sched_waking: only -a shows switch-ins.
	const bool old = kernel && kernel < WR_KERNEL(4, 3, 0);
	WR_AUTO_FREE char *command = workload ? shell_words(meta->command_line.data + workload,
							    meta->command_line.count - workload)
					      : NULL;
	char *line = wr_strdup("perf record");

	if (old || needs & NEED_CPU || app->study.facts->system_wide)
		wr_append(&line, " -a");
	wr_append(&line, " -e sched:sched_switch");
	if (needs & (NEED_WAKERS | NEED_CPU))
		wr_append(&line, " -e sched:%s", old ? "sched_wakeup" : "sched_waking");
	if (needs & (NEED_SYSCALLS | NEED_FILES))
		wr_append(
			&line,
			" -e raw_syscalls:sys_enter/call-graph=no/ -e raw_syscalls:sys_exit/call-graph=no/");
	if (needs & NEED_CPU)
		wr_append(&line, " -e 'irq:*/call-graph=no/'");
	if (needs & NEED_WALL)
		wr_append(&line, " -e cpu-clock/freq=499/");
	wr_append(&line, "%s --call-graph dwarf %s%s", old ? "" : " --switch-events",
		  meta->target.attached ? "-p PID" : "-- ",
		  meta->target.attached               ? ""
		  : command && strlen(command) <= 100 ? command
						      : "COMMAND");
	return line;
}

struct wr_error *advice_refuse(const struct app *app, unsigned int needs, const char *problem)
{
	WR_AUTO_FREE char *line = advice_line(app, needs);

	return wr_error_create("%s %s; record with: %s", app->name, problem, line);
}
