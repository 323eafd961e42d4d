/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/syscalls/single.h"

#include <inttypes.h>

static uint64_t length_of(const struct wr_single_syscall *syscall)
{
	return syscall->time.end - syscall->time.start;
}

static int longest_first(const void *left, const void *right)
{
	const struct wr_single_syscall *a = left, *b = right;
	const int order = wr_compare(length_of(b), length_of(a));

	return order ? order : wr_compare(a->serial, b->serial);
}

static void keep_slowest(struct wr_single_syscalls *syscalls)
{
	wr_vec_sort(&syscalls->held, longest_first);
	if (syscalls->held.count > syscalls->slowest) {
		syscalls->held.count = syscalls->slowest;
		syscalls->threshold = length_of(wr_vec_last(&syscalls->held)) + 1;
	}
}

static uint32_t error_text(struct wr_single_syscalls *syscalls, uint32_t number)
{
	const uint64_t key = wr_pair(syscalls->abi, number);
	uint32_t text = wr_map_get(&syscalls->errors, key);

	if (!text) {
		WR_AUTO_FREE char *name = wr_errno_name(syscalls->abi, number);

		if (!name)
			name = wr_format("errno %" PRIu32, number);
		text = wr_name_table_add_text(syscalls->waits.scope->names, name);
		wr_map_set(&syscalls->errors, key, text);
	}
	return text;
}

static void describe(struct wr_single_syscalls *syscalls, const struct wr_syscall *syscall,
		     struct wr_single_syscall *ret)
{
	struct wr_scope *scope = syscalls->waits.scope;
	const char **signature =
		wr_vec_at(&syscalls->signatures, wr_scope_text(scope, syscall->resumes));

	if (!*signature)
		*signature = wr_signature_of(wr_timeline_text(scope->timeline, syscall->resumes));
	ret->who = wr_scope_who(scope, syscall->thread, syscall->comm);
	ret->time.waker = (struct wr_waker){ 0 };
	ret->bound = syscall->bound;
	ret->outcome = wr_syscall_outcome(syscall);
	ret->resumed = syscall->continued || syscall->resumes != syscall->name;
	ret->has_args = syscall->has_args;
	ret->syscall_name = wr_scope_text(scope, syscall->resumes);
	ret->named_chain = wr_scope_named_chain(scope, syscall->chain);
	ret->arguments = (struct wr_arguments){
		.signature = *signature,
		.path = syscall->path ? wr_name_table_text(scope->names,
							   wr_scope_text(scope, syscall->path))
				      : NULL,
		.abi = syscalls->abi,
		.narrow = wr_syscall_is_narrow(scope->contents, syscall),
	};
	memcpy(ret->arguments.values, syscall->args, sizeof(syscall->args));
	ret->result = syscall->result;
	ret->error =
		ret->outcome >= WR_FAILED ? error_text(syscalls, (uint32_t)-syscall->result) : 0;
	ret->serial = syscalls->count;
}

static void add_span(void *arg, const struct wr_span *span)
{
	wr_syscall_waits_add(&((struct wr_single_syscalls *)arg)->waits, span);
}

static void add_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_single_syscalls *syscalls = arg;
	struct wr_single_syscall single;

	if (!wr_syscall_waits_take(&syscalls->waits, syscall, &single.time))
		return;
	syscalls->count++;
	syscalls->with_chains += syscall->chain != 0;
	if (length_of(&single) < syscalls->threshold)
		return;
	describe(syscalls, syscall, &single);
	if (!syscalls->slowest) {
		syscalls->take(syscalls->arg, &single);
		return;
	}
	wr_vec_push(&syscalls->held, single);
	if (syscalls->held.count > 2 * syscalls->slowest)
		keep_slowest(syscalls);
}

void wr_single_syscalls_attach(struct wr_single_syscalls *syscalls, struct wr_scope *scope)
{
	const unsigned int wants = wr_syscall_waits_attach(&syscalls->waits, scope);

	// A row cannot be shared between two windows. The slowest are those that took most of one.
	syscalls->waits.whole = !syscalls->slowest;
	syscalls->abi = wr_architecture_of(scope->description->machine->arch)->abi;
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ syscalls,
					       wants | WR_WANT_CHAINS | WR_WANT_SYSCALL_CHAINS,
					       .span = add_span, .syscall = add_syscall });
}

void wr_single_syscalls_collect(struct wr_single_syscalls *syscalls)
{
	wr_syscall_waits_collect(&syscalls->waits);
}

void wr_single_syscalls_finish(struct wr_single_syscalls *syscalls)
{
	keep_slowest(syscalls);
	wr_vec_each(syscall, &syscalls->held)
		syscalls->take(syscalls->arg, syscall);
}

void wr_single_syscalls_free(struct wr_single_syscalls *syscalls)
{
	wr_syscall_waits_free(&syscalls->waits);
	wr_vec_free(&syscalls->held);
	wr_vec_free(&syscalls->signatures);
	wr_map_free(&syscalls->errors);
}
