/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libwaitreport: where the threads of a perf.data recording spent their time.
 *
 * There are two ways in. A query gives any view of the waitreport command as rows and columns.
 * A recording gives the spans that the views are made from: a thread's life is a row of spans
 * that neither overlap nor leave gaps.
 *
 * The library prints nothing and never exits. It may use threads of its own, which take no
 * signals, while a recording is open or a query runs. Callbacks are called on the caller's thread.
 * Different handles may be used from different threads; one handle, from one at a time.
 *
 * Names come from the recorded machine: they are untrusted bytes, not always UTF-8.
 */
#ifndef WAITREPORT_WAITREPORT_H
#define WAITREPORT_WAITREPORT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct wr_error;
struct wr_query;
struct wr_recording;
struct wr_row;
struct wr_span;
struct wr_table;

/** What a thread was doing. Every state but RUNNING and UNKNOWN is a wait. */
enum wr_state {
	WR_STATE_RUNNING,
	WR_STATE_SLEEP,
	WR_STATE_BLOCKED,
	WR_STATE_IOWAIT,
	WR_STATE_STOPPED,
	WR_STATE_IDLE,
	WR_STATE_WAITING,
	WR_STATE_RUNQUEUE,
	WR_STATE_PREEMPTED,
	WR_STATE_UNKNOWN
};

/** How a span's duration relates to the true one. */
enum wr_bound {
	WR_BOUND_EXACT,
	WR_BOUND_AT_MOST,
	WR_BOUND_AT_LEAST
};

/** The evidence that ended a wait. */
enum wr_ending {
	WR_ENDED_BY_WAKEUP,
	WR_ENDED_BY_SWITCH_IN,
	WR_ENDED_BY_NEXT_EVENT,
	/** The evidence ran out: the recording ended, or began to lose events. */
	WR_ENDED_BY_END
};

/** What ended a wait. */
enum wr_waker_kind {
	WR_WAKER_UNKNOWN,
	WR_WAKER_THREAD,
	WR_WAKER_TIMER,
	/** A hardware interrupt. */
	WR_WAKER_DEVICE,
	WR_WAKER_SOFTIRQ
};

/** What a column or a cell holds. */
enum wr_type {
	/** An empty cell: the value is not known, or does not apply to the row. */
	WR_TYPE_NONE,
	WR_TYPE_UNSIGNED,
	WR_TYPE_SIGNED,
	WR_TYPE_REAL,
	WR_TYPE_FLAG,
	WR_TYPE_TEXT,
	/** A call chain. */
	WR_TYPE_CHAIN,
	/** Only for a column: each of its cells has a type of its own. */
	WR_TYPE_ANY
};

enum wr_level {
	/** The result is damaged or incomplete. */
	WR_LEVEL_WARNING,
	/** Worth knowing, but nothing is wrong. */
	WR_LEVEL_NOTE
};

/** Gets one sentence with the cause and the remedy, which is valid until it returns. */
typedef void wr_log_fn(enum wr_level level, const char *message, void *arg);

/** Zero it, then set `size` to its sizeof. NULL members are defaults. The strings are copied. */
struct wr_options {
	size_t size;
	/** A folder that stands for the recorded machine's root. */
	const char *symfs;
	/** A copy of the recorded machine's /proc/kallsyms. */
	const char *kallsyms;
	/** The recorded kernel's ELF image. */
	const char *vmlinux;
	/** Gets each warning and note once, before the open, read or run that found it returns. */
	wr_log_fn *log;
	void *log_arg;
};

/** The library's version, such as "0.1.0". */
const char *wr_version(void);

/** One sentence with the cause and the remedy. It lives as long as the error. */
const char *wr_error_message(const struct wr_error *error);
/** Free an error that a function returned. NULL is allowed. */
void wr_error_free(struct wr_error *error);

/**
 * Open one recording: a file, a `perf record --threads` folder, "-" for standard input, or the
 * pieces of a `--switch-output` run. `options` may be NULL.
 *
 * Returns NULL on success, and the caller closes *ret.
 */
struct wr_error *wr_recording_open(const char *const *paths, size_t count,
				   const struct wr_options *options, struct wr_recording **ret);
/** The same for a file or a pipe that is open for reading. The descriptor stays the caller's. */
struct wr_error *wr_recording_open_fd(int fd, const struct wr_options *options,
				      struct wr_recording **ret);
/** Free a recording and every string that it handed out. NULL is allowed. */
void wr_recording_close(struct wr_recording *recording);

/** Gets one span, which is valid until it returns. A result other than 0 stops the reading. */
typedef int wr_span_fn(struct wr_recording *recording, const struct wr_span *span, void *arg);

/**
 * Hand every span of every thread to `fn`. One thread's spans come in order; different threads'
 * are interleaved. A recording can be read once. Returns NULL on success.
 */
struct wr_error *wr_recording_read(struct wr_recording *recording, wr_span_fn *fn, void *arg);

/** The `index`th warning so far (lost events, a cut file, missing symbols), or NULL. */
const char *wr_recording_warning(const struct wr_recording *recording, size_t index);

/** In the recording's clock. A wait with a recorded length may start before the recording. */
uint64_t wr_span_start_ns(const struct wr_span *span);
uint64_t wr_span_duration_ns(const struct wr_span *span);
int32_t wr_span_pid(const struct wr_span *span);
int32_t wr_span_tid(const struct wr_span *span);
enum wr_state wr_span_state(const struct wr_span *span);
enum wr_bound wr_span_bound(const struct wr_span *span);
/** Has a meaning for waits only. */
enum wr_ending wr_span_ended_by(const struct wr_span *span);
/** The thread's name at the time. It lives as long as the recording. */
const char *wr_span_comm(const struct wr_recording *recording, const struct wr_span *span);
/**
 * A wait's syscall, such as "futex"; outside any, a word in brackets, such as "[page fault]"; or ""
 * if nothing tells. It lives as long as the recording.
 */
