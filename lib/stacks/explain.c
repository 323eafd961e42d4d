/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Why chains are nameless or cut short, in a few messages that each say what to do. */
#include <errno.h>
#include <sys/stat.h>

#include "stacks/state.h"

enum {
	MOST_LISTED = 3,
	/* The most that `--call-graph dwarf,SIZE` takes. */
	LARGEST_DUMP = 65528,
	/* The rest of a sample takes its room from the dump. */
	SAMPLE_OVERHEAD = 4096,
	/* Some chains always break off, in a prologue or an exec. Below this share, say nothing. */
	BROKEN_PERCENT = 10,
};

bool wr_stacks_missing(const struct wr_stacks *stacks, size_t index, struct wr_missing_binary *ret)
{
	if (index >= stacks->namer.missing.count)
		return false;

	const struct wr_missing *missing = &stacks->namer.missing.data[index];

	*ret = (struct wr_missing_binary){ missing->path, missing->build_id,
					   wr_problem_text(missing->problem) };
	return true;
}

/* "a, b, c and 4 more". */
struct list {
	char *text;
	struct wr_pool items;
};

static void free_list(struct list *list)
{
	free(list->text);
	wr_pool_free(&list->items);
}

#define AUTO_LIST __attribute__((cleanup(free_list))) struct list

static void add_item(struct list *list, const char *item, const char *remark)
{
	const uint32_t before = wr_pool_count(&list->items);

	if (wr_intern_text(&list->items, item) <= before || before >= MOST_LISTED)
		return;
	wr_append(&list->text, "%s%s", before ? ", " : "", item);
	if (remark)
		wr_append(&list->text, " (%s)", remark);
}

/* False if it is empty. */
static bool finish_list(struct list *list)
{
	if (wr_pool_count(&list->items) > MOST_LISTED)
		wr_append(&list->text, " and %u more", wr_pool_count(&list->items) - MOST_LISTED);
	return list->text;
}

static void explain_kernel(struct wr_stacks *stacks)
{
	const struct wr_kernel_load *load = &stacks->kernel.load;

	if (!stacks->kernel.ready)
		return;
	if (load->kallsyms_problem)
		wr_warn(stacks->diag,
			"--kallsyms %s is not used (%s); as root, copy /proc/kallsyms from the recorded machine",
			stacks->options.kallsyms, wr_problem_text(load->kallsyms_problem));
	if (load->vmlinux_problem)
		wr_warn(stacks->diag,
			"--vmlinux %s is not used (%s); give the uncompressed, unstripped image of the recorded kernel",
			stacks->options.vmlinux, wr_problem_text(load->vmlinux_problem));
	if (load->problem == WR_PROBLEM_HIDDEN)
		wr_warn(stacks->diag,
			"kernel frames have no names, because the kernel hides its addresses from this user; run as root, or pass --kallsyms with a copy of /proc/kallsyms that root made");
	else if (load->problem && !load->kallsyms_problem && !load->vmlinux_problem)
		wr_warn(stacks->diag,
			"kernel frames have no names, because nothing shows that the recorded kernel is the one that runs here; pass --kallsyms with the recorded machine's /proc/kallsyms, or --vmlinux");
}

/* False if there is a --symfs and it is no folder. */
static bool check_symfs(struct wr_stacks *stacks)
{
	struct stat status;

	if (!stacks->options.symfs)
		return true;

	const int problem = stat(stacks->options.symfs, &status) ? errno
			    : S_ISDIR(status.st_mode)            ? 0
								 : ENOTDIR;

	if (problem)
		wr_warn(stacks->diag,
			"--symfs %s cannot be used (%s); give a folder that has the binaries under their recorded paths",
			stacks->options.symfs, strerror(problem));
	return !problem;
}

static bool found_any_under_symfs(const struct wr_stacks *stacks)
{
	wr_vec_each(binary, &stacks->binaries.all)
		if ((*binary)->file.under_symfs)
			return true;
	return false;
}

static void explain_missing_files(struct wr_stacks *stacks)
{
	AUTO_LIST refused = { 0 }, missing = { 0 };
	// Whoever fills a --symfs chooses what to leave out.
	bool by_choice = found_any_under_symfs(stacks);

	wr_vec_each(entry, &stacks->namer.missing) {
		if (entry->binary->kind != WR_BINARY_FILE ||
		    entry->problem == WR_PROBLEM_NO_SYMBOLS)
			continue;
		if (entry->problem == WR_PROBLEM_WRONG_BUILD_ID) {
			WR_AUTO_FREE char *remark = wr_format("recorded as %s", entry->build_id);

			add_item(&refused, entry->path, remark);
		} else {
			add_item(&missing, entry->path, wr_problem_text(entry->problem));
			by_choice &= entry->problem == WR_PROBLEM_NOT_FOUND;
		}
	}
	if (finish_list(&refused))
		wr_warn(stacks->diag,
			"not used, because the build id is not the recorded one: %s; put the recorded files under a folder and pass it as --symfs, or record again",
			refused.text);
	if (check_symfs(stacks) && finish_list(&missing))
		(by_choice ? wr_note : wr_warn)(
			stacks->diag,
			"call chains have no names, and may end early, in %s; put the recorded files under a folder and pass it as --symfs",
			missing.text);
}

