/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/digest/digest.h"

#include "base/name_list.h"

/** A place with less than this part of the largest one's time is lost in the rounding of that. */
#define SMALLEST_SHARE 500

/** Time in these syscalls makes the locks view, or the files view, worth a look. */
#define LOCK_SYSCALLS "futex"
#define FILE_SYSCALLS                                                                              \
	"read write pread64 pwrite64 readv writev recvfrom recvmsg sendto sendmsg accept accept4 " \
	"connect poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2 fsync fdatasync "  \
	"flock fcntl sendfile splice"

static bool is_left_out(const struct wr_digest *digest, enum wr_state state)
{
	return digest->subject == WR_DIGEST_OF_MACHINE &&
	       (state == WR_STATE_SLEEP || state == WR_STATE_WAITING || state == WR_STATE_IDLE);
}

/** A word in brackets stands for what was no syscall. Of a preemption, that is no news. */
static uint32_t syscall_to_show(const struct wr_name_table *names, const struct wr_report_key *key)
{
	const char *name = wr_name_table_text(names, key->syscall_name);

	return !*name || (*name == '[' && key->state == WR_STATE_PREEMPTED) ? 0 : key->syscall_name;
}

/** The place that a row of the report belongs to. `keys` numbers the places that were made. */
static struct wr_digest_place *place_of(struct wr_digest *digest, struct wr_pool *keys,
					const struct wr_name_table *names,
					const struct wr_report_key *row)
{
	const struct wr_named_frame *callers[WR_DIGEST_CALLERS];
	const size_t count =
		wr_name_table_callers(names, row->named_chain, callers, WR_COUNT(callers));
	struct {
		uint32_t comm, syscall_name, has_chain, labels[WR_DIGEST_CALLERS];
	} key = { row->who.comm, syscall_to_show(names, row), row->named_chain != 0 };

	for (size_t i = 0; i < count; i++)
		key.labels[i] = callers[i]->label;

	const uint32_t number = wr_intern(keys, &key, sizeof(key));

	if (number > digest->places.count)
		wr_vec_push(&digest->places, (struct wr_digest_place){ key.comm, key.syscall_name,
								       row->named_chain });
	return &digest->places.data[number - 1];
}

static void add_row(const struct wr_digest *digest, struct wr_digest_place *place,
		    const struct wr_report_row *row)
{
	const enum wr_state state = row->key.state;

	place->total += row->stats.total;
	place->bounds |= wr_bounds_of(row->key.bound);
	place->by_state[state] += row->stats.total;
	if (place->by_state[state] >= place->by_state[place->state])
		place->state = state;
	// Where sleep is left out, a run-queue span is all that is shown of its wait.
	place->count +=
		is_left_out(digest, WR_STATE_SLEEP) ? row->stats.count : wr_report_row_waits(row);
}

static int largest_first(const void *a, const void *b)
{
	return wr_compare(((const struct wr_digest_place *)b)->total,
			  ((const struct wr_digest_place *)a)->total);
}

static void gather_places(struct wr_digest *digest, const struct wr_name_table *names)
{
	struct wr_pool keys = { 0 };

	// The largest row comes first, and so gives its chain to its place.
	wr_report_sort(&digest->report);
	wr_vec_each(row, &digest->report.rows)
		if (!is_left_out(digest, row->key.state))
			add_row(digest, place_of(digest, &keys, names, &row->key), row);
	wr_pool_free(&keys);
	wr_vec_sort(&digest->places, largest_first);
}

static void keep_top_places(struct wr_digest *digest)
{
	const size_t large =
		wr_vec_first(place, &digest->places,
			     place->total < digest->places.data[0].total / SMALLEST_SHARE);

	digest->places.count = wr_min(large, WR_DIGEST_PLACES);
	// Even a place with nothing but run-queue time stands for a wait.
	wr_vec_each(place, &digest->places)
		place->count = wr_max(place->count, 1);
}

static uint64_t time_in(const struct wr_digest *digest, const struct wr_name_table *names,
			const char *syscalls)
{
	uint64_t total = 0;

	wr_vec_each(place, &digest->places)
		if (wr_name_in(wr_name_table_text(names, place->syscall_name), syscalls))
			total += place->total;
	return total;
}

static void suggest(struct wr_digest *digest, enum wr_next_step step)
{
	if (digest->steps.count < WR_DIGEST_STEPS)
		wr_vec_push(&digest->steps, step);
}

/** A view is worth a look if what it explains is more than a tenth of all the time. */
static void choose_steps(struct wr_digest *digest, const struct wr_reading *reading)
{
	const struct wr_state_sum *states = reading->summary.states;
	const struct wr_contents *contents = &digest->contents;
	uint64_t all = 0;

	for (int state = 0; state < WR_STATE_COUNT; state++)
		if (!is_left_out(digest, (enum wr_state)state))
			all += states[state].total;

	const uint64_t much = all / 10;

	if (states[WR_STATE_RUNQUEUE].total + states[WR_STATE_PREEMPTED].total > much)
		suggest(digest, contents->interrupts ? WR_NEXT_CPU : WR_NEXT_RECORD_CPU);
	if (states[WR_STATE_RUNNING].total > all / 2)
		suggest(digest, contents->cpu_samples ? WR_NEXT_WALL : WR_NEXT_RECORD_WALL);
	if (time_in(digest, &reading->names, LOCK_SYSCALLS) > much && contents->switch_chains)
		suggest(digest, WR_NEXT_LOCKS);
	if (time_in(digest, &reading->names, FILE_SYSCALLS) > much && contents->syscalls)
		suggest(digest, WR_NEXT_FILES);
	if (reading->summary.threads > 1 && contents->wakeups &&
	    digest->subject == WR_DIGEST_OF_COMMAND)
		suggest(digest, WR_NEXT_WHY);
	suggest(digest, contents->switch_chains ? WR_NEXT_REPORT : WR_NEXT_THREADS);
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct wr_digest *digest = state;

	digest->report.grouping = WR_BY_NAME;
	digest->report.counts_waits = true;
	wr_report_attach(&digest->report, &reading->scope);
	return NULL;
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_digest *digest = state;

	wr_report_collect(&digest->report);
	digest->size = reading->scope.description->totals.size;
	digest->contents = *reading->scope.contents;
	digest->system_wide = reading->scope.facts->system_wide;
	return NULL;
}

static void finish(void *state, struct wr_reading *reading)
{
	gather_places(state, &reading->names);
	// The steps weigh all places, so they are chosen before the small ones are dropped.
	choose_steps(state, reading);
	keep_top_places(state);
}

const struct wr_view wr_digest_view = {
	.name = "digest",
	.attach = attach,
	.collect = collect,
	.finish = finish,
};

void wr_digest_free(struct wr_digest *digest)
{
	wr_vec_free(&digest->places);
	wr_vec_free(&digest->steps);
	wr_report_free(&digest->report);
}
