/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples in every layout, and their call chains. */
#include "support/builder-internal.h"
#include "support/suite.h"

/* Reads as a huge count or size, so a parser that is one word off fails loudly. */
#define FILLER UINT64_C(0x7171717171717171)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define BRANCH_COUNTERS (1 << 19)
#define OFF_CPU_FAKE_TIME UINT64_C(0xffffffff00000000)

static void put_frame(struct builder *b, struct bytes *out, const char *frame, size_t length,
		      uint64_t *context)
{
	uint64_t wanted = PERF_CONTEXT_KERNEL, word;

	if (wr_starts_with(frame, "0x")) {
		wanted = PERF_CONTEXT_USER;
		word = strtoull(frame, NULL, 16);
	} else if (wr_starts_with(frame, "deferred:")) {
		wanted = CONTEXT_USER_DEFERRED;
		word = strtoull(strchr(frame, ':') + 1, NULL, 10);
	} else {
		word = kernel_address(b, wr_intern(&b->kernel_functions, frame, length)) + 16;
	}
	if (*context != wanted)
		put64(out, wanted);
	*context = wanted;
	put64(out, word);
}

void put_chain(struct builder *b, struct bytes *out, const char *chain, bool markers)
{
	const size_t start = out->count;
	uint64_t context = markers ? 0 : PERF_CONTEXT_USER;

	put64(out, 0);
	for (size_t end = chain ? strlen(chain) : 0; end;) {
		const char *separator = memrchr(chain, ';', end);
		const size_t first = separator ? (size_t)(separator - chain) + 1 : 0;

		put_frame(b, out, chain + first, end - first, &context);
		end = wr_minus(first, 1);
	}
	set_number(out, start, (out->count - start) / 8 - 1, 8);
}

static void put_fillers(struct bytes *out, int count)
{
	while (count--)
		put64(out, FILLER);
}

static int count_bits(uint64_t mask)
{
	return __builtin_popcountll(mask);
}

static void put_counter_values(struct bytes *out, uint64_t format)
{
	const int times = count_bits(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	const int each = 1 + count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	const int members = format & PERF_FORMAT_GROUP ? 3 : 1;

	if (format & PERF_FORMAT_GROUP)
		put64(out, (uint64_t)members);
	put_fillers(out, times + members * each);
}

static void put_raw(struct bytes *out, const struct sample *sample)
{
	const size_t pad = padding(4 + sample->raw_size, 8);

	put32(out, (uint32_t)(sample->raw_size + pad));
	put_bytes(out, sample->raw, sample->raw_size);
	put_zeroes(out, pad);
}

static void put_branches(struct bytes *out, uint64_t type)
{
	const int count = 2;

	put64(out, (uint64_t)count);
	put_fillers(out, type & PERF_SAMPLE_BRANCH_HW_INDEX ? 1 : 0);
	put_fillers(out, count * (type & BRANCH_COUNTERS ? 4 : 3));
}

static void put_user_regs(const struct builder *b, struct bytes *out, uint64_t mask,
			  const uint64_t *regs)
{
	if (!regs) {
		put64(out, PERF_SAMPLE_REGS_ABI_NONE);
		return;
	}
	put64(out, b->setup.kernel_32bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64);
	for (int i = 0; i < count_bits(mask); i++)
		put64(out, regs[i]);
}

static void put_user_stack(struct bytes *out, size_t asked, const struct sample *sample)
{
	put64(out, sample->stack ? asked : 0);
	if (!sample->stack)
		return;
	put_bytes(out, sample->stack, sample->stack_size);
	put_zeroes(out, asked - sample->stack_size);
	put64(out, sample->stack_size);
}

static void put_fixed_parts(const struct builder *b, struct bytes *out, size_t event, struct at at,
			    const struct sample *sample)
{
	const uint64_t type = b->events.data[event].sample_type;
	const uint64_t id = event_id(b, event, (uint32_t)at.cpu);

	if (type & PERF_SAMPLE_IDENTIFIER)
		put64(out, id);
	if (type & PERF_SAMPLE_IP)
		put64(out, sample->ip ?: kernel_address(b, 0));
	if (type & PERF_SAMPLE_TID) {
		put32(out, visible_id(b, pid_of(b, at.tid)));
		put32(out, visible_id(b, at.tid));
	}
	if (type & PERF_SAMPLE_TIME)
		put64(out, at.time);
	if (type & PERF_SAMPLE_ADDR)
		put64(out, sample->address ?: FILLER);
	if (type & PERF_SAMPLE_ID)
		put64(out, id);
	if (type & PERF_SAMPLE_STREAM_ID)
		put64(out, id);
	if (type & PERF_SAMPLE_CPU) {
		put32(out, (uint32_t)at.cpu);
		put32(out, 0);
	}
	if (type & PERF_SAMPLE_PERIOD)
		put64(out, sample->period ?: 1);
}

/* What follows the user stack. The product uses none of it. */
static void put_last_parts(struct bytes *out, const struct event *event)
{
	const uint64_t type = event->sample_type;

	put_fillers(out, count_bits(type & (PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |
					    PERF_SAMPLE_TRANSACTION)));
	if (type & PERF_SAMPLE_REGS_INTR) {
		put64(out, PERF_SAMPLE_REGS_ABI_64);
		put_fillers(out, count_bits(event->interrupt_regs));
	}
	put_fillers(out,
		    count_bits(type & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
				       PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)));
	if (type & PERF_SAMPLE_AUX) {
		put64(out, 16);
		put_fillers(out, 2);
	}
}