static void explain_other_code(struct wr_stacks *stacks)
{
	AUTO_LIST maps = { 0 }, modules = { 0 };

	wr_vec_each(entry, &stacks->namer.missing) {
		if (entry->binary->kind == WR_BINARY_JIT)
			add_item(&maps, entry->path, wr_problem_text(entry->problem));
		if (entry->binary->kind == WR_BINARY_MODULE)
			add_item(&modules, entry->path, NULL);
	}
	if (finish_list(&maps))
		wr_note(stacks->diag,
			"JIT code has no names without %s; have the runtime write it (node --perf-basic-prof, python -X perf, java -XX:+DumpPerfMapAtExit), and put it under --symfs on another machine",
			maps.text);
	if (finish_list(&modules))
		wr_note(stacks->diag,
			"kernel modules without names: %s; pass --kallsyms with a copy of /proc/kallsyms made while they were loaded",
			modules.text);
}

static void explain_doubtful_files(struct wr_stacks *stacks)
{
	AUTO_LIST stripped = { 0 }, replaced = { 0 };

	wr_vec_each(entry, &stacks->binaries.all) {
		const struct wr_binary *binary = *entry;

		if (binary->kind == WR_BINARY_FILE && binary->stripped && binary->has_nameless)
			add_item(&stripped, wr_basename(binary->wanted.path), NULL);
		if (binary->file.maybe_replaced && binary->tried_symbols[WR_FUNCTIONS])
			add_item(&replaced, binary->wanted.path, NULL);
	}
	if (finish_list(&stripped))
		wr_note(stacks->diag,
			"some frames have no names because symbols were stripped from %s; install the debug symbols",
			stripped.text);
	if (finish_list(&replaced))
		wr_note(stacks->diag,
			"names may be wrong in %s: the inode has changed since the recording, which has no build id to check; record with --buildid-mmap",
			replaced.text);
}

/* The distinct user parts of the chains whose frames were asked for. */
struct tally {
	size_t all, by_end[WR_CHAIN_END_COUNT];
	size_t broken_frame_pointers;
};

static struct tally count_ends(const struct wr_stacks *stacks)
{
	WR_AUTO_FREE bool *seen = wr_alloc(wr_pool_count(&stacks->parts) + 1, sizeof(*seen));
	struct tally tally = { 0 };

	for (uint32_t chain = 0; chain < stacks->named_chains.count; chain++) {
		const struct wr_named_chain *named = &stacks->named_chains.data[chain];
		const uint32_t user = wr_stacks_parts(stacks, chain).user;
		const struct wr_part part = wr_stacks_part(stacks, user);

		// Inside execve, a task's registers may point at no code at all.
		if (!named->frames || !user || seen[user] || (part.count == 1 && !part.sites[0]))
			continue;
		seen[user] = true;
		tally.all++;
		if (named->end == WR_CHAIN_BROKEN && part.end == WR_END_UNJUDGED)
			tally.broken_frame_pointers++;
		else
			tally.by_end[named->end]++;
	}
	return tally;
}

static void note_cut(struct wr_stacks *stacks, size_t count, size_t all, const char *why)
{
	if (count)
		wr_note(stacks->diag, "%zu of %zu user call chain%s end%s early, %s", count, all,
			wr_plural(all), count == 1 ? "s" : "", why);
}

static size_t if_common(size_t count, size_t all)
{
	return count * 100 >= all * BROKEN_PERCENT ? count : 0;
}

static void explain_ends(struct wr_stacks *stacks)
{
	const struct tally tally = count_ends(stacks);
	WR_AUTO_FREE char *small_dump =
		wr_format("where the stack dump of %zu bytes does; ", stacks->dump_size);

	if (stacks->dump_size < LARGEST_DUMP - SAMPLE_OVERHEAD)
		wr_append(&small_dump, "record with --call-graph dwarf,%zu",
			  (size_t)wr_min(stacks->dump_size * 4, LARGEST_DUMP));
	else
		wr_append(&small_dump, "build with -fno-omit-frame-pointer and record with -g");
	note_cut(stacks, tally.by_end[WR_CHAIN_DUMP_TOO_SMALL], tally.all, small_dump);
	note_cut(
		stacks, if_common(tally.broken_frame_pointers, tally.all), tally.all,
		"in code without frame pointers; record with --call-graph dwarf, or build with -fno-omit-frame-pointer");
	note_cut(
		stacks, if_common(tally.by_end[WR_CHAIN_NO_UNWIND_INFO], tally.all), tally.all,
		"in code whose unwind tables are missing; supply the binaries, or build with -fasynchronous-unwind-tables");
	note_cut(
		stacks, tally.by_end[WR_CHAIN_TOO_DEEP], tally.all,
		"at a depth limit; with -g, raise the sysctl kernel.perf_event_max_stack, up to our limit of 1024");
	if (stacks->has_foreign_dumps)
		wr_warn(stacks->diag,
			"some stack dumps are of an architecture that cannot be unwound, so their chains have no user frames; record with -g");
}

void wr_stacks_explain(struct wr_stacks *stacks)
{
	explain_kernel(stacks);
	explain_missing_files(stacks);
	explain_other_code(stacks);
	explain_doubtful_files(stacks);
	explain_ends(stacks);
}
