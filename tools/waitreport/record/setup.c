/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/setup.h"

#include <inttypes.h>
#include <unistd.h>

#include "cli/messages.h"

/** perf's own choice. Even so a user may lock one for each CPU. */
#define SMALLEST_BUFFER (WR_MIB / 2)
/** Stack dumps come at up to a gigabyte a second, and this must last while perf gets a CPU. */
#define LARGEST_BUFFER (256 * WR_MIB)
#define LARGEST_LIGHT_BUFFER (16 * WR_MIB)
#define ALL_BUFFERS (1024 * WR_MIB)

static uint64_t power_of_two_within(uint64_t most)
{
	uint64_t size = SMALLEST_BUFFER;

	while (size * 2 <= most)
		size *= 2;
	return size;
}

static void size_buffers(struct setup *setup)
{
	const struct host *host = setup->host;
	const bool has_dumps = !setup->wish.light && (setup->offer.reach < REACH_SWITCH_RECORDS ||
						      setup->wish.needs & NEED_WALL);
	const uint64_t wanted =
		power_of_two_within(wr_min(has_dumps ? LARGEST_BUFFER : LARGEST_LIGHT_BUFFER,
					   wr_min(host->memory / 16, ALL_BUFFERS) / host->cpus));
	// Each buffer has a page of its own on top.
	const uint64_t allowed = host->locks_memory
					 ? wanted
					 : power_of_two_within(wr_minus(host->lockable / host->cpus,
									(uint64_t)getpagesize()));

	setup->real_time = has_dumps && host->sets_priority && !setup->request->sets_priority;
	if (setup->request->sets_buffers)
		return;
	setup->buffer_size = wr_min(wanted, allowed);
	setup->buffers_limited = allowed < wanted;
}

static bool reads_tracefs(const struct host *host)
{
	return host->offer.tracefs || (host->tracefs && host->perf_has_capabilities);
}

static enum reach reach_by_settings(const struct host *host)
{
	const long level = host->privileged ? -1 : host->paranoid;

	if (level > 1)
		return level > 2 ? REACH_NOTHING : REACH_SWITCH_RECORDS;
	if (!reads_tracefs(host))
		return REACH_SWITCH_COUNTER;
	return level < 0 ? REACH_TRACEPOINTS : REACH_OWN_SYSCALLS;
}

static void add_obstacle(char **causes, char **commands, char *cause, char *command)
{
	wr_append(causes, "%s%s", *causes ? " and " : "", cause);
	wr_append(commands, "%s%s", *commands ? " && " : "", command);
	free(cause);
	free(command);
}

/** "CAUSE, so CONSEQUENCE; REMEDY", for all that stands between us and the tracepoints. */
static char *describe_obstacles(const struct setup *setup, const char *consequence)
{
	const struct host *host = setup->host;
	const char *tracefs = host->tracefs ? host->tracefs : "/sys/kernel/tracing";
	WR_AUTO_FREE char *causes = NULL;
	WR_AUTO_FREE char *commands = NULL;

	if (setup->perf_lacks_tracepoints)
		return wr_format("%s was built without libtraceevent, so %s; install your "
				 "distribution's perf, and name it in $PERF",
				 host->perf, consequence);
	if (!host->privileged && host->paranoid >= 0)
		add_obstacle(&causes, &commands,
			     wr_format("kernel.perf_event_paranoid is %ld", host->paranoid),
			     wr_strdup("sudo sysctl kernel.perf_event_paranoid=-1"));
	if (!host->tracefs)
		add_obstacle(&causes, &commands, wr_strdup("tracefs is not mounted"),
			     wr_format("sudo mount -t tracefs tracefs %s", tracefs));
	if (!reads_tracefs(host) && (host->tracefs || !host->privileged)) {
		if (host->tracefs)
			wr_append(&causes, "%s%s cannot be read", causes ? " and " : "", tracefs);
		wr_append(&commands, "%ssudo mount -o remount,mode=750,gid=%ju %s",
			  commands ? " && " : "", (uintmax_t)getgid(), tracefs);
	}
	if (!causes)
		return wr_format(
			"the kernel refused perf, as it does in a container or in "
			"lockdown, so %s; record on the host, or start the container with: "
			"--cap-add PERFMON --cap-add IPC_LOCK -v /sys/kernel/tracing:"
			"/sys/kernel/tracing",
			consequence);
	return wr_format("%s, so %s; %srun: %s", causes, consequence,
			 host->privileged || !host->tracefs ? "" : "use sudo, or ", commands);
}

static struct wr_error *refuse(const struct setup *setup, const char *consequence)
{
	WR_AUTO_FREE char *text = describe_obstacles(setup, consequence);

	return wr_error_create("%s", text);
}

/** Go on with `reach`, or with the first step below it that is of use. */
static struct wr_error *settle_on(struct setup *setup, enum reach reach)
{
	const struct host *host = setup->host;
	struct wish *wish = &setup->wish;
	const bool allows_all_cpus = host->privileged || host->paranoid <= 0;

	if (reach == REACH_NOTHING)
		return refuse(setup, "nothing can be recorded");
	if (wish->system_wide && !allows_all_cpus)
		return refuse(setup, "the whole machine cannot be recorded");
	if (wish->needs & NEED_CPU && !allows_all_cpus) {
		wish->needs &= ~(unsigned int)NEED_CPU;
		setup->cpu_dropped = true;
	}
	// The kernel lets a user trace the syscalls of tasks, but not those of CPUs.
	if (reach == REACH_OWN_SYSCALLS &&
	    (!(wish->needs & NEED_SYSCALLS) || wish->system_wide || wish->needs & NEED_CPU))
		reach = REACH_SWITCH_COUNTER;
	setup->offer.reach = reach;
	return NULL;
}

