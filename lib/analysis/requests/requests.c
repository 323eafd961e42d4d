/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/requests.h"

#include "analysis/findings/sentences.h"
#include "analysis/requests/legs.h"

enum {
	/** The slow requests of a row are its slowest hundredth, but no more than these. */
	MOST_SLOW = 32,
	MOST_FINDINGS = 8,
	/** A stretch of less than this part of its request is not listed as a step. */
	LEAST_STEP = 500,
	/** A tally shows nothing if more than this part of it has been revoked. */
	MOST_REVOKED = 10,
};

/** All that is needed to explain the requests of one recording. */
struct explainer {
	struct wr_requests *requests;
	struct wr_reading *reading;
	struct wr_idleness *idleness;
	const struct wr_pools *pools;
	/** The parts so far, and the request that gets its steps. */
	struct wr_parts parts;
	struct wr_slow_request *single;
};

bool wr_scope_has_requests(const struct wr_scope *scope)
{
	return wr_has_waits(scope->contents) && wr_has_all_syscalls(scope->contents);
}

void wr_requests_attach(struct wr_requests *requests, struct wr_history *history, bool thins)
{
	if (!wr_scope_has_requests(history->scope))
		return;
	requests->finder = (struct wr_request_finder){
		thins,
		{ NULL, requests->is_grouped, requests->grouping, wr_max(requests->most, MOST_SLOW),
		  requests->journal,
		  requests->journal ? wr_journal_next_item(requests->journal) : 0 }
	};
	wr_request_finder_attach(&requests->finder, history);
}

void wr_requests_close(struct wr_requests *requests)
{
	if (requests->finder.history)
		wr_request_finder_close(&requests->finder);
}

static void add_step(void *arg, const struct wr_stretch *stretch)
{
	const struct wr_path_part_key *key = &stretch->key;
	const struct wr_interval when = stretch->when;
	struct explainer *explainer = arg;
	struct wr_slow_request *request = explainer->single;

	if (when.end - when.start >= (request->when.end - request->when.start) / LEAST_STEP)
		wr_vec_push(&request->steps,
			    (struct wr_request_step){ wr_path_part_span(key, when), key->target,
						      wr_route_text(&explainer->parts.routes,
								    &explainer->reading->names,
								    key->route, key->who.comm) });
}

static void write_findings(struct explainer *explainer, int32_t pid, wr_finding_list *ret)
{
	struct wr_reading *reading = explainer->reading;
	struct wr_groups groups = { 0 };
	const struct wr_writer writer = { reading,
					  &reading->names,
					  &groups.chains,
					  &explainer->parts,
					  explainer->pools,
					  pid,
					  .misses_outsiders = !reading->scope.facts->system_wide };

	wr_parts_sort(&explainer->parts);
	wr_groups_make(&explainer->parts, explainer->pools, &reading->names, &groups);
	for (size_t i = 0; i < wr_min(groups.list.count, MOST_FINDINGS); i++)
		wr_vec_push(ret, wr_finding_of_group(&writer, &groups.list.data[i], !i));
	wr_groups_free(&groups);
}

/** What *ret had before is replaced. */
static void explain(struct explainer *explainer, const struct wr_request *requests, size_t count,
		    struct wr_explanation *ret)
{
	struct wr_walk walk = { &explainer->parts,
				explainer->idleness,
				explainer->pools,
				.filters_steps = true,
				.take = explainer->single ? add_step : NULL,
				.arg = explainer };

	ret->requests = count;
	ret->total = ret->findings.count = 0;
	for (size_t i = 0; i < count; i++) {
		wr_walk_request(&walk, &requests[i], &explainer->requests->finder.sent);
		ret->total += wr_request_length(&requests[i]);
	}
	wr_walk_commit(&walk, WR_SECTION_MAIN);
	wr_walk_free(&walk);
	write_findings(explainer,
		       wr_history_thread(explainer->idleness->history, requests->thread)->pid,
		       &ret->findings);
	// A share is one of the requests' whole time, whatever the filter shows of it.
	wr_vec_each(finding, &ret->findings)
		finding->whole = ret->total;
	wr_parts_free(&explainer->parts);
	explainer->parts = (struct wr_parts){ 0 };
}

static void add_to_row(struct explainer *explainer, struct wr_tally *tally)
{
	struct wr_requests *requests = explainer->requests;
	const uint32_t number = wr_intern(&requests->row_keys, &tally->key, sizeof(tally->key));
	const bool explains =
		requests->explains_rows && (requests->explains_sent || tally->key.kind != WR_SENT);
	const struct wr_tallies *tallies = &requests->finder.tallies;
	const size_t sampled = tally->sample.count;

	if (number > requests->rows.count)
		wr_vec_push(&requests->rows,
			    (struct wr_request_row){ tally->key, tally->pid, .number = number });

	struct wr_request_row *row = &requests->rows.data[number - 1];

	if (tally->longest.count && tally->stats.max >= row->stats.max) {
		row->longest_is_cut = tally->longest.data->is_cut;
		if (explains)
			explain(explainer, tally->longest.data,
				wr_min(tally->longest.count,
				       wr_min(wr_max(tally->stats.count / 100, 1), MOST_SLOW)),
				&row->slow);
	}
	if (explains && sampled && tally->stats.count > row->typical_of) {
		row->typical_of = tally->stats.count;
		explain(explainer, tally->sample.data + (sampled + 1) / 3,
			sampled - 2 * ((sampled + 1) / 3) + (sampled == 2), &row->typical);
	}
	row->pid = row->pid == tally->pid ? row->pid : -1;
	if (requests->journal)
		wr_journal_resolve(requests->journal,
				   tallies->first_item + (uint32_t)(tally - tallies->list.data),
				   number);
	row->cut += tally->cut;
	wr_stats_merge(&row->stats, &tally->stats);
}

