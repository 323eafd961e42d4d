/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thread that waits with a time limit, and at once waits again at the same place, has not got
 * what it wanted. The timer ended each try but the last, and caused none of them. The same goes for
 * a parent that sleeps between asking whether its child has ended.
 */
#include "analysis/why/rules/claims.h"
#include "linux/syscall_classes.h"

enum {
	/** Between two tries, a thread runs for less than this part of the earlier one. */
	MOST_WORK = 4,
};

/** The claim of the child that was found to have ended after a plain sleep; all zeroes if none. */
static struct wr_claim claim_of_reaped(const struct wr_claims *claims, size_t span)
{
	const struct wr_history *history = claims->history;
	const struct wr_thread_history *kept = claims->kept;
	const size_t at = wr_vec_first(reaping, &kept->reapings, reaping->span >= span);

	if (wr_likely(at == kept->reapings.count || kept->reapings.data[at].span != span))
		return (struct wr_claim){ 0 };

	const struct wr_span_kind *kind = wr_history_kind_of(history, kept, span);
	const struct wr_thread *child = wr_history_thread(history, kept->reapings.data[at].child);

	return wr_syscall_is_in(wr_timeline_text(history->scope->timeline, kind->syscall_name),
				WR_SYSCALL_SLEEPS)
		       ? (struct wr_claim){ span, child->id, child->end }
		       : (struct wr_claim){ 0 };
}

void wr_claim_for_retries(struct wr_claims *claims)
{
	const struct wr_thread_history *kept = claims->kept;
	// Going backwards: the last try and its cause, while earlier ones may still lead up to it.
	struct wr_claim last = { 0 };
	uint64_t work = 0;

	for (size_t span = kept->spans.count; span--;) {
		const struct wr_kept_span *wait = &kept->spans.data[span];
		const struct wr_span_kind *kind = wr_history_kind(claims->history, wait->kind);
		const uint64_t length = wr_thread_history_length_of(kept, span);

		if (!wr_is_asleep(kind->state)) {
			work += kind->state == WR_STATE_RUNNING ? length : 0;
			continue;
		}

		const struct wr_claim reaped = claim_of_reaped(claims, span);

		// Without syscall events, a time limit shows only in that no thread ended the wait.
		if (kind->waker_thread)
			last = (struct wr_claim){ span, kind->cut_short ? 0 : kind->waker_thread,
						  wait->end };
		else if (reaped.thread)
			wr_claims_add(claims, last = reaped);
		else if (last.thread && kind->waker_kind <= WR_WAKER_TIMER &&
			 work < length / MOST_WORK && wait->chain &&
			 wait->chain == kept->spans.data[last.span].chain)
			wr_claims_add(claims, (struct wr_claim){ span, last.thread, last.acted });
		else
			last.thread = 0;
		work = 0;
	}
}
