/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session/misses.h"

#include <ctype.h>
#include <inttypes.h>

#include "analysis/view/figures.h"

enum {
	/** How many names a warning offers, and how much of each is compared and shown. */
	MOST_OFFERED = 4,
	LONGEST_NAME = 120,
};

/** How many letters must be added, dropped or changed to make one of the other, whatever their
 * case. */
static size_t edit_distance(const char *a, const char *b)
{
	const size_t a_size = strnlen(a, LONGEST_NAME), b_size = strnlen(b, LONGEST_NAME);
	size_t row[LONGEST_NAME + 1];

	for (size_t j = 0; j <= b_size; j++)
		row[j] = j;
	for (size_t i = 0; i < a_size; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < b_size; j++) {
			const size_t changed =
				diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j]));

			diagonal = row[j + 1];
			row[j + 1] = wr_min(changed, wr_min(row[j], row[j + 1]) + 1);
		}
	}
	return row[b_size];
}

static int in_order(const void *a, const void *b)
{
	return wr_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

/** The names that are most like `wanted`, or any if that is NULL; or NULL if there are none. */
static char *list_names(const struct wr_pool *names, const char *wanted)
{
	// The distance is in the upper half, and the name's number in the lower.
	WR_VEC(uint64_t) ranked = { 0 };
	char *list = NULL;

	for (uint32_t id = 1; id <= wr_pool_count(names); id++) {
		const char *name = wr_pool_text(names, id);
		const size_t distance = wanted ? edit_distance(wanted, name) : 0;

		if (!wanted || distance <= wr_min(1 + strlen(wanted) / 4, 3) ||
		    strcasestr(name, wanted))
			wr_vec_push(&ranked, wr_pair((uint32_t)distance, id));
	}
	wr_vec_sort(&ranked, in_order);
	for (size_t i = 0; i < wr_min(ranked.count, MOST_OFFERED); i++)
		wr_append(&list, "%s'%.*s'", i ? ", " : "", LONGEST_NAME,
			  wr_pool_text(names, (uint32_t)ranked.data[i]));
	if (ranked.count > MOST_OFFERED)
		wr_append(&list, " and %zu more", ranked.count - MOST_OFFERED);
	wr_vec_free(&ranked);
	return list;
}

static bool has_name(const struct wr_pool *names, const struct wr_wanted_name *wanted,
		     __typeof__(wr_wants_comm) *wants)
{
	for (uint32_t id = 1; id <= wr_pool_count(names); id++)
		if (wants(wanted, wr_pool_text(names, id)))
			return true;
	return false;
}

/** Each of the checks below returns whether it has warned. */
static bool check_comm(const struct wr_matches *matches, const struct wr_wanted_name *wanted,
		       struct wr_diag *diag)
{
	if (has_name(&matches->comms, wanted, wr_wants_comm))
		return false;

	WR_AUTO_FREE char *near = list_names(&matches->comms, wanted->text);
	WR_AUTO_FREE char *any = list_names(&matches->comms, NULL);

	if (near)
		wr_warn(diag, "--comm '%s' matches no thread; did you mean %s?", wanted->text,
			near);
	else
		wr_warn(diag, "--comm '%s' matches no thread; the recorded names are %s",
			wanted->text, any ? any : "not known");
	return true;
}

static bool check_function(const struct wr_matches *matches, const char *option,
			   const struct wr_wanted_name *wanted, struct wr_diag *diag)
{
	if (has_name(&matches->functions, wanted, wr_wants_function))
		return false;

	WR_AUTO_FREE char *near = list_names(&matches->functions, wanted->text);

	if (near)
		wr_warn(diag, "--%s '%s' matches no function in a call chain; did you mean %s?",
			option, wanted->text, near);
	else
		wr_warn(diag, "--%s '%s' matches no function in a call chain; %s", option,
			wanted->text,
			wr_pool_count(&matches->functions)
				? "`waitreport report` shows the functions, and * matches any text"
				: "there are no call chains, and `waitreport info` says how to "
				  "record them");
	return true;
}

/** The first thread that has an id as its pid, or else as its tid; or NULL. */
static const struct wr_who *find_thread(const struct wr_matches *matches, int32_t id, bool as_pid)
{
	for (uint32_t i = 1; i <= wr_pool_count(&matches->threads); i++) {
		const struct wr_who *who = wr_pool_bytes(&matches->threads, i);

		if ((as_pid ? who->pid : who->tid) == id)
			return who;
	}
	return NULL;
}

static bool check_id(const struct wr_matches *matches, int32_t id, bool is_pid,
		     struct wr_diag *diag)
{
	if (find_thread(matches, id, is_pid))
		return false;

	const struct wr_who *thread = find_thread(matches, id, false);

	if (thread)
		wr_warn(diag,
			"--pid %" PRId32 " matches no process, but a thread of process %" PRId32
			"; give --tid",
			id, thread->pid);
	else
		wr_warn(diag,
			"--%s %" PRId32 " matches no %s; `waitreport threads --all` lists the ids",
			is_pid ? "pid" : "tid", id, is_pid ? "process" : "thread");
	return true;
}

static bool check_window(const struct wr_matches *matches, struct wr_diag *diag)
{
	if (matches->window_overlaps)
		return false;
	wr_warn(diag, "--time is outside %s from %s to %s; to count from %s start, write +0.5,+1",
		matches->recordings > 1 ? "each of the recordings, which lie"
					: "the recording, which runs",
		wr_timestamp_text(matches->extent.start).text,
		wr_timestamp_text(matches->extent.end).text,
		matches->recordings > 1 ? "the" : "its");
	return true;
}

/** Finding no waits of a kind says nothing where the kinds were not recorded. */
static void check_states(const struct wr_matches *matches, uint32_t wanted, struct wr_diag *diag)
{
	const uint32_t kinds = 1U << WR_STATE_SLEEP | 1U << WR_STATE_BLOCKED |
			       1U << WR_STATE_STOPPED | 1U << WR_STATE_IDLE;

	if (wanted & (kinds | 1U << WR_STATE_IOWAIT) && !(matches->states & (wanted | kinds)) &&
	    matches->states & 1U << WR_STATE_WAITING)
		wr_warn(diag, "--state matches nothing, because the kinds of sleep were not "
			      "recorded; give --state waiting, or record sched:sched_switch");
}

static void warn_of_nothing_left(const struct wr_filter *filter, struct wr_diag *diag)
{
	const struct {
		const char *name;
		bool given;
	} options[] = {
		{ "--pid", filter->pids.count },
		{ "--tid", filter->tids.count },
		{ "--comm", filter->comms.count },
		{ "--time", filter->from.given || filter->to.given },
		{ "--focus", filter->focus.count },
		{ "--ignore", filter->ignore.count && filter->focus.count },
	};
	WR_AUTO_FREE char *list = NULL;
	size_t count = 0;

	for (size_t i = 0; i < WR_COUNT(options); i++)
		if (options[i].given)
			wr_append(&list, "%s%s", count++ ? " and " : "", options[i].name);
	if (count > 1)
		wr_warn(diag,
			"nothing matches %s together, though each matches by itself; leave "
			"one out",
			list);
	else if (count)
		wr_warn(diag,
			"%s matches none of the time of the threads that are shown; widen it, "
			"or give --all",
			list);
}

void wr_warn_of_misses(const struct wr_matches *matches, const struct wr_filter *filter,
		       struct wr_diag *diag)
{
	if (filter->is_implied)
		return;

	bool missed = check_window(matches, diag);

	wr_vec_each(pid, &filter->pids)
		missed |= check_id(matches, *pid, true, diag);
	wr_vec_each(tid, &filter->tids)
		missed |= check_id(matches, *tid, false, diag);
	wr_vec_each(wanted, &filter->comms)
		missed |= check_comm(matches, wanted, diag);
	wr_vec_each(wanted, &filter->focus)
		missed |= check_function(matches, "focus", wanted, diag);
	wr_vec_each(wanted, &filter->ignore)
		missed |= check_function(matches, "ignore", wanted, diag);
	if (!missed && !matches->any_left)
		warn_of_nothing_left(filter, diag);
	check_states(matches, filter->states, diag);
}
