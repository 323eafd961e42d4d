/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The locks view as text: each lock with its waiters and their releasers. */
#include <inttypes.h>

#include "formats/heading.h"
#include "views/command.h"

/** The two tables below the classes, and how many rows of each have been printed. */
struct outline {
	const struct answer *answer;
	const struct sheet *locks, *rows;
	size_t locks_printed, rows_printed;
};

static void print_place(const struct text *text, const char *before, struct sheet_row row,
			const char *column)
{
	if (*string_of(row, column))
		text_printf(text, "%s%s", before, string_of(row, column));
	text_newline(text);
}

static void print_release(const struct text *text, struct sheet_row row, bool is_contention)
{
	const uint64_t kind = number_of(row, "releaser_kind");

	if (*string_of(row, "owner"))
		text_line(text, "%23sheld by %s to the end", "", string_of(row, "owner"));
	if (kind == WR_WAKER_THREAD) {
		text_printf(text, "%23s%s by %s", "", is_contention ? "released" : "woken",
			    string_of(row, "releaser"));
		print_place(text, " in ", row, "releaser_place");
	} else if (kind == WR_WAKER_TIMER && is_contention) {
		text_line(text, "%23stimed out while another thread had it", "");
	} else if (kind != WR_WAKER_UNKNOWN) {
		text_line(text, "%23sended by: %s", "", string_of(row, "releaser"));
	}
	if (is_filled(row, "holdup_ns")) {
		const enum wr_state state = (enum wr_state)number_of(row, "holdup_state");
		const char *syscall = string_of(row, "holdup_syscall");

		text_printf(text, "%23swhich meanwhile spent %s in ", "",
			    time_of(text, row, "holdup_ns", NULL).text);
		text_state(text, state, 0);
		if (*syscall && !wr_is_runnable(state))
			text_printf(text, " (%s)", syscall);
		print_place(text, " at ", row, "holdup_place");
	}
	if (is_filled(row, "releaser_queued_ns"))
		text_line(text, "%23s%s %s waiting for this lock itself", "",
			  is_filled(row, "holdup_ns") ? "after" : "which meanwhile spent",
			  time_of(text, row, "releaser_queued_ns", NULL).text);
}

static void print_next_lock(struct outline *outline, bool is_contention)
{
	const struct text *text = outline->answer->text;
	const struct sheet_row lock = sheet_row(outline->locks, outline->locks_printed++);

	text_newline(text);
	text_styled(text, STYLE_STRONG, "%10s  ", time_of(text, lock, "total_ns", "bound").text);
	if (number_of(lock, "is_gil"))
		text_styled(text, STYLE_STRONG, "Python's GIL");
	else
		text_styled(text, STYLE_STRONG, "%s %s", string_of(lock, "kind"),
			    string_of(lock, "lock"));
	if (is_filled(lock, "pid"))
		text_printf(text, " of pid %" PRId32, id_of(lock, "pid"));
	text_line(
		text, ": %s, p50 %s, max %s", wr_count_text(number_of(lock, "count"), "wait").text,
		time_of(text, lock, "p50_ns", NULL).text, time_of(text, lock, "max_ns", NULL).text);
	if (number_of(lock, "locks") > 1)
		text_line(text,
			  "%12sthe sum of %" PRIu64 " locks, of which the largest is %s with %s",
			  "", number_of(lock, "locks"), string_of(lock, "largest"),
			  time_of(text, lock, "largest_ns", NULL).text);
	for (uint64_t left = number_of(lock, "first_rows"); left; left--) {
		const struct sheet_row row = sheet_row(outline->rows, outline->rows_printed++);

		text_printf(text, "%21s  %s waited", time_of(text, row, "total_ns", "bound").text,
			    string_of(row, "comm"));
		print_place(text, " in ", row, "waiter_place");
		print_release(text, row, is_contention);
	}
	if (number_of(lock, "other_rows"))
		text_line(text, "%23s[%" PRIu64 " more; --csv lists all]", "",
			  number_of(lock, "other_rows"));
}

static void print_class(struct outline *outline, struct sheet_row class)
{
	const struct text *text = outline->answer->text;

	text_styled(text, STYLE_STRONG, "%s: %s", string_of(class, "title"),
		    time_of(text, class, "total_ns", "bound").text);
	text_newline(text);
	for (uint64_t left = number_of(class, "large_locks"); left; left--)
		print_next_lock(outline, number_of(class, "is_contention"));
	if (number_of(class, "small_locks")) {
		text_newline(text);
		text_line(text, "%10s  [%s below %g%%]",
			  time_of(text, class, "small_ns", NULL).text,
			  wr_count_text(number_of(class, "small_locks"), "lock").text,
			  outline->answer->percent_limit);
	}
}

