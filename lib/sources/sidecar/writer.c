/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing a sidecar. */
#include <inttypes.h>

#include "sources/sidecar/sidecar.h"
#include "sources/sidecar/words.h"

/** The file stays ASCII, so that no change of encoding can harm it. */
static void put_text(FILE *out, const char *text)
{
	fputs(*text ? " " : " %", out);
	for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
		if (*at > ' ' && *at < 0x7f && *at != '%')
			fputc(*at, out);
		else
			fprintf(out, "%%%02X", *at);
	}
}

static void write_thread(const struct wr_snapshot_thread *thread, FILE *out)
{
	fprintf(out, "thread %" PRId32 " %" PRId32 " %" PRIu64, thread->pid, thread->tid,
		thread->time);
	for (size_t i = 0; i < WR_COUNT(states); i++)
		if (states[i].state == thread->state)
			put_text(out, states[i].word);
	if (thread->in_syscall) {
		fprintf(out, "\nsyscall %" PRId64, thread->syscall);
		for (size_t i = 0; i < WR_SYSCALL_ARGS; i++)
			fprintf(out, " %" PRIx64, thread->args[i]);
	}
	if (thread->kernel.count)
		fputs("\nkernel", out);
	wr_vec_each(function, &thread->kernel)
		put_text(out, *function);
	if (thread->pc) {
		fprintf(out, "\nuser %" PRIx64 " %" PRIx64, thread->sp, thread->pc);
		for (size_t i = 0; i < thread->stack_size; i++)
			fprintf(out, "%s%02x", i ? "" : " ", thread->stack[i]);
	}
	if (thread->addresses.count)
		fprintf(out, "\nchain %u", thread->unwound);
	wr_vec_each(address, &thread->addresses)
		fprintf(out, " %" PRIx64, *address);
	if (thread->has_polled)
		fputs("\npolls", out);
	wr_vec_each(fd, &thread->polled)
		fprintf(out, " %" PRId32, *fd);
	fputc('\n', out);
}

static void write_process(const struct wr_snapshot_process *process, FILE *out)
{
	fprintf(out, "process %" PRId32 " %" PRIu64 "\n", process->pid, process->time);
	wr_vec_each(descriptor, &process->descriptors) {
		fprintf(out, "fd %" PRId32 " %d", descriptor->fd, descriptor->closes_on_exec);
		put_text(out, descriptor->kind);
		put_text(out, descriptor->name);
		put_text(out, descriptor->peer);
		wr_vec_each(member, &descriptor->watched)
			fprintf(out, " %" PRId32, *member);
		fputc('\n', out);
	}
}

static void write_member(const struct wr_snapshot_member *member, FILE *out)
{
	fprintf(out, "cgroup %" PRId32 " %" PRIu64 " %" PRIu64, member->pid, member->from,
		member->to);
	put_text(out, member->cgroup);
	fputc('\n', out);
}

static void write_quota(const struct wr_snapshot_quota *quota, FILE *out)
{
	fputs("quota", out);
	put_text(out, quota->cgroup);
	fprintf(out, " %" PRIu64 " %" PRIu64 "\n", quota->allowance, quota->period);
	wr_vec_each(rise, &quota->rises)
		fprintf(out, "throttled %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
			rise->from, rise->to, rise->periods, rise->time);
}

void wr_sidecar_write(const struct wr_snapshot *sidecar, FILE *out)
{
	fprintf(out, MAGIC " %d\nrecording %016" PRIx64 "\n", VERSION, sidecar->key);
	if (sidecar->start)
		fprintf(out, "start %" PRIu64 "\n", sidecar->start);
	if (sidecar->stop)
		fprintf(out, "stop %" PRIu64 "\n", sidecar->stop);
	if (sidecar->command.count) {
		fprintf(out, "command %" PRId32, sidecar->command_pid);
		wr_vec_each(word, &sidecar->command)
			put_text(out, *word);
		fputc('\n', out);
	}
	wr_vec_each(thread, &sidecar->threads)
		write_thread(thread, out);
	wr_vec_each(process, &sidecar->processes)
		write_process(process, out);
	wr_vec_each(member, &sidecar->members)
		write_member(member, out);
	wr_vec_each(quota, &sidecar->quotas)
		write_quota(quota, out);
	wr_vec_each(seen, &sidecar->owners)
		fprintf(out, "owner %" PRId32 " %" PRIu64 " %" PRId32 "\n", seen->waiter,
			seen->time, seen->owner);
	fputs("end\n", out);
}

char *wr_sidecar_text(const struct wr_snapshot *sidecar)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		wr_out_of_memory();
	wr_sidecar_write(sidecar, out);

	const bool failed = ferror(out);

	if (fclose(out) || failed || !text) {
		free(text);
		wr_out_of_memory();
	}
	return text;
}
