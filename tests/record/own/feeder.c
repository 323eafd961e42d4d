/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/feeder.h"

#include <sched.h>

#include "sources/perf/perf.h"

/** The records of a plain file, whose header says where they are. */
static struct wr_cursor records_of(const char *path)
{
	const uint8_t *bytes = (const uint8_t *)read_file(path, NULL);

	return wr_cursor_over(bytes + wr_load64(bytes + 40, false), wr_load64(bytes + 48, false),
			      false);
}

struct feeder *new_feeder(struct builder *b, struct wr_recorder_request request)
{
	struct feeder *feeder = keep(wr_new(struct feeder));
	const char *path = save(b, "kernel.data");

	feeder->request = request;
	wr_system_init(&feeder->system, "root");
	// Its clock reads less than any event's time, so an answer counts as soon as it is taken.
	feeder->system.clock_offset = (int64_t)(wr_system_now(&feeder->system) - 1);
	feeder->host = (struct wr_host){ &feeder->system, .memory = 1024 * WR_MIB };
	feeder->setup = (struct wr_setup){ &feeder->request, &feeder->host };
	feeder->records = records_of(path);
	feeder->snapshot.start = TIME(0);
	assert_ok(wr_perf_open(&(struct wr_location){ &path, 1 }, &feeder->diag, &feeder->source));

	struct wr_meta *meta = (struct wr_meta *)wr_perf_meta(feeder->source);

	meta->machine.kallsyms = wr_strdup(read_file("kallsyms", NULL));
	ck_assert_int_eq(wr_intake_open(&feeder->intake, meta,
					&(struct wr_backend_job){ &feeder->setup, "perf.data" }),
			 0);
	return feeder;
}

static void take_records(struct feeder *feeder)
{
	struct wr_decoder decoder = feeder->intake.decoder;

	while (feeder->records.left && !feeder->intake.output.spool.met) {
		const uint8_t *bytes = feeder->records.at;
		const uint32_t type = wr_load32(bytes, false);
		const size_t size = wr_load16(bytes + 6, false);
		const bool is_kernels = type <= WR_PERF_LAST_KERNEL_TYPE;
		struct wr_record record = { .time = is_kernels ? wr_attrs_time_of(
									 decoder.attrs, bytes, size,
									 type == WR_PERF_SAMPLE)
							       : 0 };

		if (record.time > feeder->now)
			return;
		if (is_kernels && wr_decode(&decoder, bytes, &record))
			wr_intake_take(&feeder->intake, bytes, record.cpu, record.time);
		wr_take(&feeder->records, size);
	}
}

void feed(struct feeder *feeder, double ms)
{
	struct wr_intake *intake = &feeder->intake;

	if (!feeder->now) {
		take_records(feeder);
		wr_intake_take_snapshot(intake, &feeder->snapshot);
		feeder->now = TIME(0);
	}
	while (feeder->now < TIME(ms) && !wr_intake_is_done(intake)) {
		while (!wr_inspector_batch(intake->questions.inspector))
			sched_yield();
		if (!feeder->holds_answers)
			wr_intake_begin_pass(intake);
		feeder->now += MS(5);
		take_records(feeder);
		wr_intake_end_pass(intake, feeder->now);
	}
}

int land(struct feeder *feeder)
{
	struct wr_output *output = &feeder->intake.output;

	feeder->snapshot.stop = feeder->now;
	ck_assert_int_eq(wr_output_flush_last(output, feeder->now), 0);

	const int problem = wr_output_end(output, &feeder->snapshot);

	wr_intake_free(&feeder->intake);
	wr_snapshot_free(&feeder->snapshot);
	wr_source_close(feeder->source);
	wr_diag_free(&feeder->diag);
	return problem;
}

struct builder *attached_app(void)
{
	struct builder *b = new_builder(
		(struct setup){ .switch_events = true, .cmdline = "waitreport record -p 100" });

	enable(b, &tp_sched_switch);
	existing_thread(b, APP, APP, "app");
	return b;
}

void fall_asleep(struct builder *b, struct at at, char state, int64_t syscall, const uint64_t *args,
		 unsigned int place)
{
	sys_enter(b, at, syscall, args);
	sched_switch(b, at, state, IDLE, text("0x%x;schedule", 0x401000 + place));
}

void wake_up(struct builder *b, struct at at, int64_t syscall, int64_t result)
{
	switch_in(b, at, IDLE);
	sys_exit(b, at, syscall, result);
}

void sleep_in(struct builder *b, int32_t tid, double from, double to, int64_t syscall,
	      const uint64_t *args, unsigned int place)
{
	fall_asleep(b, AT(from, 0, tid), 'S', syscall, args, place);
	wake_up(b, AT(to, 0, tid), syscall, 0);
}
