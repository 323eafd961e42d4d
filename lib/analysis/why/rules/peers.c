/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An event loop that has asked two peers waits for both in one poll, and the quick one ends most of
 * its waits. But it is the slow one that keeps it waiting:
 *
 *     slow peer   |------------------ asked, not yet answered ------------------|
 *     quick peer     |--|  |--|  |--|  |--|  |--|  |--|  |--|  |--|  |--|  |--|
 *     waits        |-----||----||----||----||----||----||----||----||----||----||
 *
 * So of the exchanges that are open in the middle of a wait, it is for the one whose peer is
 * silent the longest. A steady stream thus yields to a slow answer, however long it lasts.
 */
#include "analysis/why/rules/claims.h"
#include "linux/syscall_classes.h"

static int earlier_first(const void *left, const void *right)
{
	const struct wr_exchange *a = left, *b = right;

	return a->start != b->start ? wr_compare(a->start, b->start) : wr_compare(a->end, b->end);
}

static bool is_sure(const struct wr_exchange *exchange)
{
	return exchange->is_answered || exchange->peer_answers;
}

/** A peer that never answers may not be meant to, and so yields to any that does. */
static bool outweighs(const struct wr_exchange *a, const struct wr_exchange *b)
{
	return is_sure(a) != is_sure(b) ? is_sure(a) : a->silence > b->silence;
}

/** A heap with the weightiest exchange on top. */
typedef WR_VEC(const struct wr_exchange *) heap;

static void push(heap *open, const struct wr_exchange *exchange)
{
	size_t at = open->count;

	wr_vec_add(open);
	for (; at && outweighs(exchange, open->data[(at - 1) / 2]); at = (at - 1) / 2)
		open->data[at] = open->data[(at - 1) / 2];
	open->data[at] = exchange;
}

static void pop(heap *open)
{
	const struct wr_exchange *last = open->data[--open->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < open->count; at = child) {
		child += child + 1 < open->count &&
			 outweighs(open->data[child + 1], open->data[child]);
		if (!outweighs(open->data[child], last))
			break;
		open->data[at] = open->data[child];
	}
	open->data[at] = last;
}

static bool is_poll(const struct wr_history *history, const struct wr_span_kind *kind)
{
	// A poll of one peer's socket is for that peer, whatever else has been asked.
	return wr_is_asleep(kind->state) && !wr_history_waits_for_holder(history, kind) &&
	       wr_wait_target(&history->targets, kind->target).role != WR_ROLE_PEER &&
	       wr_syscall_is_in(wr_timeline_text(history->scope->timeline, kind->syscall_name),
				WR_SYSCALL_POLLS);
}

void wr_claim_for_peers(struct wr_claims *claims, struct wr_exchange *exchanges, size_t count)
{
	const struct wr_thread_history *kept = claims->kept;
	// By kind: 1 if it is a poll, 2 if not.
	struct wr_map verdicts = { 0 };
	heap open = { 0 };
	size_t next = 0;

	if (!count)
		return;
	qsort(exchanges, count, sizeof(*exchanges), earlier_first);
	for (size_t span = 0; span < kept->spans.count; span++) {
		const struct wr_kept_span *wait = &kept->spans.data[span];
		const uint64_t middle = wait->end - wr_thread_history_length_of(kept, span) / 2;

		if (!wr_map_get(&verdicts, wait->kind))
			wr_map_set(&verdicts, wait->kind,
				   is_poll(claims->history,
					   wr_history_kind(claims->history, wait->kind))
					   ? 1
					   : 2);
		if (wr_map_get(&verdicts, wait->kind) != 1)
			continue;
		while (next < count && exchanges[next].start <= middle)
			push(&open, &exchanges[next++]);
		while (open.count && open.data[0]->end <= middle)
			pop(&open);
		if (open.count)
			wr_claims_add(claims, (struct wr_claim){ span, open.data[0]->answerer,
								 open.data[0]->answered_at,
								 open.data[0]->peer });
	}
	wr_vec_free(&open);
	wr_map_free(&verdicts);
}
