/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/chains/ends.h"

enum {
	/* One of `first_functions` must be among this many outermost frames of a whole chain. */
	START_UP_FRAMES = 4,
	/* The most that `--call-graph dwarf,SIZE` takes. */
	LARGEST_DUMP = 65528,
	/* The rest of a sample takes its room from the dump. */
	SAMPLE_OVERHEAD = 4096,
	/* Some chains always break off, in a prologue or an exec. Below this share, say nothing. */
	BROKEN_PERCENT = 10,
};

/* Functions at or near the start of a thread. C libraries keep no frame pointers beyond them. */
static const char *const first_functions[] = {
	"main",
	"_start",
	"__libc_start_main",
	"__libc_start_call_main",
	"__libc_init",
	"_dl_start_user",
	"start_thread",
	"thread_start",
	"__start_thread",
	"__pthread_start",
	"clone",
	"clone3",
	"__clone",
	"__clone3",
	"runtime.goexit",
	"runtime.goexit.abi0",
	"runtime.mstart.abi0",
};

static bool is_first_function(const struct wr_frame *frame)
{
	for (size_t i = 0; i < WR_COUNT(first_functions); i++)
		if (wr_equal(frame->function, first_functions[i]))
			return true;
	return false;
}

static const struct wr_frame *frame_at(struct wr_namer *namer, struct wr_chain_part part,
				       size_t index)
{
	return wr_name_site(namer, part.sites[index]).frames;
}

static bool is_in_libc(const struct wr_frame *frame)
{
	const char *name = wr_basename(frame->binary);

	return wr_starts_with(name, "libc.so") || wr_starts_with(name, "libpthread") ||
	       wr_starts_with(name, "ld-musl");
}

static enum wr_chain_end judge_frame_pointers(struct wr_namer *namer, struct wr_chain_part part)
{
	// Beyond the first frame there may be a word of junk.
	const size_t count = part.count - (part.count > 1 && !part.sites[part.count - 1]);
	const struct wr_frame *outermost = frame_at(namer, part, count - 1);

	for (size_t i = wr_minus(count, START_UP_FRAMES); i < count; i++)
		if (is_first_function(frame_at(namer, part, i)))
			return WR_CHAIN_WHOLE;
	// A stripped C library has no names for the functions that call main() or start a thread.
	if (count > 1 && !outermost->named && is_in_libc(outermost) &&
	    !is_in_libc(frame_at(namer, part, count - 2)))
		return WR_CHAIN_WHOLE;
	return WR_CHAIN_BROKEN;
}

enum wr_chain_end wr_end_of_part(struct wr_namer *namer, struct wr_chain_part user)
{
	return user.end == WR_END_UNJUDGED ? judge_frame_pointers(namer, user) : user.end;
}

/* How the distinct user parts end, among the chains whose frames were asked for. */
struct tally {
	size_t all, by_end[WR_CHAIN_END_COUNT];
	size_t broken_frame_pointers, skipping;
};

/*
 * A function that keeps no frame pointer leaves its caller's in place, so the kernel goes straight
 * on to that caller's caller. From the C library, the one that is skipped is the program's own.
 */
static bool skips_caller(struct wr_namer *namer, struct wr_chain_maker *maker,
			 struct wr_chain_part part)
{
	return part.end == WR_END_UNJUDGED && part.count > 1 &&
	       is_in_libc(frame_at(namer, part, 0)) && !is_in_libc(frame_at(namer, part, 1)) &&
	       wr_chain_maker_lacks_frame(maker, part.sites[0]);
}

static struct tally count_ends(const struct wr_frame_lists *lists, struct wr_chain_maker *maker)
{
	WR_AUTO_FREE bool *seen = wr_alloc(wr_pool_count(&lists->store->parts) + 1, sizeof(*seen));
	struct tally tally = { 0 };

	for (uint32_t chain = 0; chain < lists->by_chain.count; chain++) {
		const uint32_t user = wr_stored_chain(lists->store, chain).user;
		const struct wr_chain_part part = wr_stored_part(lists->store, user);

		// Inside execve, a thread's registers may point at no code at all.
		if (!lists->by_chain.data[chain].frames || !user || seen[user] ||
		    (part.count == 1 && !part.sites[0]))
			continue;

		const enum wr_chain_end end = wr_end_of_part(lists->namer, part);

		seen[user] = true;
		tally.all++;
		tally.skipping += end == WR_CHAIN_WHOLE && skips_caller(lists->namer, maker, part);
		if (end == WR_CHAIN_BROKEN && part.end == WR_END_UNJUDGED)
			tally.broken_frame_pointers++;
		else
			tally.by_end[end]++;
	}
	return tally;
}

static void note_cut(struct wr_diag *diag, size_t count, size_t all, const char *why)
{
	if (count)
		wr_note(diag, "%zu of %zu user call chain%s end%s early, %s", count, all,
			wr_plural(all), count == 1 ? "s" : "", why);
}

static size_t if_common(size_t count, size_t all)
{
	return count * 100 >= all * BROKEN_PERCENT ? count : 0;
}

void wr_explain_ends(const struct wr_frame_lists *lists, struct wr_chain_maker *maker,
		     struct wr_diag *diag)
{
	const struct tally tally = count_ends(lists, maker);
	WR_AUTO_FREE char *small_dump =
		wr_format("where the stack dump of %zu bytes does; ", maker->dump_size);

	if (maker->dump_size < LARGEST_DUMP - SAMPLE_OVERHEAD)
		wr_append(&small_dump, "record with %s%zu",
			  maker->has_packed_chains ? "--stack-size " : "--call-graph dwarf,",
			  (size_t)wr_min(maker->dump_size * 4, LARGEST_DUMP));
	else
		wr_append(&small_dump, "build with -fno-omit-frame-pointer and record with -g");
	note_cut(diag, tally.by_end[WR_CHAIN_DUMP_TOO_SMALL], tally.all, small_dump);
	note_cut(
		diag, if_common(tally.broken_frame_pointers, tally.all), tally.all,
		"in code without frame pointers; record with --call-graph dwarf, or build with -fno-omit-frame-pointer");
	note_cut(
		diag, if_common(tally.by_end[WR_CHAIN_NO_UNWIND_INFO], tally.all), tally.all,
		"in code whose unwind tables are missing; supply the binaries, or build with -fasynchronous-unwind-tables");
	note_cut(
		diag, tally.by_end[WR_CHAIN_TOO_DEEP], tally.all,
		"at a depth limit; with -g, raise the sysctl kernel.perf_event_max_stack, up to our limit of 1024");
	if (tally.skipping)
		wr_warn(diag,
			"%zu of %zu user call chain%s look%s whole, but the function that called the C library is missing, as that has no frame pointers; record with --call-graph dwarf, or without --light",
			tally.skipping, tally.all, wr_plural(tally.all),
			tally.skipping == 1 ? "s" : "");
	if (maker->has_foreign_dumps)
		wr_warn(diag,
			"some stack dumps are of an architecture that cannot be unwound, so their chains have no user frames; record with -g");
}
