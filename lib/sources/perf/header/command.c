/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What only perf's command line tells: filters, CPU lists, pauses and the workload. */
#include <fnmatch.h>

#include "base/name_list.h"
#include "sources/perf/header/meta.h"
#include "sources/perf/header/record_options.h"

/** An option as it was given. */
struct option {
	/** In full; "" if it is not known, or was turned off. */
	const char *name;
	const char *value;
};

struct walk {
	char *const *words;
	size_t count, next;
	/** The rest of a group of short options, such as -ag. */
	const char *letters;
};

/** perf's other tools take "rec" and longer for "record". */
static bool is_record(const char *word)
{
	return strlen(word) >= strlen("rec") && wr_starts_with("record", word);
}

static struct walk start_walk(const struct wr_meta *meta)
{
	struct walk walk = { meta->command_line.data, meta->command_line.count, 0, "" };

	while (walk.next < walk.count && !is_record(walk.words[walk.next++]))
		;
	return walk;
}

/** `perf sched record` and its like add -a, which the stored line does not show. */
static bool implies_all_cpus(struct walk walk)
{
	for (size_t i = 1; i < walk.next; i++)
		if (wr_name_in(walk.words[i], "sched timechart kmem kwork"))
			return true;
	return false;
}

static const char *take_word(struct walk *walk)
{
	return walk->next < walk->count ? walk->words[walk->next++] : "";
}

/** `attached` is the value in the option's own word, or NULL. */
static struct option take_option(struct walk *walk, struct wr_perf_option known,
				 const char *attached)
{
	if (!attached)
		attached = known.value == WR_PERF_VALUE ? take_word(walk) : "";
	return (struct option){ known.negated ? "" : known.name, attached };
}

/** False at the end of the options; the walk then stands at the workload. */
static bool next_option(struct walk *walk, struct option *option)
{
	if (!*walk->letters) {
		if (walk->next >= walk->count || walk->words[walk->next][0] != '-')
			return false;

		const char *word = take_word(walk), *equals = strchr(word, '=');

		if (!word[1] || wr_equal(word, "--"))
			return false;
		if (word[1] == '-') {
			*option = take_option(walk, wr_perf_long_option(word + 2),
					      equals ? equals + 1 : NULL);
			return true;
		}
		walk->letters = word + 1;
	}

	const struct wr_perf_option known = wr_perf_short_option(*walk->letters++);

	*option = take_option(walk, known, known.value && *walk->letters ? walk->letters : NULL);
	if (known.value)
		walk->letters = "";
	return true;
}

static bool is(const struct option *option, const char *name)
{
	return wr_equal(option->name, name);
}

/** Of a list such as "0,2-5". */
static uint64_t count_cpus(const char *list)
{
	uint64_t count = 0;

	for (char *end;; list = end + 1) {
		const uint64_t first = strtoull(list, &end, 10);
		const uint64_t last = *end == '-' ? strtoull(end + 1, &end, 10) : first;

		count += wr_minus(last, first) + 1;
		if (*end != ',')
			return count;
	}
}

/** A number of pages, or of bytes with a unit. */
static uint64_t ring_size(const char *text)
{
	static const char units[] = "BKMG";
	char *end;
	const uint64_t number = wr_min(strtoull(text, &end, 10), UINT32_MAX);
	const char *unit = *end ? strchr(units, *end) : NULL;

	return unit ? number << (10 * (unit - units)) : number * 4096;
}

/** The shortest time between the ranges of a -D such as "10-20,30-40"; 0 if it has no two. */
static uint64_t shortest_between_ranges(const char *list)
{
	uint64_t shortest = 0;

	for (char *end; (list = strchr(list, '-')); list = end) {
		const uint64_t off = strtoull(list + 1, &end, 10);

		if (*end != ',')
			break;

		const uint64_t on = wr_min(strtoull(end + 1, &end, 10), UINT32_MAX);
		const uint64_t pause = wr_max(wr_minus(on, off), 1) * WR_MS;

		shortest = shortest ? wr_min(shortest, pause) : pause;
	}
	return shortest;
}

