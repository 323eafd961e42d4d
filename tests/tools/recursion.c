/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Deep recursion in the call graph. */
#include "support/command.h"
#include "support/scenario.h"

/** A chain with `depth` frames of recursion, each named by a letter of `cycle` in turn. */
static const char *chain_of(const char *cycle, size_t depth)
{
	WR_AUTO_FREE char *chain = wr_strdup("outer");

	for (size_t i = 0; i < depth; i++)
		wr_append(&chain, ";walk_%c", cycle[i % strlen(cycle)]);
	return text("%s;nap;schedule", chain);
}

/** APP sleeps for 0.1 ms at each depth from `first` to `last`. */
static void save_depths(const char *cycle, size_t first, size_t last)
{
	struct builder *b = per_task();

	for (size_t depth = first; depth <= last; depth++) {
		const double ms = 1 + (double)(depth - first) / 8;

		sched_switch(b, AT(ms, 0, APP), 'S', IDLE, chain_of(cycle, depth));
		switch_in(b, AT(ms + 0.1, 0, APP), 0);
	}
	finish_and_save(b);
}

TEST(one_deep_chain_is_folded_in_text_and_whole_in_csv)
{
	save_depths("a", 1000, 1000);
	assert_contains(waitreport(BUILT).out, "           nap\n"
					       "           walk_a\n"
					       "           [recursion: 998 more frames]\n"
					       "           walk_a\n"
					       "           outer\n");
	ck_assert_str_eq(cell(csv(BUILT), 0, "callchain"), chain_of("a", 1000));
}

static const char *const cycles[] = { "a", "ab", "abcde", "abacabbcaacbbbcab" };

TEST_EACH(a_chain_for_each_depth_makes_little_text, cycles)
{
	save_depths(*row, 1, 500);
	for (int callers = 0; callers < 2; callers++) {
		const char *out =
			waitreport("--percent-limit 0 %s " BUILT, callers ? "--callers" : "").out;

		ck_assert_uint_lt(strlen(out), 8000);
		assert_contains(out, "100.00%    50.0 ms    500 waits");
		assert_contains(out, " more frames]\n");
	}
}

TEST(the_folded_depths_are_given_as_a_range)
{
	save_depths("a", 1, 500);
	assert_contains(waitreport(BUILT).out,
			"99.60% (49.8 ms)-- [recursion: 1 to 498 more frames]\n");
}

TEST(shallow_recursion_is_shown_whole)
{
	save_depths("ab", 40, 48);
	assert_lacks(waitreport(BUILT).out, "[recursion");
}
