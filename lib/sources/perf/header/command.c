/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What only perf's command line tells: filters, CPU lists, a late start and the workload. */
#include "sources/perf/header/meta.h"

/** One option of `perf record`. Short ones may be run together, as in -ag. */
struct option {
	char letter;
	const char *name;
	size_t name_length;
	const char *value;
};

struct walk {
	char *const *words;
	size_t count, next;
	/** The rest of a group of short options. */
	const char *letters;
};

static bool is_named(const struct option *option, const char *name)
{
	return option->name_length == strlen(name) &&
	       memcmp(option->name, name, option->name_length) == 0;
}

static bool is(const struct option *option, char letter, const char *name)
{
	return option->letter ? option->letter == letter : is_named(option, name);
}

static bool long_takes_value(const struct option *option)
{
	static const char *const names[] = {
		"affinity",
		"branch-filter",
		"call-graph",
		"cgroup",
		"clockid",
		"control",
		"count",
		"cpu",
		"delay",
		"event",
		"filter",
		"freq",
		"max-size",
		"mmap-flush",
		"mmap-pages",
		"num-thread-synthesize",
		"off-cpu-thresh",
		"output",
		"pid",
		"proc-map-timeout",
		"realtime",
		"switch-max-files",
		"switch-output-event",
		"synth",
		"tid",
		"uid",
		"vmlinux",
	};

	for (size_t i = 0; i < WR_COUNT(names); i++)
		if (is_named(option, names[i]))
			return true;
	return false;
}

bool wr_perf_option_takes_value(char letter, const char *name)
{
	return letter ? strchr("CDFGcejkmoprtu", letter) != NULL
		      : long_takes_value(&(struct option){ 0, name, strlen(name) });
}

static struct walk start_walk(const struct wr_meta *meta)
{
	struct walk walk = { meta->command_line.data, meta->command_line.count, 0, "" };

	while (walk.next < walk.count && !wr_equal(walk.words[walk.next++], "record"))
		;
	return walk;
}

static const char *take_word(struct walk *walk)
{
	return walk->next < walk->count ? walk->words[walk->next++] : "";
}

/** False at the end of the options; the walk then stands at the workload. */
static bool next_option(struct walk *walk, struct option *option)
{
	*option = (struct option){ .name = "", .value = "" };
	if (!*walk->letters) {
		if (walk->next >= walk->count || walk->words[walk->next][0] != '-')
			return false;

		const char *word = take_word(walk);

		if (!word[1] || wr_equal(word, "--"))
			return false;
		if (word[1] == '-') {
			option->name = word + 2;
			option->name_length = strcspn(option->name, "=");
			if (option->name[option->name_length])
				option->value = option->name + option->name_length + 1;
			else if (long_takes_value(option))
				option->value = take_word(walk);
			return true;
		}
		walk->letters = word + 1;
	}
	option->letter = *walk->letters++;
	if (wr_perf_option_takes_value(option->letter, NULL)) {
		option->value = *walk->letters ? walk->letters : take_word(walk);
		walk->letters = "";
	} else if (strchr("ISz", option->letter)) {
		walk->letters = ""; // Their values are optional, and attached.
	}
	return true;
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

void wr_meta_read_command_line(struct wr_meta *meta)
{
	struct wr_perf_options *options = &meta->options;
	struct walk walk = start_walk(meta);
	struct option option;
	bool cpu_wide = false;

	// Its options are not perf's, and it says elsewhere whether it recorded the whole system.
	if (meta->simpleperf)
		return;
	while (next_option(&walk, &option)) {
		if (is(&option, 'a', "all-cpus")) {
			cpu_wide = true;
		} else if (is(&option, 'C', "cpu")) {
			cpu_wide = true;
			options->some_cpus |= count_cpus(option.value) < meta->machine.cpus;
		} else if (is(&option, 'p', "pid") || is(&option, 't', "tid") ||
			   is(&option, 'u', "uid")) {
			options->attached = true;
		} else if (is(&option, 'D', "delay") || is_named(&option, "control")) {
			options->delayed = true;
		} else if (is(&option, 'm', "mmap-pages")) {
			options->ring_size = ring_size(option.value);
		} else if (wr_starts_with(option.name, "switch-output")) {
			options->switch_output = true;
		}
	}
	options->system_wide |= cpu_wide && !options->attached;
	options->workload = walk.next < walk.count ? walk.next : 0;
}

const char *wr_meta_filter_of(const struct wr_meta *meta, const char *event)
{
	struct walk walk = start_walk(meta);
	struct option option;
	bool chosen = false;

	while (next_option(&walk, &option)) {
		if (is(&option, 'e', "event"))
			chosen = strstr(option.value, event) != NULL;
		else if (chosen && is_named(&option, "filter"))
			return option.value;
	}
	return NULL;
}
