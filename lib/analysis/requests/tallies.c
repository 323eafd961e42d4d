/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/tallies.h"

enum {
	SAMPLE_SIZE = 64
};

static int longest_first(const void *left, const void *right)
{
	const struct wr_request *a = left, *b = right;

	if (wr_request_length(a) != wr_request_length(b))
		return wr_compare(wr_request_length(b), wr_request_length(a));
	return a->start != b->start ? wr_compare(a->start, b->start)
				    : wr_compare(a->thread, b->thread);
}

void wr_keep_longest(wr_request_list *requests, size_t most)
{
	wr_vec_sort(requests, longest_first);
	requests->count = wr_min(requests->count, most);
}

static uint32_t find_tally(struct wr_tallies *tallies, const struct wr_request *request)
{
	struct wr_scope *scope = tallies->scope;
	const struct wr_thread *thread = wr_timeline_thread(scope->timeline, request->thread);

	if (!wr_scope_shows_thread(scope, thread, request->comm))
		return 0;

	struct {
		struct wr_request_key row;
		uint32_t loop;
	} key = { { request->kind,
		    wr_scope_group(scope, thread, request->comm,
				   tallies->is_grouped ? tallies->grouping : WR_BY_PROCESS),
		    request->peer },
		  request->kind == WR_TURN ? request->source : 0 };

	if (!tallies->is_grouped && request->kind == WR_SERVED)
		key.row.who.pid = -1;

	const uint32_t number = wr_intern(&tallies->keys, &key, sizeof(key));

	if (number > tallies->list.count)
		wr_vec_push(&tallies->list, (struct wr_tally){ key.row, key.loop, thread->pid });
	else if (tallies->list.data[number - 1].pid != thread->pid)
		tallies->list.data[number - 1].pid = -1;
	return number;
}

struct wr_tally *wr_tally_of(struct wr_tallies *tallies, const struct wr_request *request,
			     struct wr_tally_hint *hint)
{
	if (hint->thread != request->thread || hint->comm != request->comm)
		*hint = (struct wr_tally_hint){ request->thread, request->comm,
						find_tally(tallies, request) };
	return hint->tally ? &tallies->list.data[hint->tally - 1] : NULL;
}

/** Each request has the same chance to be in it, and the same recording gives the same sample. */
static void sample(struct wr_tally *tally, const struct wr_request *request)
{
	const uint64_t count = tally->stats.count;
	const uint64_t place =
		count <= SAMPLE_SIZE ? count - 1 : wr_hash(&count, sizeof(count)) % count;

	if (place < SAMPLE_SIZE)
		*wr_vec_at(&tally->sample, (size_t)place) = *request;
}

bool wr_tallies_add(struct wr_tallies *tallies, const struct wr_request *request,
		    struct wr_tally_hint *hint)
{
	const uint64_t length = wr_request_length(request);
	struct wr_tally *tally = wr_tally_of(tallies, request, hint);

	if (!tally || !wr_scope_shows_moment(tallies->scope, request->start) ||
	    !wr_scope_shows_length(tallies->scope, length))
		return false;
	if (tallies->journal)
		wr_journal_add(tallies->journal, request->thread,
			       (struct wr_entry){ request->start,
						  request->end,
						  tallies->first_item + hint->tally - 1,
						  { request->is_cut } });
	if (request->is_cut) {
		wr_stats_carry(&tally->stats, length);
		tally->cut++;
	} else {
		wr_stats_add(&tally->stats, length);
		sample(tally, request);
	}
	if (length < tally->floor)
		return true;
	wr_vec_push(&tally->longest, *request);
	if (tally->longest.count == 2 * tallies->most) {
		wr_keep_longest(&tally->longest, tallies->most);
		tally->floor = wr_request_length(wr_vec_last(&tally->longest)) + 1;
	}
	return true;
}

void wr_tallies_free(struct wr_tallies *tallies)
{
	wr_vec_each(tally, &tallies->list) {
		wr_stats_free(&tally->stats);
		wr_vec_free(&tally->longest);
		wr_vec_free(&tally->sample);
	}
	wr_vec_free(&tallies->list);
	wr_pool_free(&tallies->keys);
}