struct wr_error *setup_choose(struct setup *setup, const struct request *request,
			      const struct host *host)
{
	*setup = (struct setup){ request, host, host->offer, request->wish };

	struct wr_error *error = settle_on(setup, reach_by_settings(host));

	size_buffers(setup);
	return error;
}

static bool has_any(const char *message, const char *const *phrases)
{
	while (*phrases && !strcasestr(message, *phrases))
		phrases++;
	return *phrases;
}

#define SAYS(...) has_any(message, (const char *const[]){ __VA_ARGS__, NULL })

struct wr_error *setup_step_down(struct setup *setup, const char *message)
{
	if (SAYS("realtime priority") && setup->real_time) {
		setup->real_time = false;
		return NULL;
	}
	if (SAYS("mapping pages", "failed to mmap")) {
		if (setup->buffer_size <= SMALLEST_BUFFER)
			return wr_error_create(
				"perf may not lock the memory for its buffers; give a smaller -m, end "
				"other runs of perf, or run: sudo sysctl kernel.perf_event_mlock_kb=%zu",
				LARGEST_BUFFER / 1024 + 4);
		setup->buffer_size = wr_max(setup->buffer_size / 4, SMALLEST_BUFFER);
		setup->buffers_limited = true;
		return NULL;
	}
	if (SAYS("too many open files", "too many events"))
		return wr_error_create(
			"perf needs a descriptor for each event, thread and CPU, and "
			"ran out; record with -a, or first run: sudo prlimit --pid $$ "
			"--nofile=1048576");
	if (SAYS("libtraceevent") && setup->offer.reach < REACH_SWITCH_COUNTER) {
		setup->perf_lacks_tracepoints = true;
		return settle_on(setup, REACH_SWITCH_COUNTER);
	}
	if (SAYS("perf_event_paranoid", "no permission", "operation not permitted"))
		return settle_on(setup, (enum reach)(setup->offer.reach + 1));
	return wr_error_create("perf could not start recording: %s", message);
}

bool setup_wants_probe(const struct setup *setup)
{
	return setup->wish.needs & NEED_FILES && setup->offer.reach == REACH_TRACEPOINTS &&
	       setup->offer.tracefs && !offers_paths(&setup->offer) && !setup->request->no_probe;
}

void setup_add_options(const struct setup *setup, word_list *words)
{
	plan_events(words, &setup->offer, &setup->wish);
	// Tracepoints note the CPU unasked, and Hotspot cannot read a file in which others do not.
	if (host_perf_has(setup->host, "--sample-cpu"))
		add_word(words, "--sample-cpu");
	if (setup->buffer_size > SMALLEST_BUFFER) {
		add_word(words, "-m");
		add_word(words, "%" PRIu64 "M", setup->buffer_size / WR_MIB);
	}
	// Else the threads that fill the buffers keep perf from emptying them.
	if (setup->real_time) {
		add_word(words, "-r");
		add_word(words, "1");
	}
	// Else perf notes only the binaries that a sample's own address lies in, and after a
	// rebuild the program could be neither told from the new one nor found in perf's cache.
	if (!plan_is_system_wide(&setup->offer, &setup->wish) &&
	    host_perf_has(setup->host, "--buildid-all"))
		add_word(words, "--buildid-all");
	// Its thread for those takes a second to end.
	if (host_perf_has(setup->host, "--no-bpf-event"))
		add_word(words, "--no-bpf-event");
	wr_vec_each(word, &setup->request->for_perf)
		add_word(words, "%s", *word);
}

static void explain_reach(const struct setup *setup)
{
	static const char *const lacking[] = {
		[REACH_OWN_SYSCALLS] = "wakers or kinds of sleep",
		[REACH_SWITCH_COUNTER] = "syscalls, wakers or kinds of sleep",
		[REACH_SWITCH_RECORDS] = "call chains, syscalls, wakers or kinds of sleep",
	};
	WR_AUTO_FREE char *consequence =
		wr_format("the recording will have waits, but no %s%s", lacking[setup->offer.reach],
			  setup->cpu_dropped ? ", and nothing for --cpu" : "");
	WR_AUTO_FREE char *text = describe_obstacles(setup, consequence);

	say("warning", text);
}

static void explain_addresses(const struct host *host)
{
	// At 1 they are shown to root; at 0 also to those who may profile the kernel.
	WR_AUTO_FREE char *text = wr_format(
		"the kernel's addresses are hidden, so its functions will have no names; run: "
		"sudo sysctl kernel.kptr_restrict=%d%s",
		host->kptr_restrict > 1 && !geteuid(),
		geteuid() && host->paranoid > 1 ? " kernel.perf_event_paranoid=1" : "");

	say("warning", text);
}

static void explain_filter(const struct setup *setup)
{
	const struct offer *offer = &setup->offer;
	const bool is_off = offer->reach == REACH_TRACEPOINTS && offer->tracefs &&
			    offers_event(offer, "sched:sched_stat_sleep");

	say("warning",
	    is_off ? "--min-wait saves nothing while the scheduler's statistics are off; "
		     "run: sudo sysctl kernel.sched_schedstats=1"
		   : "--min-wait saves nothing here, as no event tells a wait's length; "
		     "give it to the views instead");
}

void setup_explain(const struct setup *setup)
{
	if (setup->offer.reach != REACH_TRACEPOINTS)
		explain_reach(setup);
	if (setup->offer.reach < REACH_SWITCH_RECORDS && setup->host->hides_kernel_addresses)
		explain_addresses(setup->host);
	if (setup->wish.min_wait && !offers_filter(&setup->offer))
		explain_filter(setup);
}
