/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The paths that use a second thread: the producer, which decodes a file of over 1 MiB ahead of the
 * timeline, and the loader of the kernel's symbols. They give the same results as one thread does.
 * scripts/test-races runs these tests under ThreadSanitizer.
 */
#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"
#include "support/scenario.h"
#include "support/views.h"

enum {
	/* Enough records to fill all of the producer's slots several times over. */
	SLEEPS = 24000,
	SLEEP_NS = 2000,
	READ_SYSCALL = 0,
	/* The producer and the loader. */
	EXTRA_THREADS = 2,
};

static unsigned int threads_started;
static bool threads_refused;

/* The linker sends the library's calls of pthread_create() to the first; the second is libc's. */
__typeof__(pthread_create) counting_create __asm__("__wrap_pthread_create");
__typeof__(pthread_create) real_create __asm__("__real_pthread_create");

int counting_create(pthread_t *thread, const pthread_attr_t *attr, void *(*run)(void *), void *arg)
{
	if (threads_refused)
		return EAGAIN;
	threads_started++;
	return real_create(thread, attr, run, arg);
}

static const struct input {
	struct setup setup;
	/** The file ends in its last quarter, in the middle of a record. */
	bool cut;
} inputs[] = {
	{ { .container = CONTAINER_FILE } },
	{ { .compression = COMPRESSED2 } },
	/* Such a file describes its events among its records, so it can be read when it is cut. */
	{ { .container = CONTAINER_PIPE }, .cut = true },
	{ { .container = CONTAINER_PIPE, .compression = COMPRESSED }, .cut = true },
};

static void add_sleep(struct builder *b, uint64_t time, uint64_t *seed)
{
	uint64_t noise[6];

	/* Random arguments keep the compressed file large. */
	for (size_t i = 0; i < WR_COUNT(noise); i++)
		noise[i] = (uint64_t)random_below(seed, UINT32_MAX) << 32 |
			   random_below(seed, UINT32_MAX);
	noise[0] = 3;
	sys_enter(b, (struct at){ time, 0, APP }, READ_SYSCALL, noise);
	sched_switch(b, (struct at){ time + 100, 0, APP }, 'S', IDLE, READ);
	wake_on(b, (struct at){ time + 100 + SLEEP_NS, 1, IDLE, IN_HARD_IRQ }, 0, APP);
	sys_exit(b, (struct at){ time + 200 + SLEEP_NS, 0, APP }, READ_SYSCALL, 1);
}

static void save_large_recording(struct input input)
{
	uint64_t seed = 1;
	struct stat status;

	input.setup.system_wide = true;

	struct builder *b = start_app(input.setup);

	for (uint64_t i = 0; i < SLEEPS; i++)
		add_sleep(b, TIME(1) + i * 2 * SLEEP_NS, &seed);
	exit_thread(b, AT(100, 0, APP));
	arrange_in_rounds(b, WR_MS);
	ck_assert(stat(save(b, "perf.data"), &status) == 0);
	if (input.cut)
		ck_assert(truncate("perf.data", status.st_size / 8 * 7 | 1) == 0);
}

static const char *const path = "perf.data";
static const struct wr_options options = { .size = sizeof(options), .kallsyms = "kallsyms" };

static size_t count_whole_sleeps(struct spans spans)
{
	size_t count = 0;

	wr_vec_each(span, &spans.all)
		count += span->state == WR_STATE_SLEEP && span->end - span->start == SLEEP_NS &&
			 wr_equal(span->chain, READ);
	return count;
}

static bool is_same_span(const struct span *a, const struct span *b)
{
	return a->start == b->start && a->end == b->end && a->tid == b->tid &&
	       a->state == b->state && a->bound == b->bound && wr_equal(a->chain, b->chain);
}

TEST_EACH(more_threads_give_the_same_spans_as_one, inputs)
{
	save_large_recording(*row);

	const struct spans threaded = read_spans(&path, 1, &options);
	struct stat status;

	// A small file is read ahead for its kernel chains, with a producer of its own.
	ck_assert_int_eq(stat(path, &status), 0);
	ck_assert_uint_eq(threads_started, EXTRA_THREADS + (status.st_size <= 8 << 20 ? 1 : 0));
	if (row->cut)
		assert_between(count_whole_sleeps(threaded), SLEEPS * 3 / 4, SLEEPS - 1);
	else
		ck_assert_uint_eq(count_whole_sleeps(threaded), SLEEPS);
	ck_assert_int_eq(*threaded.warnings != '\0', row->cut);

	threads_refused = true;

	const struct spans alone = read_spans(&path, 1, &options);
	size_t same = 0;

	ck_assert_str_eq(threaded.warnings, alone.warnings);
	ck_assert_uint_eq(threaded.all.count, alone.all.count);
	for (size_t i = 0; i < alone.all.count; i++)
		same += is_same_span(&threaded.all.data[i], &alone.all.data[i]);
	ck_assert_uint_eq(same, alone.all.count);
}

static int stop_after_a_while(struct wr_recording *recording, const struct wr_span *span, void *arg)
{
	unsigned int *spans = arg;

	return ++*spans == SLEEPS / 10;
}

TEST(a_recording_can_be_closed_while_the_producer_is_ahead)
{
	struct wr_recording *recording;
	unsigned int spans = 0;

	save_large_recording(inputs[0]);
	assert_ok(wr_recording_open(&path, 1, &options, &recording));
	assert_ok(wr_recording_read(recording, stop_after_a_while, &spans));
	wr_recording_close(recording);
	ck_assert_uint_eq(spans, SLEEPS / 10);
	ck_assert_uint_eq(threads_started, EXTRA_THREADS);
}

/* Standard input that is a pipe is read without the producer. */
TEST(every_view_is_the_same_with_the_producer_and_without)
{
	const struct views views = list_views();

	save_large_recording((struct input){ { .container = CONTAINER_PIPE } });
	for (size_t i = 0; i < views.count; i++) {
		const struct view *view = &views.data[i];
		const char *line = text("waitreport %s --csv --kallsyms kallsyms %s", view->name,
					view->compares ? path : "");
		const struct run threaded = shell("%s - <perf.data", line);
		const struct run alone = shell("cat perf.data | %s -", line);

		ck_assert_msg(threaded.status == alone.status && wr_equal(threaded.out, alone.out),
			      "%s differs: %.500s", view->name, threaded.err);
		ck_assert_msg(threaded.status == 0, "%s: %.500s", view->name, threaded.err);
	}
}
