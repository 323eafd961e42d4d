/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/lanes/paths.h"

#include "analysis/views.h"

enum {
	MOST_STRETCHES = 1500000,
	/** No further thread gets a path once theirs have this many stretches, or this many parts.
	 */
	ENOUGH_OWN_STRETCHES = 300000,
	ENOUGH_OWN_PARTS = 15000,
};

static void add(struct wr_journal *journal, uint32_t thread, uint32_t item,
		const struct wr_stretch *stretch)
{
	wr_journal_add(journal, thread,
		       (struct wr_entry){ stretch->when.start,
					  stretch->when.end,
					  item,
					  { stretch->throttled, stretch->key.state } });
}

static void take_of_program(void *arg, const struct wr_stretch *stretch)
{
	struct wr_paths *paths = arg;

	add(&paths->of_program, stretch->worker,
	    wr_intern(&paths->program_keys, &stretch->key, sizeof(stretch->key)), stretch);
}

static void take_of_thread(void *arg, const struct wr_stretch *stretch)
{
	struct wr_paths *paths = arg;

	add(&paths->of_threads, paths->thread,
	    paths->first_item + wr_intern(&paths->thread_keys, &stretch->key, sizeof(stretch->key)),
	    stretch);
}

/** Running time that samples have split into several parts goes to the largest of them. */
static void resolve(struct wr_journal *journal, uint32_t first_item, const struct wr_pool *keys,
		    const struct wr_parts *parts)
{
	wr_journal_resolve(journal, first_item + wr_pool_count(keys), 0);
	for (size_t i = parts->counts[WR_SECTION_MAIN]; i--;) {
		struct wr_path_part_key key = parts->list.data[i].key;

		if (key.state == WR_STATE_RUNNING)
			key.named_chain = 0;

		const uint32_t number = wr_pool_find(keys, &key, sizeof(key));

		if (number)
			wr_journal_resolve(journal, first_item + number, (uint32_t)i + 1);
	}
}

/** Gives the number of its parts. */
static size_t walk_thread(struct wr_paths *paths, struct wr_reading *reading,
			  struct wr_idleness *idleness, const struct wr_thread *thread)
{
	const struct wr_pools *pools = &paths->program->why.pools;

	wr_vec_push(&paths->own,
		    (struct wr_own_path){ wr_roster_lane(paths->of_threads.roster, thread->id),
					  wr_view_start(&wr_why_view, reading->settings) });

	struct wr_why_result *result = wr_vec_last(&paths->own)->result;

	paths->thread = thread->id;
	paths->first_item = wr_journal_next_item(&paths->of_threads);
	result->why.take = take_of_thread;
	result->why.arg = paths;
	wr_why_of_thread(&result->why, idleness, pools, thread);
	wr_why_sort(&result->why);
	wr_findings_make(&result->why, pools, reading, &result->findings);
	resolve(&paths->of_threads, paths->first_item, &paths->thread_keys, &result->why.parts);
	wr_pool_free(&paths->thread_keys);
	return result->why.parts.list.count;
}

static void walk_threads(void *arg, struct wr_reading *reading, struct wr_idleness *idleness)
{
	struct wr_paths *paths = arg;
	struct wr_scope *scope = &reading->scope;
	size_t parts = 0;

	for (uint32_t id = 1; reading->overview.recordings == 1 && id <= scope->facts->threads &&
			      parts < ENOUGH_OWN_PARTS;
	     id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);

		// A path has at least as many stretches as its thread has spans.
		if (thread->recorded && wr_scope_shows_thread(scope, thread, thread->comm) &&
		    paths->of_threads.count + idleness->history->threads.data[id].spans.count <=
			    ENOUGH_OWN_STRETCHES)
			parts += walk_thread(paths, reading, idleness, thread);
	}
}

void wr_paths_start(struct wr_paths *paths, struct wr_why_result *program, struct wr_roster *roster)
{
	paths->of_program = paths->of_threads = (struct wr_journal){ roster, MOST_STRETCHES };
	paths->program = program;
	program->why.take = take_of_program;
	program->why.takes_all_workers = true;
	program->why.walk_more = walk_threads;
	program->why.arg = paths;
}

void wr_paths_finish(struct wr_paths *paths)
{
	resolve(&paths->of_program, 0, &paths->program_keys, &paths->program->why.parts);
	wr_journal_settle(&paths->of_program);
	wr_journal_settle(&paths->of_threads);
}

void wr_paths_free(struct wr_paths *paths)
{
	wr_vec_each(own, &paths->own)
		wr_view_free(&wr_why_view, own->result);
	wr_vec_free(&paths->own);
	wr_journal_free(&paths->of_program);
	wr_journal_free(&paths->of_threads);
	wr_pool_free(&paths->program_keys);
	wr_pool_free(&paths->thread_keys);
}
