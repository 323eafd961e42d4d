/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/calls.h"

#include <inttypes.h>

static uint64_t length_of(const struct wr_listed_call *call)
{
	return call->time.end - call->time.start;
}

static int longest_first(const void *left, const void *right)
{
	const struct wr_listed_call *a = left, *b = right;
	const int order = wr_compare(length_of(b), length_of(a));

	return order ? order : wr_compare(a->serial, b->serial);
}

static void keep_slowest(struct wr_calls *calls)
{
	wr_vec_sort(&calls->held, longest_first);
	if (calls->held.count > calls->slowest) {
		calls->held.count = calls->slowest;
		calls->threshold = length_of(wr_vec_last(&calls->held)) + 1;
	}
}

static uint32_t error_text(struct wr_calls *calls, uint32_t number)
{
	const uint64_t key = wr_pair(calls->abi, number);
	uint32_t text = wr_map_get(&calls->errors, key);

	if (!text) {
		WR_AUTO_FREE char *name = wr_errno_name(calls->abi, number);

		if (!name)
			name = wr_format("errno %" PRIu32, number);
		text = wr_catalog_add_text(calls->waits.study->catalog, name);
		wr_map_set(&calls->errors, key, text);
	}
	return text;
}

static void describe(struct wr_calls *calls, const struct wr_call *call, struct wr_listed_call *ret)
{
	struct wr_study *study = calls->waits.study;
	const char **signature = wr_vec_at(&calls->signatures, wr_study_text(study, call->resumes));

	if (!*signature)
		*signature = wr_signature_of(wr_timeline_text(study->timeline, call->resumes));
	ret->who = wr_study_who(study, call->thread, call->comm);
	ret->time.waker = (struct wr_waker){ 0 };
	ret->bound = call->bound;
	ret->outcome = wr_call_outcome(study->timeline, call);
	ret->resumed = call->continued || call->resumes != call->syscall;
	ret->has_args = call->has_args;
	ret->syscall = wr_study_text(study, call->resumes);
	ret->stack = wr_study_stack(study, call->chain);
	ret->arguments = (struct wr_arguments){
		.signature = *signature,
		.path = call->path
				? wr_catalog_text(study->catalog, wr_study_text(study, call->path))
				: NULL,
		.abi = calls->abi,
		.narrow = wr_call_is_narrow(study->meta, call),
	};
	memcpy(ret->arguments.values, call->args, sizeof(call->args));
	ret->result = call->result;
	ret->error = ret->outcome >= WR_FAILED ? error_text(calls, (uint32_t)-call->result) : 0;
	ret->serial = calls->count;
}

static void add_span(void *arg, const struct wr_span *span)
{
	wr_call_waits_add(&((struct wr_calls *)arg)->waits, span);
}

static void add_call(void *arg, const struct wr_call *call)
{
	struct wr_calls *calls = arg;
	struct wr_listed_call listed;

	if (!wr_call_waits_take(&calls->waits, call, &listed.time))
		return;
	calls->count++;
	calls->with_chains += call->chain != 0;
	if (length_of(&listed) < calls->threshold)
		return;
	describe(calls, call, &listed);
	if (!calls->slowest) {
		calls->take(calls->arg, &listed);
		return;
	}
	wr_vec_push(&calls->held, listed);
	if (calls->held.count > 2 * calls->slowest)
		keep_slowest(calls);
}

void wr_calls_attach(struct wr_calls *calls, struct wr_study *study)
{
	const unsigned int wants = wr_call_waits_attach(&calls->waits, study);

	calls->abi = wr_abi_of(study->meta->machine.arch);
	wr_timeline_add_sink(study->timeline,
			     (struct wr_sink){ calls, wants | WR_WANT_CHAINS | WR_WANT_CALL_CHAINS,
					       .span = add_span, .call = add_call });
}

void wr_calls_collect(struct wr_calls *calls)
{
	wr_call_waits_collect(&calls->waits);
}

void wr_calls_finish(struct wr_calls *calls)
{
	keep_slowest(calls);
	wr_vec_each(call, &calls->held)
		calls->take(calls->arg, call);
}

void wr_calls_free(struct wr_calls *calls)
{
	wr_call_waits_free(&calls->waits);
	wr_vec_free(&calls->held);
	wr_vec_free(&calls->signatures);
	wr_map_free(&calls->errors);
}