/**
 * `waitreport record` uses --control to turn the events on once and off once. Its line is known by
 * how it opens, as the file may have been parted from its sidecar.
 */
static bool opens_as_ours(struct walk walk)
{
	return wr_equal(take_word(&walk), "--delay=-1") &&
	       wr_starts_with(take_word(&walk), "--control=fd:");
}

static void read_pauses(struct wr_meta *meta)
{
	struct wr_perf_pauses *pauses = &meta->options.pauses;
	struct walk walk = start_walk(meta);
	struct option option;
	bool ignores_bpf = false;

	*pauses = (struct wr_perf_pauses){ 0 };
	while (next_option(&walk, &option)) {
		if (is(&option, "delay")) {
			pauses->at_start = strtoll(option.value, NULL, 10) != 0;
			pauses->between_ranges = shortest_between_ranges(option.value);
		}
		pauses->on_command |= is(&option, "control");
		pauses->unmarked |= is(&option, "threads") || is(&option, "overwrite") ||
				    is(&option, "mmap-flush");
		ignores_bpf |= is(&option, "no-bpf-event");
	}
	if (opens_as_ours(start_walk(meta)) && ignores_bpf && !meta->options.workload)
		pauses->on_command = false;
}

void wr_meta_read_command_line(struct wr_meta *meta)
{
	struct wr_perf_options *options = &meta->options;
	struct walk walk = start_walk(meta);
	struct option option;
	bool cpu_wide = implies_all_cpus(walk);

	// Its options are not perf's, and it says elsewhere whether it recorded the whole system.
	if (meta->simpleperf)
		return;
	while (next_option(&walk, &option)) {
		if (is(&option, "all-cpus")) {
			cpu_wide = true;
		} else if (is(&option, "cpu")) {
			cpu_wide = true;
			options->some_cpus |= count_cpus(option.value) < meta->machine.cpus;
		} else if (is(&option, "pid") || is(&option, "tid") || is(&option, "uid")) {
			options->attached = true;
		} else if (is(&option, "delay") || is(&option, "control")) {
			options->delayed = true;
		} else if (is(&option, "mmap-pages")) {
			options->ring_size = ring_size(option.value);
		} else if (wr_starts_with(option.name, "switch-output")) {
			options->switch_output = true;
		} else if (is(&option, "filter")) {
			options->has_filters = true;
		}
	}
	options->system_wide |= cpu_wide && !options->attached;
	options->workload = walk.next < walk.count ? walk.next : 0;
	read_pauses(meta);
}

/** The length of a tracepoint's name or pattern, without its terms and modifiers. */
static size_t name_length(const char *text)
{
	const size_t system = strcspn(text, ":/,{} ");

	return text[system] == ':' ? system + 1 + strcspn(text + system + 1, ":/,{} ") : system;
}

/** How often a list such as "{sched:sched_s*,cs/period=1,name=x/}:S" names a tracepoint. */
static size_t count_mentions(const char *list, const char *tracepoint)
{
	WR_AUTO_FREE char *name = wr_strndup(tracepoint, name_length(tracepoint));
	const char *colon = strchr(name, ':');
	size_t count = 0;

	while (*(list += strspn(list, ",{ "))) {
		WR_AUTO_FREE char *pattern = wr_strndup(list, name_length(list));

		count +=
			fnmatch(pattern, colon && !strchr(pattern, ':') ? colon + 1 : name, 0) == 0;
		for (bool in_terms = false; *list && (in_terms || *list != ','); list++)
			in_terms ^= *list == '/';
	}
	return count;
}

bool wr_meta_is_filtered(const struct wr_meta *meta, const char *tracepoint, size_t copy)
{
	struct walk walk = start_walk(meta);
	struct option option;
	size_t mentions = 0;

	// A filter applies to all the events of the -e before it.
	while (meta->options.has_filters && next_option(&walk, &option)) {
		if (is(&option, "filter") && mentions > copy)
			return true;
		if (!is(&option, "event"))
			continue;
		if (mentions > copy)
			break;
		mentions += count_mentions(option.value, tracepoint);
	}
	return false;
}
