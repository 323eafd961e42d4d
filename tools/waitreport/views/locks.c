/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The locks view as text: each lock with its waiters and their releasers. */
#include <inttypes.h>

#include "formats/heading.h"
#include "views/command.h"

enum {
	MOST_CALLERS = 3
};

/** The two tables below the classes, and how many rows of each have been printed. */
struct outline {
	const struct answer *answer;
	const struct sheet *locks, *rows;
	size_t locks_printed, rows_printed;
};

static void print_place(const struct text *text, const char *before, struct sheet_row row,
			const char *column)
{
	const uint32_t named_chain = (uint32_t)number_of(row, column);

	if (named_chain) {
		text_printf(text, "%s", before);
		text_callers(text, named_chain, MOST_CALLERS);
	}
	text_newline(text);
}

static void print_release(const struct text *text, struct sheet_row row, bool is_contention)
{
	const uint64_t kind = number_of(row, "releaser_kind");

	if (kind == WR_WAKER_THREAD) {
		text_printf(text, "%23s%s by %s", "", is_contention ? "released" : "woken",
			    string_of(row, "releaser"));
		print_place(text, " in ", row, "releaser_callchain");
	} else if (kind != WR_WAKER_UNKNOWN) {
		text_line(text, "%23sended by: %s", "", string_of(row, "releaser"));
	}
	if (is_filled(row, "holdup_ns")) {
		const enum wr_state state = (enum wr_state)number_of(row, "releaser_wait_state");
		const char *syscall = string_of(row, "releaser_wait_syscall");

		text_printf(text, "%23swhich meanwhile spent %s in ", "",
			    time_of(text, row, "holdup_ns", NULL).text);
		text_state(text, state, 0);
		if (*syscall && !wr_is_runnable(state))
			text_printf(text, " (%s)", syscall);
		print_place(text, " at ", row, "releaser_wait_callchain");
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
	text_styled(text, STYLE_STRONG, "%10s  %s %s%s",
		    time_of(text, lock, "total_ns", "bound").text, string_of(lock, "kind"),
		    string_of(lock, "lock"), number_of(lock, "is_gil") ? " (Python's GIL)" : "");
	if (is_filled(lock, "pid"))
		text_printf(text, " of pid %" PRId32, id_of(lock, "pid"));
	text_line(
		text, ": %s, p50 %s, max %s", wr_count_text(number_of(lock, "count"), "wait").text,
		time_of(text, lock, "p50_ns", NULL).text, time_of(text, lock, "max_ns", NULL).text);
	for (uint64_t left = number_of(lock, "first_rows"); left; left--) {
		const struct sheet_row row = sheet_row(outline->rows, outline->rows_printed++);
		const struct wr_who waiter = { (uint32_t)number_of(row, "comm"),
					       is_filled(lock, "pid") ? -1 : id_of(row, "pid"),
					       -1 };

		text_printf(text, "%21s  %s waited", time_of(text, row, "total_ns", "bound").text,
			    wr_who_text(text->names, waiter));
		print_place(text, " in ", row, "waiter_callchain");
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

static void print(const struct answer *answer)
{
	AUTO_SHEET classes = sheet_of(answer, "classes");
	AUTO_SHEET locks = sheet_of(answer, "large_locks");
	AUTO_SHEET rows = sheet_of(answer, "first_rows");
	struct outline outline = { answer, &locks, &rows };
	const bool has_contention =
		classes.count && number_of(sheet_row(&classes, 0), "is_contention");

	print_heading(answer->text, answer->reading);
	if (!has_contention)
		text_line(answer->text,
			  "No contention on mutexes, read-write locks or semaphores to show.");
	for (size_t i = 0; i < classes.count; i++) {
		if (i || !has_contention)
			text_newline(answer->text);
		print_class(&outline, sheet_row(&classes, i));
	}
}

const struct command locks_command = {
	.view = &wr_locks_view,
	.summary = "contention on user-space locks, with who released them",
	.examples = "  waitreport locks\n"
		    "  waitreport locks --min-wait 1ms --lines\n",
	.takes = "percent-limit",
	.print_tables = print,
};
