/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The wr_recording, wr_span and wr_chain functions. Whatever allocates runs under a guard. */
#include "api/options.h"
#include "session/recording.h"

struct opening {
	struct wr_location location;
	struct wr_options options;
	struct wr_recording *recording;
};

static struct wr_error *open_pieces(void *arg)
{
	struct opening *opening = arg;
	const struct wr_options *options = &opening->options;
	const struct wr_stacks_options symbols = { .symfs = options->symfs,
						   .kallsyms = options->kallsyms,
						   .vmlinux = options->vmlinux };
	const size_t count = opening->location.count;
	WR_AUTO_FREE const char **paths = wr_alloc(count, sizeof(*paths));
	WR_AUTO_FREE size_t *sizes = wr_alloc(count, sizeof(*sizes));

	for (size_t i = 0; i < count; i++)
		paths[i] = opening->location.paths[i];
	if (wr_source_group(paths, count, sizes) > 1)
		return wr_error_create("%s and %s are not pieces of one recording; open them "
				       "separately",
				       paths[0], paths[sizes[0]]);
	return wr_recording_create(&(struct wr_location){ paths, count, opening->location.fd },
				   &symbols, &opening->recording);
}

static struct wr_error *open_recording(struct wr_location location,
				       const struct wr_options *options, struct wr_recording **ret)
{
	struct opening opening = { location };
	struct wr_error *error = wr_options_read(options, &opening.options);

	if (!error)
		error = wr_guard(open_pieces, &opening);
	if (opening.recording) {
		opening.recording->log =
			(struct wr_log){ opening.options.log, opening.options.log_arg };
		wr_log_flush(&opening.recording->log, &opening.recording->diag);
	}
	if (error)
		wr_recording_close(opening.recording);
	*ret = error ? NULL : opening.recording;
	return error;
}

struct wr_error *wr_recording_open(const char *const *paths, size_t count,
				   const struct wr_options *options, struct wr_recording **ret)
{
	return open_recording((struct wr_location){ paths, count }, options, ret);
}

struct wr_error *wr_recording_open_fd(int fd, const struct wr_options *options,
				      struct wr_recording **ret)
{
	static const char *const path = "-";

	return open_recording((struct wr_location){ &path, 1, fd }, options, ret);
}

struct span_reading {
	struct wr_recording *recording;
	wr_span_fn *fn;
	void *arg;
};

static void pass_span(void *arg, const struct wr_span *span)
{
	const struct span_reading *reading = arg;

	if (!reading->recording->stop && reading->fn(reading->recording, span, reading->arg))
		reading->recording->stop = true;
}

static struct wr_error *read_recording(void *arg)
{
	struct wr_recording *recording = ((struct span_reading *)arg)->recording;

	wr_timeline_add_sink(
		recording->timeline,
		(struct wr_sink){ arg, WR_WANT_CHAINS | WR_WANT_WAKERS | WR_WANT_WAKER_CHAINS,
				  .span = pass_span });

	struct wr_error *error = wr_recording_run(recording);

	if (!error)
		wr_stacks_explain(recording->stacks);
	return error;
}

struct wr_error *wr_recording_read(struct wr_recording *recording, wr_span_fn *fn, void *arg)
{
	struct span_reading reading = { recording, fn, arg };
	struct wr_error *error = wr_guard(read_recording, &reading);

	wr_log_flush(&recording->log, &recording->diag);
	return error;
}

const char *wr_recording_warning(const struct wr_recording *recording, size_t index)
{
	const struct wr_pool *warnings = &recording->diag.warnings;

	return index < wr_pool_count(warnings) ? wr_pool_text(warnings, (uint32_t)index + 1) : NULL;
}

uint64_t wr_span_start_ns(const struct wr_span *span)
{
	return span->start;
}

uint64_t wr_span_duration_ns(const struct wr_span *span)
{
	return wr_span_length(span);
}

int32_t wr_span_pid(const struct wr_span *span)
{
	return span->thread->pid;
}

int32_t wr_span_tid(const struct wr_span *span)
{
	return span->thread->tid;
}

enum wr_state wr_span_state(const struct wr_span *span)
{
	return span->state;
}

enum wr_bound wr_span_bound(const struct wr_span *span)
{
	return span->bound;
}

enum wr_ending wr_span_ended_by(const struct wr_span *span)
{
	return span->ended_by;
}

const char *wr_span_comm(const struct wr_recording *recording, const struct wr_span *span)
{
	return wr_timeline_text(recording->timeline, span->comm);
}

uint32_t wr_span_chain(const struct wr_span *span)
{
	return span->chain;
}

enum wr_waker_kind wr_span_waker_kind(const struct wr_span *span)
{
	return span->waker.kind;
}

int32_t wr_span_waker_pid(const struct wr_span *span)
{
	return span->waker.thread ? span->waker.thread->pid : -1;
}

int32_t wr_span_waker_tid(const struct wr_span *span)
{
	return span->waker.thread ? span->waker.thread->tid : -1;
}

const char *wr_span_waker_name(const struct wr_recording *recording, const struct wr_span *span)
{
	const struct wr_waker *waker = &span->waker;

	return wr_timeline_text(recording->timeline,
				waker->name || !waker->thread ? waker->name : waker->thread->comm);
}

uint32_t wr_span_waker_chain(const struct wr_span *span)
{
	return span->waker.chain;
}

int wr_span_waker_is_inferred(const struct wr_span *span)
{
	return span->waker.inferred;
}

int wr_state_is_wait(enum wr_state state)
{
	return wr_state_name(state) && wr_is_wait(state);
}

/** Naming allocates, and so needs a guard. */
struct naming {
	struct wr_recording *recording;
	uint32_t chain;
	const struct wr_span *span;
	struct wr_frames frames;
	uint32_t syscall_name;
};

static struct wr_error *name_syscall(void *arg)
{
	struct naming *naming = arg;

	naming->syscall_name = wr_span_syscall(naming->recording->timeline, naming->span);
	return NULL;
}

const char *wr_span_syscall_name(struct wr_recording *recording, const struct wr_span *span)
{
	struct naming naming = { recording, .span = span };

	wr_error_free(wr_guard(name_syscall, &naming));
	return wr_timeline_text(recording->timeline, naming.syscall_name);
}

static struct wr_error *name_chain(void *arg)
{
	struct naming *naming = arg;

	naming->frames = wr_stacks_frames(naming->recording->stacks, naming->chain);
	return NULL;
}

static struct wr_frames frames_of(struct wr_recording *recording, uint32_t chain)
{
	struct naming naming = { recording, chain };

	if (wr_stacks_has_chain(recording->stacks, chain))
		wr_error_free(wr_guard(name_chain, &naming));
	return naming.frames;
}

const char *wr_chain_function(struct wr_recording *recording, uint32_t chain, size_t index)
{
	const struct wr_frames frames = frames_of(recording, chain);

	return index < frames.count ? frames.frames[index]->function : NULL;
}

size_t wr_chain_user_depth(struct wr_recording *recording, uint32_t chain)
{
	const struct wr_frames frames = frames_of(recording, chain);
	size_t depth = 0;

	while (depth < frames.count && !frames.frames[depth]->kernel)
		depth++;
	return depth;
}