const char *wr_span_syscall_name(struct wr_recording *recording, const struct wr_span *span);
/** The call chain of the wait's switch-out: a small number to sum by, 0 for none. */
uint32_t wr_span_chain(const struct wr_span *span);

/** What ended a wait. A RUNQUEUE span has the waker of the wait before it. */
enum wr_waker_kind wr_span_waker_kind(const struct wr_span *span);
/** -1 unless the waker is a thread. */
int32_t wr_span_waker_pid(const struct wr_span *span);
int32_t wr_span_waker_tid(const struct wr_span *span);
/** The thread's name at the time, or the interrupt's, or "". It lives as long as the recording. */
const char *wr_span_waker_name(const struct wr_recording *recording, const struct wr_span *span);
/** The call chain from which the wake-up came, 0 for none. */
uint32_t wr_span_waker_chain(const struct wr_span *span);
/** Nonzero if no wake-up was recorded, and the waker is concluded from other events. */
int wr_span_waker_is_inferred(const struct wr_span *span);

/**
 * The `index`th function of a chain, outermost first; NULL past the last one, or when memory has
 * run out. It lives as long as the recording.
 */
const char *wr_chain_function(struct wr_recording *recording, uint32_t chain, size_t index);
/** How many of a chain's functions are the program's. The kernel's come after them. */
size_t wr_chain_user_depth(struct wr_recording *recording, uint32_t chain);

/** Nonzero for every state but RUNNING and UNKNOWN. */
int wr_state_is_wait(enum wr_state state);
/** The words that reports use, such as "sleep", "at-most" and "switch-in"; NULL if out of range. */
const char *wr_state_name(enum wr_state state);
const char *wr_bound_name(enum wr_bound bound);
const char *wr_ending_name(enum wr_ending ending);
const char *wr_waker_kind_name(enum wr_waker_kind kind);

/** The `index`th view, such as "report" or "locks"; NULL past the last one. */
const char *wr_view_name(size_t index);

/** Make an empty query. `options` may be NULL. Returns NULL on success; the caller frees *ret. */
struct wr_error *wr_query_create(const struct wr_options *options, struct wr_query **ret);
/** NULL is allowed. */
void wr_query_free(struct wr_query *query);

/**
 * Add a file, a `perf record --threads` folder, or "-" for standard input. Several recordings are
 * summed, and the pieces of one are joined. "diff" takes two: before, then after. Its repeated runs
 * are given to wr_query_set() instead, one path at a time, as "before" and "after".
 */
struct wr_error *wr_query_add_path(struct wr_query *query, const char *path);
/** The same for an open descriptor. It stays the caller's, and must be open during the run. */
struct wr_error *wr_query_add_fd(struct wr_query *query, int fd);
/**
 * Set a filter, an option about symbols or an option of a view. `name` is the command's long option
 * without the dashes, and `value` is what would follow it, or NULL for a flag: ("min-wait", "1ms"),
 * ("by", "process"), ("wakers", NULL). A value that is refused changes nothing.
 */
struct wr_error *wr_query_set(struct wr_query *query, const char *name, const char *value);

/** Gets one row, which is valid with its strings until it returns. Other than 0 stops the rows. */
typedef int wr_row_fn(const struct wr_row *row, void *arg);

/**
 * Read the recordings, and hand the view's rows to `fn`, which may be NULL. These are the rows of
 * the command's CSV. A query can be run once. A NULL `view` is "report", or "syscalls" if the
 * first recording has syscalls but no waits.
 *
 * Listings of single waits and syscalls are streamed: their rows come during the reading and are
 * not kept, an error may follow them, and stopping them leaves the query without a result.
 */
struct wr_error *wr_query_run(struct wr_query *query, const char *view, wr_row_fn *fn, void *arg);
/**
 * After a run with a result: the view's table of that name, or NULL. Every view has "rows", and
 * some have more. A table lives as long as the library is loaded.
 */
const struct wr_table *wr_query_table(const struct wr_query *query, const char *name);
/** After such a run: hand the rows of a table that is not streamed to `fn`. */
struct wr_error *wr_query_rows(struct wr_query *query, const char *table, wr_row_fn *fn, void *arg);

/** How many columns it has. Later releases may add some, so find them by name. */
size_t wr_table_width(const struct wr_table *table);
/** A column's name, such as "total_ns", and its type; NULL and NONE past the last one. */
const char *wr_table_column(const struct wr_table *table, size_t column);
enum wr_type wr_table_type(const struct wr_table *table, size_t column);
/** The column of that name; if there is none, the table's width. */
size_t wr_table_find(const struct wr_table *table, const char *name);

const struct wr_table *wr_row_table(const struct wr_row *row);
/** The type of a cell. The functions below give 0 or NULL for a cell of another type. */
enum wr_type wr_row_type(const struct wr_row *row, size_t column);
/** Also a FLAG, as 0 or 1; and a CHAIN, as a small number that is the same for equal chains. */
uint64_t wr_row_unsigned(const struct wr_row *row, size_t column);
int64_t wr_row_signed(const struct wr_row *row, size_t column);
double wr_row_real(const struct wr_row *row, size_t column);
const char *wr_row_text(const struct wr_row *row, size_t column);
/** The `index`th function of a CHAIN, outermost first; NULL past the last one. */
const char *wr_row_function(const struct wr_row *row, size_t column, size_t index);

#ifdef __cplusplus
}
#endif

#endif
