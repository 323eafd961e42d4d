/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/lock_finder.h"

#include <inttypes.h>

#include "linux/syscall_classes.h"

/** All that decides which lock a wait is for. It is compared as bytes, so it has no padding. */
struct wait_key {
	uint64_t address;
	uint32_t process, chain;
	/** WR_LOCK_NONE if there is no syscall to go by. */
	uint32_t kind_by_syscall;
	uint16_t is_private;
	/** Another thread's exit ended it. */
	uint16_t outlived;
};

static uint32_t name_by_address(struct wr_scope *scope, struct wr_datum datum, struct wr_lock *lock)
{
	WR_AUTO_FREE char *name = NULL;

	if (!datum.symbol) {
		name = wr_format("0x%" PRIx64, lock->address);
	} else if (datum.symbol_offset < wr_lock_extent(lock->kind)) {
		name = wr_strdup(datum.symbol);
		lock->address -= datum.symbol_offset;
	} else {
		name = wr_format("%s+0x%" PRIx64, datum.symbol, datum.symbol_offset);
	}
	return wr_name_table_add_text(scope->names, name);
}

static uint32_t name_by_caller(struct wr_scope *scope, uint32_t chain)
{
	const struct wr_named_frame *caller =
		wr_name_table_caller(scope->names, wr_scope_named_chain(scope, chain));
	WR_AUTO_FREE char *name =
		caller ? wr_format("[in %s]", wr_name_table_text(scope->names, caller->label))
		       : wr_strdup("[unknown]");

	return wr_name_table_add_text(scope->names, name);
}

static uint32_t identify(struct wr_lock_finder *finder, struct wr_scope *scope,
			 const struct wr_span *span, const struct wait_key *key)
{
	const enum wr_lock_kind by_frames =
		wr_lock_kind_of_frames(wr_stacks_frames(scope->stacks, span->chain));
	const char *syscall_name =
		wr_timeline_text(scope->timeline, wr_span_syscall(scope->timeline, span));
	// Where nothing names the syscall, the program's own functions have to tell.
	const bool in_futex = *syscall_name
				      ? wr_syscall_is_in(syscall_name, WR_SYSCALL_MAY_WAIT_ON_FUTEX)
				      : by_frames != WR_LOCK_NONE;
	struct wr_lock lock = { .pid = span->thread->pid,
				.kind = wr_lock_kind_of(key->kind_by_syscall, by_frames) };

	if (!key->kind_by_syscall && !in_futex)
		return 0;
	if (!key->address) {
		// A stripped C library leaves no pthread_join in the chain.
		if (lock.kind == WR_LOCK_FUTEX && key->outlived)
			lock.kind = WR_LOCK_JOIN;
		lock.name = name_by_caller(scope, span->chain);
		return wr_intern(&finder->locks, &lock, sizeof(lock));
	}
	// Objects with two futex words keep them side by side.
	lock.address = wr_lock_extent(lock.kind) > 4 ? key->address & ~UINT64_C(7) : key->address;

	const struct wr_datum datum = wr_stacks_datum(scope->stacks, lock.pid, lock.address);

	lock.name = name_by_address(scope, datum, &lock);
	if (datum.shared_object && !key->is_private) {
		WR_AUTO_FREE char *name = wr_format("shared+0x%" PRIx64, datum.shared_offset);

		lock = (struct wr_lock){ datum.shared_offset,
					 datum.shared_object,
					 -1,
					 lock.kind,
					 wr_name_table_add_text(scope->names, name),
					 finder->recordings };
	}
	return wr_intern(&finder->locks, &lock, sizeof(lock));
}

uint32_t wr_lock_of(struct wr_lock_finder *finder, struct wr_scope *scope,
		    const struct wr_span *span)
{
	struct wr_futex_wait futex = { 0 };

	if ((span->state != WR_STATE_SLEEP && span->state != WR_STATE_WAITING) ||
	    (span->syscall ? !wr_futex_wait_of(span, &futex) : !span->chain))
		return 0;

	const struct wr_thread *other = span->waker.thread;
	const struct wait_key key = { futex.address,
				      span->thread->process,
				      span->chain,
				      futex.kind,
				      futex.is_private,
				      other && span->waker.inferred && other->exited &&
					      other->process == span->thread->process };
	const uint32_t id = wr_intern(&finder->wait_keys, &key, sizeof(key));

	if (id > finder->locks_by_key.count)
		wr_vec_push(&finder->locks_by_key, identify(finder, scope, span, &key));
	return finder->locks_by_key.data[id - 1];
}

void wr_lock_finder_attach(struct wr_lock_finder *finder, struct wr_scope *scope)
{
	(void)finder, (void)scope;
}

void wr_lock_finder_close(struct wr_lock_finder *finder, struct wr_scope *scope)
{
	(void)finder, (void)scope;
}

uint32_t wr_lock_text(struct wr_lock_finder *finder, struct wr_name_table *names, uint32_t lock)
{
	const struct wr_lock *about = wr_lock_finder_lock(finder, lock);
	const char *name = wr_name_table_text(names, about->name);

	if (about->kind == WR_LOCK_GIL)
		return wr_name_table_add_text(names, "the GIL");

	WR_AUTO_FREE char *text =
		about->kind == WR_LOCK_JOIN || *name == '['
			? wr_strdup(wr_lock_kind_name(about->kind))
			: wr_format("%s %s", wr_lock_kind_name(about->kind), name);

	return wr_name_table_add_text(names, text);
}

void wr_lock_finder_reset(struct wr_lock_finder *finder)
{
	wr_vec_free(&finder->locks_by_key);
	wr_pool_free(&finder->wait_keys);
	finder->recordings++;
}

void wr_lock_finder_free(struct wr_lock_finder *finder)
{
	wr_lock_finder_reset(finder);
	wr_pool_free(&finder->locks);
}
