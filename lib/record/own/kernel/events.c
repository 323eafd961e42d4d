/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/kernel/events.h"

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "linux/registers.h"
#include "linux/task_state.h"
#include "sources/perf/events/format.h"
#include "stacks/stacks.h"

/** The first kernel that can tell the build id of the very file that is mapped. */
#define BUILD_IDS_SINCE WR_KERNEL(5, 12, 0)

struct perf_event_attr wr_blank_attr(void)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(struct perf_event_attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = WR_COMMON_FIELDS,
		.disabled = true,
		.exclude_kernel = true,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
	};
}

int wr_open_event(const struct perf_event_attr *attr, int32_t tid, int32_t cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static struct wr_error *add(struct wr_kernel_events *events, const struct wr_setup *setup,
			    struct perf_event_attr attr, const char *name)
{
	struct wr_attrs *attrs = &events->meta.attrs;

	attr.inherit = !wr_plan_is_system_wide(&setup->offer, &setup->wish);
	wr_vec_push(&events->list, (struct wr_kernel_event){ attr });

	struct wr_error *error =
		wr_attrs_add(attrs, wr_cursor_over((const uint8_t *)&attr, sizeof(attr), false),
			     (struct wr_cursor){ 0 });

	if (!error)
		wr_attr_rename(*wr_vec_last(&attrs->list), name, strlen(name));
	return error;
}

static struct perf_event_attr bookkeeping(const struct wr_setup *setup)
{
	struct perf_event_attr attr = wr_blank_attr();

	attr.task = attr.comm = attr.comm_exec = attr.mmap = attr.mmap2 = true;
	// Locks lie in these mappings, and so do the pages that faults wait for.
	attr.mmap_data = !setup->wish.light;
	attr.build_id = setup->offer.kernel >= BUILD_IDS_SINCE;
	return attr;
}

static struct wr_error *look_up_tracepoint(struct wr_meta *meta, const struct wr_offer *offer,
					   const char *name, struct perf_event_attr *attr)
{
	struct wr_format_text *text = wr_vec_add(&meta->formats);
	struct wr_format format = { 0 };

	text->system = wr_strndup(name, strcspn(name, ":"));
	if (!(text->text = wr_offered_format(offer, name)))
		return wr_error_create("cannot read the format of %s in %s: %s; record with sudo",
				       name, offer->tracefs, strerror(errno));

	const bool is_sound = wr_format_parse(text->text, meta->long_size, &format);

	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = format.id;
	attr->sample_type |= PERF_SAMPLE_RAW;
	wr_format_free(&format);
	return is_sound
		       ? NULL
		       : wr_error_create(
				 "this kernel's format of %s is not understood; record with PERF=perf",
				 name);
}

static void choose_counter(const char *name, struct perf_event_attr *attr)
{
	if (wr_equal(name, WR_SWITCH_COUNTER)) {
		attr->config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	} else if (wr_equal(name, WR_MAJOR_FAULTS)) {
		attr->config = PERF_COUNT_SW_PAGE_FAULTS_MAJ;
		attr->sample_type |= PERF_SAMPLE_ADDR;
	} else if (wr_equal(name, WR_CPU_CLOCK)) {
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		attr->freq = true;
		attr->sample_freq = WR_CLOCK_FREQUENCY;
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	}
}

/** Where we cannot unwind, the kernel follows frame pointers instead. */
static void ask_for_chain(const struct wr_setup *setup, struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_regs_user = wr_registers_to_sample(wr_architecture_of(setup->host->arch));
	if (!attr->sample_regs_user)
		return;
	attr->sample_type |= PERF_SAMPLE_REGS_USER;
	if (setup->wish.light)
		return;
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = (uint32_t)setup->request->stack_size;
	attr->exclude_callchain_user = true;
}

static struct wr_error *add_planned(struct wr_kernel_events *events, const struct wr_setup *setup,
				    const struct wr_planned_event *planned, bool brings_switches)
{
	struct perf_event_attr attr = wr_blank_attr();
	struct wr_error *error = NULL;

	attr.exclude_kernel = planned->user_only;
	attr.context_switch = brings_switches;
	if (strchr(planned->name, ':'))
		error = look_up_tracepoint(&events->meta, &setup->offer, planned->name, &attr);
	else
		choose_counter(planned->name, &attr);
	if (planned->has_chain)
		ask_for_chain(setup, &attr);
	// Without this field, the kernel would repeat the sample for each nanosecond of the delay.
	if (planned->least_delay)
		attr.sample_type |= PERF_SAMPLE_PERIOD;
	if (error || (error = add(events, setup, attr, planned->name)))
		return error;
	if (planned->least_delay)
		wr_vec_last(&events->list)->filter = wr_plan_filter(planned);
	return NULL;
}

/** Readers learn from the command line who was recorded and what was filtered, as with perf. */
static void describe_job(struct wr_meta *meta, const struct wr_backend_job *job)
{
	const struct wr_setup *setup = job->setup;
	const struct wr_recorder_request *request = setup->request;
	wr_words words = { 0 };

	wr_words_add(&words, "waitreport");
	wr_words_add(&words, "record");
	if (wr_plan_is_system_wide(&setup->offer, &setup->wish)) {
		wr_words_add(&words, "-a");
	} else if (request->pids.count) {
		WR_AUTO_FREE char *pids =
			wr_recorder_pid_list(request->pids.data, request->pids.count);

		wr_words_add(&words, "-p");
		wr_words_add(&words, "%s", pids);
	}
	wr_plan_events(&words, &setup->offer, &setup->wish);
	if (request->command)
		wr_words_add(&words, "--");
	for (char *const *word = request->command; word && *word; word++)
		wr_words_add(&words, "%s", *word);
	meta->command_line.data = words.data;
	meta->command_line.count = words.count;
	meta->command_line.capacity = words.capacity;
	wr_meta_read_command_line(meta);
}

static void describe_machine(struct wr_meta *meta, const struct wr_host *host)
{
	struct wr_machine *machine = &meta->machine;
	struct utsname names = { 0 };
	struct timespec date;

	uname(&names);
	clock_gettime(CLOCK_REALTIME, &date);
	machine->calendar = (struct wr_calendar){ .date = wr_date_of(date),
						  .time = wr_system_now(host->system) };
	machine->hostname = wr_strdup(names.nodename);
	machine->release = wr_strdup(names.release);
	machine->arch = wr_strdup(host->arch);
	machine->perf_version = wr_strdup("waitreport " WR_VERSION);
	machine->cpus = host->cpus;
	machine->big_endian = WR_HOST_BIG_ENDIAN;
	meta->long_size = wr_architecture_of(host->arch)->is_64bit ? 8 : sizeof(long);
	meta->rings = (uint32_t)sysconf(_SC_NPROCESSORS_CONF);
	wr_note_running_kernel(machine);
}

struct wr_error *wr_kernel_events_choose(struct wr_kernel_events *events,
					 const struct wr_backend_job *job, struct wr_diag *diag)
{
	const struct wr_setup *setup = job->setup;
	const struct wr_plan plan = wr_plan_make(&setup->offer, &setup->wish);

	events->meta.diag = diag;
	describe_machine(&events->meta, setup->host);
	describe_job(&events->meta, job);

	struct wr_error *error = add(events, setup, bookkeeping(setup), WR_DUMMY_EVENT ":u");

	for (size_t i = 0; i < plan.count && !error; i++)
		error = add_planned(events, setup, &plan.events[i], !i && plan.has_switch_records);
	return error;
}

void wr_kernel_events_free(struct wr_kernel_events *events)
{
	wr_vec_each(event, &events->list)
		free(event->filter);
	wr_vec_free(&events->list);
	wr_meta_free(&events->meta);
}
