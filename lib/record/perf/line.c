/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/perf/line.h"

#include <inttypes.h>

static void add_pair(wr_words *words, const char *first, const char *second)
{
	wr_words_add(words, "%s", first);
	wr_words_add(words, "%s", second);
}

static void add_if_known(wr_words *words, const struct wr_perf_program *program, const char *option)
{
	if (wr_perf_has(program, option))
		wr_words_add(words, "%s", option);
}

/** Add all that follows "perf record". `pids` may be "", if perf is to start the command. */
static void add_options(wr_words *words, const struct wr_perf_program *program,
			const struct wr_setup *setup, const char *pids, const char *output)
{
	const bool system_wide = wr_plan_is_system_wide(&setup->offer, &setup->wish);

	if (system_wide)
		wr_words_add(words, "-a");
	else if (*pids)
		add_pair(words, "-p", pids);
	wr_plan_events(words, &setup->offer, &setup->wish);
	if (setup->request->sets_stack_size)
		wr_words_add(words, "--call-graph=dwarf,%zu", setup->request->stack_size);
	if (setup->request->max_size) {
		wr_words_add(words, "--max-size");
		wr_words_add(words, "%" PRIu64 "B", setup->request->max_size);
	}
	// Tracepoints note the CPU unasked, and Hotspot cannot read a file in which others do not.
	add_if_known(words, program, "--sample-cpu");
	if (setup->buffer_size > WR_SMALLEST_BUFFER) {
		wr_words_add(words, "-m");
		wr_words_add(words, "%" PRIu64 "M", setup->buffer_size / WR_MIB);
	}
	if (setup->real_time)
		add_pair(words, "-r", "1");
	// Without this, perf notes only the binaries that a sample's own address lies in. After a
	// rebuild, the program could then be neither told from the new one nor found in the cache.
	if (!system_wide)
		add_if_known(words, program, "--buildid-all");
	// The thread with which perf watches for BPF programs takes a second to end.
	add_if_known(words, program, "--no-bpf-event");
	wr_vec_each(word, &setup->request->perf.options)
		wr_words_add(words, "%s", *word);
	if (!wr_equal(output, "perf.data"))
		add_pair(words, "-o", output);
}

static char *pids_of(const struct wr_backend_job *job)
{
	wr_id_list pids = { 0 };

	wr_backend_list_subject(job, &pids);

	char *text = wr_recorder_pid_list(pids.data, pids.count);

	wr_vec_free(&pids);
	return text;
}

wr_words wr_perf_line_for_job(const struct wr_perf_program *program,
			      const struct wr_backend_job *job)
{
	WR_AUTO_FREE char *pids = pids_of(job);
	wr_words words = { 0 };

	add_pair(&words, program->path, "record");
	add_options(&words, program, job->setup, pids, job->path);
	if (job->on_our_clock)
		wr_words_add(&words, "--clockid=monotonic");
	return words;
}

char *wr_perf_line_by_hand(const struct wr_perf_program *program, const struct wr_setup *setup)
{
	const struct wr_recorder_request *request = setup->request;
	WR_AUTO_FREE char *pids = wr_recorder_pid_list(request->pids.data, request->pids.count);
	wr_words words = { 0 };

	add_pair(&words, request->perf.program ? request->perf.program : "perf", "record");
	add_options(&words, program, setup, pids, request->output);
	if (request->command) {
		wr_words_add(&words, "--");
		for (char *const *word = request->command; *word; word++)
			wr_words_add(&words, "%s", *word);
	} else if (request->duration) {
		add_pair(&words, "--", "sleep");
		wr_words_add(&words, "%.9g", (double)request->duration / 1e9);
	}

	char *line = wr_shell_words((const char *const *)words.data, words.count);

	wr_words_free(&words);
	return line;
}