void add_sample(struct builder *b, size_t event, struct at at, struct sample sample)
{
	event = b->diverted_to ? b->diverted_to - 1 : event;
	b->diverted_to = 0;

	const struct event *attr = &b->events.data[event];
	const uint64_t type = attr->sample_type;
	struct bytes body = new_bytes(b);

	put_fixed_parts(b, &body, event, at, &sample);
	if (type & PERF_SAMPLE_READ)
		put_counter_values(&body, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		put_chain(b, &body, sample.chain, true);
	if (type & PERF_SAMPLE_RAW)
		put_raw(&body, &sample);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(&body, attr->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER)
		put_user_regs(b, &body, attr->user_regs, sample.regs);
	if (type & PERF_SAMPLE_STACK_USER)
		put_user_stack(&body, attr->stack_size, &sample);
	put_last_parts(&body, attr);
	emit(b, at, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, &body);
}

static size_t software_event(struct builder *b, const char *name, uint64_t config, uint64_t without)
{
	return find_event(b, (struct event){ name, PERF_TYPE_SOFTWARE, config,
					     b->setup.sample_type & ~without });
}

void context_switch_sample(struct builder *b, struct at at, const char *chain)
{
	add_sample(b, software_event(b, "cs", PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_SAMPLE_RAW), at,
		   (struct sample){ .chain = chain });
}

void clock_sample(struct builder *b, struct at at, const char *chain)
{
	add_sample(b, software_event(b, "cpu-clock", PERF_COUNT_SW_CPU_CLOCK, PERF_SAMPLE_RAW), at,
		   (struct sample){ .period = WR_MS, .chain = chain });
}

void off_cpu_sample(struct builder *b, struct at at, enum off_cpu_layout layout, uint64_t ns,
		    const char *chain)
{
	const bool old = layout == OFF_CPU_OLD_TOTAL;
	const size_t event = software_event(b, "offcpu-time", PERF_COUNT_SW_BPF_OUTPUT,
					    old ? PERF_SAMPLE_RAW : PERF_SAMPLE_CALLCHAIN);
	const uint32_t pid = (uint32_t)pid_of(b, at.tid), tid = (uint32_t)at.tid;
	struct bytes raw = new_bytes(b);

	if (layout != OFF_CPU_NEW_DIRECT)
		at.time = OFF_CPU_FAKE_TIME + b->off_cpu_totals++;
	if (old) {
		add_sample(b, event, at, (struct sample){ .period = ns, .chain = chain });
		return;
	}
	put64(&raw, layout == OFF_CPU_NEW_DIRECT ? wr_pair(pid, tid) : wr_pair(tid, pid));
	put64(&raw, ns);
	put_chain(b, &raw, chain, true);
	put64(&raw, 0); /* The cgroup. */
	at.tid = 0;     /* The outer sample is some other task's. */
	add_sample(b, event, at, (struct sample){ .raw = raw.data, .raw_size = raw.count });
	wr_vec_free(&raw);
}
