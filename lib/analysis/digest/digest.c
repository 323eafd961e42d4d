/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/digest/digest.h"

#include "analysis/views.h"
#include "linux/descriptor_syscalls.h"
#include "linux/syscall_classes.h"

/** The time of the findings that are not idle, by the view that would say more about it. */
struct shares {
	uint64_t all, running, runnable, locks, files;
};

static struct shares weigh(const struct wr_parts *parts, const struct wr_name_table *names)
{
	struct shares shares = { 0 };

	wr_vec_each(part, &parts->list) {
		const struct wr_path_part_key *key = &part->key;
		const uint64_t total = key->is_idle ? 0 : part->stats.total;
		const char *syscall = wr_name_table_text(names, key->syscall_name);

		shares.all += total;
		shares.running += key->state == WR_STATE_RUNNING ? total : 0;
		shares.runnable += wr_is_runnable(key->state) ? total : 0;
		if (key->held || key->is_for_holder ||
		    wr_syscall_is_in(syscall, WR_SYSCALL_MAY_WAIT_ON_FUTEX))
			shares.locks += total;
		if (key->target || wr_descriptor_syscall_of(syscall).direction ||
		    wr_syscall_is_in(syscall, WR_SYSCALL_POLLS))
			shares.files += total;
	}
	return shares;
}

static void suggest(struct wr_digest *digest, enum wr_next_step step)
{
	if (digest->steps.count < WR_DIGEST_STEPS)
		wr_vec_push(&digest->steps, step);
}

/** A view is worth a look if what it explains is more than a tenth of the findings' time. */
static void choose_steps(struct wr_digest *digest, const struct wr_reading *reading)
{
	const struct wr_contents *contents = &digest->contents;
	const struct shares shares = weigh(&digest->result.why.parts, &reading->names);
	const struct wr_requests *requests = &digest->result.why.requests;
	const uint64_t much = shares.all / 10;

	if (requests->rows.count && requests->rows.data->key.kind == WR_SERVED)
		suggest(digest, WR_NEXT_REQUESTS);
	if (shares.runnable > much)
		suggest(digest, contents->interrupts ? WR_NEXT_CPU : WR_NEXT_RECORD_CPU);
	if (shares.running > shares.all / 2)
		suggest(digest, contents->cpu_samples ? WR_NEXT_WALL : WR_NEXT_RECORD_WALL);
	if (shares.locks > much && contents->switch_chains)
		suggest(digest, WR_NEXT_LOCKS);
	if (shares.files > much && contents->syscalls)
		suggest(digest, WR_NEXT_FILES);
	if (reading->summary.threads > 1 && contents->wakeups)
		suggest(digest, WR_NEXT_WHY);
	suggest(digest, contents->switch_chains ? WR_NEXT_REPORT : WR_NEXT_THREADS);
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct wr_digest *digest = state;

	wr_why_attach(&digest->result.why, &reading->scope);
	return NULL;
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_digest *digest = state;

	wr_why_collect(&digest->result.why, reading);
	digest->size = reading->scope.description->totals.size;
	digest->contents = *reading->scope.contents;
	digest->system_wide = reading->scope.facts->system_wide;
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_digest *digest = state;

	wr_why_view.finish(&digest->result, reading);
	choose_steps(digest, reading);
}

const struct wr_view wr_digest_view = {
	.name = "digest",
	.attach = attach,
	.collect = collect,
	.finish = finish,
};

void wr_digest_free(struct wr_digest *digest)
{
	wr_why_view.free(&digest->result);
	wr_vec_free(&digest->steps);
}