static void print_member(const struct text *text, struct sheet_row member)
{
	text_printf(
		text, "%10s  %s waits",
		bounded_text(text, number_of(member, "waited_ns"), wr_bounds_of(WR_BOUND_AT_LEAST))
			.text,
		string_of(member, "waiter"));
	print_place(text, " in ", member, "place");
	if (number_of(member, "joins"))
		text_line(text, "%12sfor %s to exit", "", string_of(member, "owner"));
	else
		text_line(text, "%12sfor %s, which %s holds", "", string_of(member, "lock"),
			  string_of(member, "owner"));
}

static void print_deadlocks(const struct answer *answer)
{
	AUTO_SHEET members = sheet_of(answer, "deadlocked");
	const struct text *text = answer->text;

	for (size_t first = 0, end = 0; first < members.count; first = end) {
		const uint64_t deadlock = number_of(sheet_row(&members, first), "deadlock");
		bool knows_owners = true;

		for (; end < members.count &&
		       number_of(sheet_row(&members, end), "deadlock") == deadlock;
		     end++)
			knows_owners &= number_of(sheet_row(&members, end), "knows_owner") != 0;
		if (!knows_owners)
			text_styled(
				text, STYLE_HOT,
				"Deadlock: every thread of a process waits for a lock or a join");
		else if (end - first > 1)
			text_styled(text, STYLE_HOT, "Deadlock: %zu threads wait for each other",
				    end - first);
		else
			text_styled(text, STYLE_HOT,
				    "Deadlock: a thread waits for a lock that nobody can release");
		text_newline(text);
		for (size_t i = first; i < end; i++)
			print_member(text, sheet_row(&members, i));
		if (!knows_owners)
			text_line(
				text,
				"`waitreport record -p PID --duration 1s` reads the owners from locks that name them.");
		text_newline(text);
	}
}

/** Says how far the lack of contention can be trusted. True if it has said anything. */
static bool print_verdict(const struct answer *answer, bool has_contention)
{
	AUTO_SHEET sheet = sheet_of(answer, "blind_spots");
	const struct sheet_row spots = sheet_row(&sheet, 0);
	const struct text *text = answer->text;

	if (number_of(spots, "has_goroutines"))
		text_line(
			text,
			"Go parks goroutines without the kernel, so their waits for a sync.Mutex or a channel do not show; Go's mutex and block profiles have them.");
	else if (number_of(spots, "has_coroutines"))
		text_line(
			text,
			"Coroutines wait without the kernel, so their waits for a lock such as asyncio.Lock do not show; only those of threads do.");
	else if (has_contention)
		return false;
	else if (number_of(spots, "unexplained_ns"))
		text_line(
			text,
			"The recording does not tell what %s of sleep was for, so there may be contention that is not shown.",
			time_of(text, spots, "unexplained_ns", NULL).text);
	else if (answer->reading->overview.lost)
		text_line(text, "Events were lost, so there may be contention that is not shown.");
	else if (number_of(spots, "has_unclear_locks"))
		text_line(
			text,
			"No thread waited for a mutex, a read-write lock or a file lock. The semaphores and futexes below look like waits for work, but so would one long hold.");
	else
		text_line(
			text,
			"No contention on mutexes, read-write locks, semaphores or file locks to show.");
	return true;
}

static void print(const struct answer *answer)
{
	AUTO_SHEET classes = sheet_of(answer, "classes");
	AUTO_SHEET locks = sheet_of(answer, "large_locks");
	AUTO_SHEET rows = sheet_of(answer, "first_rows");
	struct outline outline = { answer, &locks, &rows };
	const bool has_contention =
		classes.count && number_of(sheet_row(&classes, 0), "is_contention");

	print_deadlocks(answer);
	print_heading(answer->text, answer->reading);

	const bool has_verdict = print_verdict(answer, has_contention);

	for (size_t i = 0; i < classes.count; i++) {
		if (i || has_verdict)
			text_newline(answer->text);
		print_class(&outline, sheet_row(&classes, i));
	}
}

const struct command locks_command = {
	.view = &wr_locks_view,
	.summary = "contention on locks, with who released them, and deadlocks",
	.examples = "  waitreport locks\n"
		    "  waitreport locks --min-wait 1ms --lines\n",
	.takes = "percent-limit",
	.print_tables = print,
};
