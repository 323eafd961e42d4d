/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/header/record_options.h"

#include <string.h>

#define NEGATION "no-"

/** Those of all versions, roughly in the order in which perf gained them. */
static const struct wr_perf_option options[] = {
	{ "event", 'e', WR_PERF_VALUE },
	{ "filter", 0, WR_PERF_VALUE },
	{ "pid", 'p', WR_PERF_VALUE },
	{ "tid", 't', WR_PERF_VALUE },
	{ "realtime", 'r', WR_PERF_VALUE },
	{ "no-buffering" },
	{ "raw-samples", 'R' },
	{ "all-cpus", 'a' },
	{ "cpu", 'C', WR_PERF_VALUE },
	{ "count", 'c', WR_PERF_VALUE },
	{ "output", 'o', WR_PERF_VALUE },
	{ "no-inherit", 'i' },
	{ "freq", 'F', WR_PERF_VALUE },
	{ "mmap-pages", 'm', WR_PERF_VALUE },
	{ "group" },
	{ "call-graph", 0, WR_PERF_VALUE },
	{ "verbose", 'v' },
	{ "quiet", 'q' },
	{ "stat", 's' },
	{ "data", 'd' },
	{ "timestamp", 'T' },
	{ "period", 'P' },
	{ "no-samples", 'n' },
	{ "no-buildid-cache", 'N' },
	{ "no-buildid", 'B' },
	{ "cgroup", 'G', WR_PERF_VALUE },
	{ "delay", 'D', WR_PERF_VALUE },
	{ "uid", 'u', WR_PERF_VALUE },
	{ "branch-any", 'b' },
	{ "branch-filter", 'j', WR_PERF_VALUE },
	{ "weight", 'W' },
	{ "transaction" },
	{ "per-thread" },
	{ "intr-regs", 'I', WR_PERF_OPTIONAL_VALUE },
	{ "running-time" },
	{ "clockid", 'k', WR_PERF_VALUE },
	{ "snapshot", 'S', WR_PERF_OPTIONAL_VALUE },
	{ "proc-map-timeout", 0, WR_PERF_VALUE },
	{ "switch-events" },
	{ "exclude-perf" },
	{ "clang-path", 0, WR_PERF_VALUE },
	{ "clang-opt", 0, WR_PERF_VALUE },
	{ "vmlinux", 0, WR_PERF_VALUE },
	{ "buildid-all" },
	{ "all-kernel" },
	{ "all-user" },
	{ "timestamp-filename" },
	{ "switch-output", 0, WR_PERF_OPTIONAL_VALUE },
	{ "dry-run" },
	{ "tail-synthesize" },
	{ "overwrite" },
	{ "sample-cpu" },
	{ "namespaces" },
	{ "phys-data" },
	{ "user-regs", 0, WR_PERF_OPTIONAL_VALUE },
	{ "timestamp-boundary" },
	{ "strict-freq" },
	{ "aio", 0, WR_PERF_OPTIONAL_VALUE },
	{ "affinity", 0, WR_PERF_VALUE },
	{ "no-bpf-event" },
	{ "switch-max-files", 0, WR_PERF_VALUE },
	{ "mmap-flush", 0, WR_PERF_VALUE },
	{ "compression-level", 'z', WR_PERF_OPTIONAL_VALUE },
	{ "kernel-callchains" },
	{ "user-callchains" },
	{ "kcore" },
	{ "max-size", 0, WR_PERF_VALUE },
	{ "aux-sample", 0, WR_PERF_OPTIONAL_VALUE },
	{ "all-cgroups" },
	{ "num-thread-synthesize", 0, WR_PERF_VALUE },
	{ "switch-output-event", 0, WR_PERF_VALUE },
	{ "pfm-events", 0, WR_PERF_VALUE },
	{ "control", 0, WR_PERF_VALUE },
	{ "data-page-size" },
	{ "code-page-size" },
	{ "buildid-mmap" },
	{ "synth", 0, WR_PERF_VALUE },
	{ "debuginfod", 0, WR_PERF_OPTIONAL_VALUE },
	{ "threads", 0, WR_PERF_OPTIONAL_VALUE },
	{ "off-cpu" },
	{ "sample-identifier" },
	{ "setup-filter", 0, WR_PERF_VALUE },
	{ "latency" },
	{ "off-cpu-thresh", 0, WR_PERF_VALUE },
	{ "sample-mem-info" },
	{ "data-mmap" },
};

struct wr_perf_option wr_perf_short_option(char letter)
{
	for (size_t i = 0; letter && i < WR_COUNT(options); i++)
		if (options[i].letter == letter)
			return options[i];
	return (struct wr_perf_option){ "", letter };
}

enum fit {
	NO_FIT,
	FITS_START,
	FITS_WHOLE,
};

static enum fit fit(const char *spelling, const char *name)
{
	const size_t length = strcspn(spelling, "=");

	if (!length || strncmp(spelling, name, length) != 0)
		return NO_FIT;
	return name[length] ? FITS_START : FITS_WHOLE;
}

/** An option is turned off by adding "no-" to its name, or by dropping the one that it has. */
static enum fit fit_negated(const char *spelling, const char *name)
{
	if (wr_starts_with(spelling, NEGATION))
		return fit(spelling + strlen(NEGATION), name);
	return wr_starts_with(name, NEGATION) ? fit(spelling, name + strlen(NEGATION)) : NO_FIT;
}

struct wr_perf_option wr_perf_long_option(const char *spelling)
{
	struct wr_perf_option found = { "" };

	for (size_t i = 0; i < WR_COUNT(options); i++) {
		struct wr_perf_option option = options[i];
		enum fit how = fit(spelling, option.name);

		if (!how) {
			how = fit_negated(spelling, option.name);
			option.negated = true;
			option.value = WR_PERF_NO_VALUE;
		}
		if (how == FITS_WHOLE)
			return option;
		if (how && *found.name)
			found.ambiguous = true;
		else if (how)
			found = option;
	}
	return found;
}
