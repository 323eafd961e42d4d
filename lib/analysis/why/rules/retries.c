/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thread that waits with a time limit, and at once waits again at the same place, has not got
 * what it wanted. The timer ended each try but the last, and caused none of them.
 */
#include "analysis/why/rules/claims.h"

enum {
	/** Between two tries, a thread runs for less than this part of the earlier one. */
	MOST_WORK = 4,
};

void wr_claim_for_retries(struct wr_claims *claims)
{
	struct wr_history *history = claims->history;
	const struct wr_thread_history *kept = claims->kept;
	// Going backwards: the wait that another thread ended, if tries may still lead up to it.
	const struct wr_kept_span *last = NULL;
	uint64_t work = 0;

	for (size_t span = kept->spans.count; span--;) {
		const struct wr_kept_span *wait = &kept->spans.data[span];
		const struct wr_span_kind *kind = wr_history_kind(history, wait->kind);
		const uint64_t length = wr_thread_history_length_of(kept, span);

		if (!wr_is_asleep(kind->state)) {
			work += kind->state == WR_STATE_RUNNING ? length : 0;
			continue;
		}
		// Without syscall events, a time limit shows only in that no thread ended the wait.
		if (kind->waker_thread) {
			last = wait;
		} else if (last && kind->waker_kind <= WR_WAKER_TIMER &&
			   work < length / MOST_WORK && wait->chain && wait->chain == last->chain) {
			wr_claims_add(claims,
				      (struct wr_claim){
					      span,
					      wr_history_kind(history, last->kind)->waker_thread,
					      last->end });
		} else {
			last = NULL;
		}
		work = 0;
	}
}