/** Leave out of its kept requests those of revoked connections, and sort them. */
static void tidy(const struct wr_request_finder *finder, struct wr_tally *tally)
{
	if (tally->key.kind != WR_TURN) {
		wr_vec_keep(request, &tally->longest,
			    !wr_map_get(&finder->revoked, request->source));
		wr_vec_keep(request, &tally->sample,
			    !wr_map_get(&finder->revoked, request->source));
	}
	wr_keep_longest(&tally->longest, SIZE_MAX);
	wr_keep_longest(&tally->sample, SIZE_MAX);
	if (tally->longest.count)
		tally->stats.max = wr_request_length(tally->longest.data);
}

/** Beside a server, the loop of a process that has no requests is some helper's timer. */
static bool is_shown(const struct wr_request_finder *finder, const struct wr_tally *tally,
		     bool has_server)
{
	if (!tally->longest.count || tally->revoked > tally->stats.count / MOST_REVOKED)
		return false;
	return tally->key.kind != WR_TURN ||
	       (wr_loops_counts(&finder->loops, tally->loop) &&
		(!has_server ||
		 wr_map_get(&finder->talkers,
			    wr_history_thread(finder->history, tally->longest.data->thread)
				    ->process)));
}

static int longest_first(const void *left, const void *right)
{
	const struct wr_slow_request *a = left, *b = right;
	const int order = wr_compare(b->when.end - b->when.start, a->when.end - a->when.start);

	return order ? order : wr_compare(a->when.start, b->when.start);
}

static void free_slow_request(struct wr_slow_request *request)
{
	wr_vec_free(&request->explanation.findings);
	wr_vec_free(&request->steps);
}

static void add_slowest(struct explainer *explainer, wr_request_list *longest)
{
	struct wr_requests *requests = explainer->requests;
	struct wr_scope *scope = &explainer->reading->scope;

	wr_keep_longest(longest, requests->most);
	wr_vec_each(request, longest) {
		const struct wr_who who = wr_scope_who(
			scope, wr_timeline_thread(scope->timeline, request->thread), request->comm);

		wr_vec_push(&requests->slowest,
			    (struct wr_slow_request){ { request->kind, who, request->peer },
						      { request->start, request->end },
						      request->is_cut,
						      explainer->reading->overview.recordings - 1,
						      scope->facts->start });
		explainer->single = wr_vec_last(&requests->slowest);
		explain(explainer, request, 1, &explainer->single->explanation);
	}
	wr_vec_sort(&requests->slowest, longest_first);
	while (requests->slowest.count > requests->most)
		free_slow_request(&requests->slowest.data[--requests->slowest.count]);
}

static void add_unpaired(struct wr_requests *requests, struct wr_unpaired one)
{
	const struct {
		struct wr_request_key row;
		uint32_t traffic;
	} key = { one.key, one.traffic };
	struct wr_unpaired *sum = wr_vec_at(
		&requests->unpaired, wr_intern(&requests->unpaired_keys, &key, sizeof(key)) - 1);

	one.connections += sum->connections;
	*sum = one;
}

void wr_requests_collect(struct wr_requests *requests, struct wr_reading *reading,
			 struct wr_idleness *idleness, const struct wr_pools *pools)
{
	struct wr_request_finder *finder = &requests->finder;
	struct explainer explainer = { requests, reading, idleness, pools };
	wr_request_list longest = { 0 };
	bool has_server = false;

	if (finder->tallies.journal)
		wr_journal_resolve(
			requests->journal,
			finder->tallies.first_item + (uint32_t)finder->tallies.list.count, 0);
	wr_vec_each(tally, &finder->tallies.list) {
		tidy(finder, tally);
		has_server |= tally->key.kind == WR_SERVED && tally->longest.count;
	}
	wr_vec_each(tally, &finder->tallies.list) {
		if (!is_shown(finder, tally, has_server))
			continue;
		add_to_row(&explainer, tally);
		for (size_t i = 0; i < wr_min(tally->longest.count, requests->most); i++)
			wr_vec_push(&longest, tally->longest.data[i]);
	}
	add_slowest(&explainer, &longest);
	wr_vec_each(one, &finder->unpaired)
		add_unpaired(requests, *one);
	requests->lost += finder->lost;
	if (finder->ring_user)
		requests->ring_user = wr_scope_text(&reading->scope, finder->ring_user);
	wr_vec_free(&longest);
	wr_request_finder_free(finder);
}

static int in_order(const void *left, const void *right)
{
	const struct wr_request_row *a = left, *b = right;
	const int order = a->key.kind != b->key.kind ? wr_compare(a->key.kind, b->key.kind)
						     : wr_compare(b->stats.total, a->stats.total);

	return order ? order : memcmp(&a->key, &b->key, sizeof(a->key));
}

void wr_requests_sort(struct wr_requests *requests)
{
	wr_pool_free(&requests->row_keys);
	wr_vec_sort(&requests->rows, in_order);
}

void wr_requests_free(struct wr_requests *requests)
{
	wr_vec_each(row, &requests->rows) {
		wr_stats_free(&row->stats);
		wr_vec_free(&row->typical.findings);
		wr_vec_free(&row->slow.findings);
	}
	wr_vec_each(request, &requests->slowest)
		free_slow_request(request);
	wr_vec_free(&requests->rows);
	wr_vec_free(&requests->slowest);
	wr_vec_free(&requests->unpaired);
	wr_pool_free(&requests->row_keys);
	wr_pool_free(&requests->unpaired_keys);
	wr_request_finder_free(&requests->finder);
}
