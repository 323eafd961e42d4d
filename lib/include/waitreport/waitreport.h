/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libwaitreport: where the threads of a perf.data recording spent their time.
 *
 * A thread's life is a row of spans that neither overlap nor leave gaps. Open a recording, read
 * its spans once, and ask for the names behind them. The library prints nothing and never exits.
 * It may use threads of its own, which take no signals, until the recording is closed.
 * Different recordings may be used from different threads; one recording, from one at a time.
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
struct wr_recording;
struct wr_span;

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

/** Where symbols come from. Zero it, then set `size` to its sizeof; NULL members are defaults. */
struct wr_options {
	size_t size;
	/** A folder that stands for the recorded machine's root. */
	const char *symfs;
	/** A copy of the recorded machine's /proc/kallsyms. */
	const char *kallsyms;
	/** The recorded kernel's ELF image. */
	const char *vmlinux;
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

#ifdef __cplusplus
}
#endif

#endif
