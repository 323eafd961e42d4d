/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/setup.h"

#include <unistd.h>

#include "record/host/permissions.h"

/** The limits of one CPU's buffer if there are no stack dumps, and of all buffers together. */
#define LARGEST_LIGHT_BUFFER (16 * WR_MIB)
#define ALL_BUFFERS (1024 * WR_MIB)

/** The kernel takes no other size for a buffer. It is never less than the smallest. */
static uint64_t power_of_two_within(uint64_t most)
{
	uint64_t size = WR_SMALLEST_BUFFER;

	while (size * 2 <= most)
		size *= 2;
	return size;
}

static void size_buffers(struct wr_setup *setup, uint64_t largest)
{
	const struct wr_host *host = setup->host;
	const bool has_dumps =
		!setup->wish.light &&
		(setup->offer.reach < WR_REACH_SWITCH_RECORDS || setup->wish.needs & WR_NEED_WALL);
	const uint64_t wanted =
		power_of_two_within(wr_min(has_dumps ? largest : LARGEST_LIGHT_BUFFER,
					   wr_min(host->memory / 16, ALL_BUFFERS) / host->cpus));
	// Each buffer has a page of its own on top.
	const uint64_t allowed = host->locks_memory
					 ? wanted
					 : power_of_two_within(wr_minus(host->lockable / host->cpus,
									(uint64_t)getpagesize()));

	setup->real_time = has_dumps && host->sets_priority && !setup->request->perf.sets_priority;
	if (setup->request->perf.sets_buffers)
		return;
	setup->buffer_size = wr_min(wanted, allowed);
	setup->buffers_limited = allowed < wanted;
}

bool wr_setup_shrink_buffers(struct wr_setup *setup)
{
	if (setup->buffer_size <= WR_SMALLEST_BUFFER)
		return false;
	setup->buffer_size = wr_max(setup->buffer_size / 4, WR_SMALLEST_BUFFER);
	setup->buffers_limited = true;
	return true;
}

/** Why the reach is not greater, what follows from that, and the remedy. The caller frees it. */
static char *describe_obstacles(const struct wr_setup *setup, const char *consequence)
{
	if (!setup->backend_fault)
		return wr_describe_obstacles(setup->host, consequence);
	return wr_format("%s, so %s; %s", setup->backend_fault, consequence, setup->backend_remedy);
}

static struct wr_error *refuse(const struct wr_setup *setup, const char *consequence)
{
	WR_AUTO_FREE char *text = describe_obstacles(setup, consequence);

	return wr_error_create("%s", text);
}

struct wr_error *wr_setup_lower_reach(struct wr_setup *setup, enum wr_reach reach)
{
	struct wr_wish *wish = &setup->wish;
	const bool allows_all_cpus = wr_permits_all_cpus(setup->host);

	if (reach == WR_REACH_NOTHING) {
		WR_AUTO_FREE char *text =
			wr_describe_refusal(setup->host, "nothing can be recorded");

		return wr_error_create("%s", text);
	}
	if (wish->system_wide && !allows_all_cpus)
		return refuse(setup, "the whole machine cannot be recorded");
	if (wish->needs & WR_NEED_CPU && !allows_all_cpus) {
		wish->needs &= ~(unsigned int)WR_NEED_CPU;
		setup->cpu_dropped = true;
	}
	// The kernel lets a user trace the syscalls of threads, but not those of CPUs.
	if (reach == WR_REACH_OWN_SYSCALLS &&
	    (!(wish->needs & WR_NEED_SYSCALLS) || wish->system_wide || wish->needs & WR_NEED_CPU))
		reach = WR_REACH_SWITCH_COUNTER;
	setup->offer.reach = reach;
	return NULL;
}

struct wr_error *wr_setup_choose(struct wr_setup *setup, const struct wr_recorder_request *request,
				 const struct wr_host *host, uint64_t largest_buffer)
{
	*setup = (struct wr_setup){ request, host, host->offer, request->wish };

	struct wr_error *error = wr_setup_lower_reach(setup, wr_permitted_reach(host));

	size_buffers(setup, largest_buffer);
	return error;
}

bool wr_setup_wants_probe(const struct wr_setup *setup)
{
	return setup->wish.needs & WR_NEED_FILES && setup->offer.reach == WR_REACH_TRACEPOINTS &&
	       setup->offer.tracefs && !setup->request->no_probe &&
	       (!wr_offers_paths(&setup->offer) ||
		(setup->host->has_kprobes && !setup->request->perf.is_dry_run));
}

static void explain_reach(const struct wr_setup *setup, const struct wr_recorder_listener *listener)
{
	static const char *const lacking[] = {
		[WR_REACH_OWN_SYSCALLS] = "wakers or kinds of sleep",
		[WR_REACH_SWITCH_COUNTER] = "syscalls, wakers or kinds of sleep",
		[WR_REACH_SWITCH_RECORDS] = "call chains, syscalls, wakers or kinds of sleep",
	};
	WR_AUTO_FREE char *consequence =
		wr_format("the recording will have waits, but no %s%s", lacking[setup->offer.reach],
			  setup->cpu_dropped ? ", and nothing for --cpu" : "");
	WR_AUTO_FREE char *text = describe_obstacles(setup, consequence);

	wr_tell(listener, WR_MESSAGE_WARNING, "%s", text);
}

static void explain_addresses(const struct wr_host *host,
			      const struct wr_recorder_listener *listener)
{
	// With kptr_restrict at 1, root sees them; at 0, so does whoever may profile the kernel.
	wr_tell(listener, WR_MESSAGE_WARNING,
		"the kernel's addresses are hidden, so its functions will have no names; run: "
		"sudo sysctl kernel.kptr_restrict=%d%s",
		host->kptr_restrict > 1 && !geteuid(),
		geteuid() && host->paranoid > 1 ? " kernel.perf_event_paranoid=1" : "");
}

static void explain_filter(const struct wr_setup *setup,
			   const struct wr_recorder_listener *listener)
{
	const struct wr_offer *offer = &setup->offer;
	const bool is_off = offer->reach == WR_REACH_TRACEPOINTS && offer->tracefs &&
			    wr_offers_event(offer, "sched:sched_stat_sleep");

	wr_tell(listener, WR_MESSAGE_WARNING, "%s",
		is_off ? "--min-wait saves nothing while the scheduler's statistics are off; "
			 "run: sudo sysctl kernel.sched_schedstats=1"
		       : "--min-wait saves nothing here, as no event tells a wait's length; "
			 "give it to the views instead");
}

void wr_setup_explain(const struct wr_setup *setup, const struct wr_recorder_listener *listener)
{
	if (setup->offer.reach != WR_REACH_TRACEPOINTS)
		explain_reach(setup, listener);
	if (setup->offer.reach < WR_REACH_SWITCH_RECORDS && setup->host->hides_kernel_addresses)
		explain_addresses(setup->host, listener);
	if (setup->wish.min_wait && !wr_offers_filter(&setup->offer))
		explain_filter(setup, listener);
}
