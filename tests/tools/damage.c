/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* However a fixture is cut or corrupted, every view exits with 0 or 1. None crashes or hangs. */
#include <glob.h>
#include <sys/stat.h>

#include "support/command.h"
#include "support/suite.h"
#include "support/views.h"

enum {
	/* The fixtures are dealt out to this many tests. */
	SHARES = 8,
};

/* Options under which a view takes another way through the recording. */
static const char *const variants[] = { "syscalls --each", "requests --slowest 3",
					"report --all --wakers --format json" };

/* Headers are at the start and tracepoint formats at the end, so hit those more often. */
static size_t pick_offset(uint64_t *seed, size_t size)
{
	switch (random_below(seed, 4)) {
	case 0:
		return random_below(seed, wr_min(size, 1500));
	case 1:
		return size - 1 - random_below(seed, wr_min(size, 12000));
	default:
		return random_below(seed, size);
	}
}

/* Returns the new size. */
static size_t damage(uint64_t *seed, uint8_t *bytes, size_t size)
{
	const uint32_t kind = random_below(seed, 4);

	if (kind == 0)
		return pick_offset(seed, size);
	for (uint32_t hits = 1U << random_below(seed, 8); hits; hits--) {
		const size_t offset = pick_offset(seed, size);

		if (kind == 1)
			bytes[offset] ^= (uint8_t)(1 << random_below(seed, 8));
		else if (kind == 2)
			bytes[offset] = (uint8_t)random_below(seed, 256);
		else
			memset(bytes + offset, random_below(seed, 2) ? 0xff : 0,
			       wr_min(8, size - offset));
	}
	return size;
}

/* The views take turns, and so do the formats of each, starting at another for each fixture. */
static const char *pick_arguments(struct views views, size_t fixture, uint64_t damage)
{
	const size_t ways = views.count + WR_COUNT(variants), way = damage % ways;

	if (way >= views.count)
		return text("%s damaged", variants[way - views.count]);

	const struct view *view = &views.data[way];

	return view_arguments(view, (fixture + damage / ways) % view->formats.count, "damaged");
}

static void damage_fixture(struct views views, const char *path, size_t fixture, uint64_t count)
{
	const char *folder = keep(strndup(path, (size_t)(wr_basename(path) - path)));
	struct stat status;
	size_t size;

	ck_assert(stat(path, &status) == 0);
	const bool is_folder = S_ISDIR(status.st_mode);
	const char *target = is_folder ? "damaged/data" : "damaged";

	ck_assert_int_eq(
		shell("rm -rf damaged; cp -R '%s' damaged; chmod -R u+w damaged", path).status, 0);
	const char *sound = read_file(target, &size);
	uint8_t *bytes = keep(wr_alloc(size, 1));

	for (uint64_t i = 0; i < count; i++) {
		uint64_t seed = size * 1000003 + i;

		memcpy(bytes, sound, size);
		random_below(&seed, 1); /* Neighbouring seeds would start alike. */
		write_file(target, bytes, damage(&seed, bytes, size));

		const char *view = pick_arguments(views, fixture, i);
		const struct run run =
			shell("timeout 30 waitreport %s --symfs '%ssymfs' --kallsyms '%skallsyms' "
			      ">/dev/null # damage %" PRIu64 " of %s",
			      view, folder, folder, i, path);
		if (run.status > 1 || (run.status == 1 && !*run.err))
			fail_at(__FILE__, __LINE__, "%s, damage %" PRIu64 " of %s: exit %d: %s",
				view, i, path, run.status, run.err);
	}
}

TEST_TIMES(damaged_fixtures, SHARES)
{
	const char *wanted = getenv("DAMAGES");
	const struct views views = list_views();
	const uint64_t count =
		wanted ? strtoull(wanted, NULL, 10) : views.count + WR_COUNT(variants);
	glob_t found;

	ck_assert(glob(fixture_path("*/*.data*"), 0, NULL, &found) == 0);
	for (size_t i = (size_t)turn; i < found.gl_pathc; i += SHARES)
		if (!wr_ends_with(found.gl_pathv[i], ".waitreport"))
			damage_fixture(views, found.gl_pathv[i], i, count);
	globfree(&found);
}
