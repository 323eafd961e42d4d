/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/binaries/finder.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/utsname.h>

#include "stacks/binaries/dates.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define DELETED " (deleted)"
#define LARGEST_PAGE UINT64_C(65536)

static void add_cache(struct wr_folders *folders, const char *folder, const char *suffix)
{
	char **cache = wr_vec_add(&folders->caches);

	*cache = wr_format("%s%s", folder, suffix);
}

void wr_finder_init(struct wr_finder *finder, const struct wr_machine *machine,
		    const struct wr_stacks_options *options)
{
	const char *cache =
		options->buildid_dir ? options->buildid_dir : getenv("PERF_BUILDID_DIR");
	const char *home = getenv("HOME");

	wr_images_init();
	finder->machine = machine;
	finder->folders.symfs = options->symfs;
	if (cache || home)
		add_cache(&finder->folders, cache ? cache : home, cache ? "" : "/.debug");
	if (options->symfs)
		add_cache(&finder->folders, options->symfs, "/.debug");
}

void wr_finder_deinit(struct wr_finder *finder)
{
	wr_vec_each(cache, &finder->folders.caches)
		free(*cache);
	wr_vec_free(&finder->folders.caches);
	wr_pool_free(&finder->paths);
	wr_vec_free(&finder->index_of_path);
}

bool wr_recorded_here(const struct wr_finder *finder)
{
	const struct wr_machine *machine = finder->machine;
	struct utsname here;

	return machine->hostname && machine->release && uname(&here) == 0 &&
	       wr_equal(machine->hostname, here.nodename) &&
	       wr_equal(machine->release, here.release);
}

struct wr_build_id wr_running_kernel_id(void)
{
	return wr_build_id_of_notes("/sys/kernel/notes");
}

bool wr_kernel_runs_here(const struct wr_finder *finder, const struct wr_build_id *id)
{
	const struct wr_build_id running = wr_running_kernel_id();

	return id->size && running.size ? wr_build_ids_match(id, &running)
					: wr_recorded_here(finder);
}

struct wr_build_id wr_recorded_build_id(struct wr_finder *finder, const char *path)
{
	const struct wr_file_build_id *ids = finder->machine->build_ids.data;

	for (; finder->indexed < finder->machine->build_ids.count; finder->indexed++) {
		const uint32_t added = wr_intern_text(&finder->paths, ids[finder->indexed].path);

		*wr_vec_at(&finder->index_of_path, added) = finder->indexed;
	}

	const uint32_t number = wr_pool_find(&finder->paths, path, strlen(path));

	return number ? ids[finder->index_of_path.data[number]].id : (struct wr_build_id){ 0 };
}

/* A look through several places, which ends at the first file that passes the tests. */
struct search {
	/** The file must have this id, unless it is empty. */
	struct wr_build_id id;
	/** It must have symbols or DWARF. */
	bool for_debugging;
	/** If not 0, it must have this checksum. */
	uint32_t checksum;
	struct wr_found_file found;
};

/* Why an image is not the one that is searched for, or WR_PROBLEM_NONE. */
static enum wr_problem judge(const struct search *search, const struct wr_image *image)
{
	if (search->id.size && !wr_build_ids_match(&search->id, &image->build_id))
		return WR_PROBLEM_WRONG_BUILD_ID;
	if (search->for_debugging && !wr_image_has_symtab(image) &&
	    !wr_image_has_debug_section(image, "info") && !wr_image_has_debug_section(image, "str"))
		return WR_PROBLEM_NO_SYMBOLS;
	if (search->checksum && search->checksum != wr_image_checksum(image))
		return WR_PROBLEM_WRONG_BUILD_ID;
	return WR_PROBLEM_NONE;
}

/* Turn a candidate down. Of several candidates' problems, the one that tells the most is kept. */
static void refuse(struct search *search, struct wr_image *image, enum wr_problem problem)
{
	wr_image_close(image);
	search->found.image = NULL;
	search->found.met_mismatch |= problem == WR_PROBLEM_WRONG_BUILD_ID;
	if (problem > search->found.problem)
		search->found.problem = problem;
}

WR_PRINTF(2, 3) static void try_path(struct search *search, const char *format, ...)
{
	va_list args;

	if (search->found.image)
		return;
	va_start(args, format);
	WR_AUTO_FREE char *path = wr_vformat(format, args);
	va_end(args);

	struct wr_image *image = wr_image_open(path);
	const enum wr_problem problem = image ? judge(search, image) : wr_problem_of_errno(errno);

	if (problem)
		refuse(search, image, problem);
	else
		search->found.image = image;
}

/* Try FOLDER/.build-id/12/3456...SUFFIX. */
static void try_by_id(struct search *search, const char *root, const char *folder,
		      const char *suffix)
{
	const struct wr_build_id_text id = wr_build_id_text(&search->id);

	if (root && search->id.size)
		try_path(search, "%s%s/.build-id/%.2s/%s%s", root, folder, id.hex, id.hex + 2,
			 suffix);
}

static void try_caches(struct search *search, const struct wr_folders *folders, const char *name)
{
	wr_vec_each(cache, &folders->caches) {
		try_by_id(search, *cache, "", name);
		// Before Linux 4.8, an entry was the file itself and not a folder.
		if (!search->found.image) {
			const enum wr_problem problem = search->found.problem;

			try_by_id(search, *cache, "", "");
			search->found.problem = problem;
		}
	}
}

static void try_debug_folders(struct search *search, const struct wr_folders *folders)
{
	try_by_id(search, folders->symfs, DEBUG_ROOT, ".debug");
	try_by_id(search, "", DEBUG_ROOT, ".debug");
	try_caches(search, folders, "/debug");
}

static struct wr_found_file conclude(struct search *search)
{
	if (search->found.image)
		search->found.problem = WR_PROBLEM_NONE;
	else if (!search->found.problem)
		search->found.problem = WR_PROBLEM_NOT_FOUND;
	return search->found;
}

/* overlayfs may put a number of its own into an inode's upper bits. */
static bool has_recorded_inode(const struct wr_wanted_file *wanted, const struct wr_image *image)
{
	return wanted->inode && (uint32_t)wanted->inode == (uint32_t)image->inode;
}

static bool has_other_generation(const struct wr_wanted_file *wanted, const struct wr_image *image)
{
	return wanted->generation && image->generation && wanted->generation != image->generation;
}

static bool is_too_short(const struct wr_wanted_file *wanted, const struct wr_image *image)
{
	return wanted->code_end >= image->size + LARGEST_PAGE;
}

static bool is_after_mapping(const struct wr_finder *finder, const struct wr_wanted_file *wanted,
			     uint64_t date)
{
	return date > wr_latest_date(&finder->machine->calendar, wr_recorded_here(finder),
				     wanted->first_mapped);
}

/*
 * `cp -p` overwrites a file and leaves an old date on it, which only the inode's own date shows.
 * But that also moves with each hard link or label. The system's files get those often, and a
 * package manager replaces them and never overwrites them.
 */
static uint64_t last_change(const struct wr_image *image)
{
	return wr_is_packaged(image->path) ? wr_max(image->modified, image->born) : image->changed;
}

/* Why this machine's file cannot stand for a binary whose build id was not recorded. */
static enum wr_problem judge_local(const struct wr_finder *finder,
				   const struct wr_wanted_file *wanted,
				   const struct wr_image *image)
{
	if (!has_recorded_inode(wanted, image)) {
		if (!wr_recorded_here(finder) || wr_ends_with(wanted->path, DELETED))
			return WR_PROBLEM_UNPROVEN;
		if (wanted->inode)
			return WR_PROBLEM_CHANGED;
	}
	return has_other_generation(wanted, image) || is_too_short(wanted, image) ||
			       is_after_mapping(finder, wanted, last_change(image))
		       ? WR_PROBLEM_CHANGED
		       : WR_PROBLEM_NONE;
}

/* The same for a file under --symfs. That may be the original, or a link to it, and no copy. */
static enum wr_problem judge_copy(const struct wr_finder *finder,
				  const struct wr_wanted_file *wanted, const struct wr_image *image)
{
	const bool is_original =
		has_recorded_inode(wanted, image) && !has_other_generation(wanted, image);

	return is_too_short(wanted, image) ||
			       (is_original && is_after_mapping(finder, wanted, image->modified))
		       ? WR_PROBLEM_CHANGED
		       : WR_PROBLEM_NONE;
}

/*
 * Whether perf read another file than the one that was mapped. That shows if the file that it read
 * is still there, as it was before the recording, and has another inode.
 */
static bool id_is_of_another(const struct wr_finder *finder, const struct wr_wanted_file *wanted,
			     const char *path)
{
	if (!wanted->has_id_by_path || !wanted->inode || !wr_recorded_here(finder))
		return false;

	struct wr_image *image = wr_image_open(path);
	const bool is_other =
		image && wr_build_ids_match(&wanted->build_id, &image->build_id) &&
		!has_recorded_inode(wanted, image) &&
		!is_after_mapping(finder, wanted, wr_max(image->born, last_change(image)));

	wr_image_close(image);
	return is_other;
}

struct wr_image *wr_find_in_process(const struct wr_finder *finder,
				    const struct wr_wanted_file *wanted, int32_t tid,
				    const struct wr_mapping *mapping)
{
	// The last two also lead to a file that has been deleted, or that never had a name.
	WR_AUTO_FREE char *under_root = wr_format("/proc/%" PRId32 "/root%s", tid, wanted->path);
	WR_AUTO_FREE char *mapped = wr_format("/proc/%" PRId32 "/map_files/%" PRIx64 "-%" PRIx64,
					      tid, mapping->start, mapping->start + mapping->size);
	WR_AUTO_FREE char *program = wr_format("/proc/%" PRId32 "/exe", tid);
	const char *const paths[] = { under_root, mapped, program };

	for (size_t i = 0; i < WR_COUNT(paths); i++) {
		struct wr_image *image = wr_image_open_as(paths[i], wanted->path);

		if (image && (wanted->build_id.size
				      ? wr_build_ids_match(&wanted->build_id, &image->build_id)
				      : has_recorded_inode(wanted, image) &&
						!has_other_generation(wanted, image) &&
						!is_after_mapping(finder, wanted, image->modified)))
			return image;
		wr_image_close(image);
	}
	return NULL;
}

struct wr_found_file wr_find_binary(const struct wr_finder *finder,
				    const struct wr_wanted_file *wanted)
{
	const char *symfs = finder->folders.symfs;
	const size_t cut = wr_ends_with(wanted->path, DELETED) ? strlen(DELETED) : 0;
	WR_AUTO_FREE char *path = wr_strndup(wanted->path, strlen(wanted->path) - cut);
	const bool has_false_id = id_is_of_another(finder, wanted, path);
	struct search search = { .id = has_false_id ? (struct wr_build_id){ 0 }
						    : wanted->build_id };

	if (has_false_id && !symfs)
		return (struct wr_found_file){ .problem = WR_PROBLEM_UNPROVEN };
	if (symfs) {
		try_path(&search, "%s/%s", symfs, path + (path[0] == '/'));
		search.found.under_symfs = search.found.image;
	}
	if (search.id.size) {
		const enum wr_problem under_symfs = search.found.problem;

		try_path(&search, "%s", path);
		try_caches(&search, &finder->folders, "/elf");
		// With a --symfs, nobody expects this machine's file to be the right one.
		if (symfs)
			search.found.problem = under_symfs;
	} else if (!symfs) {
		try_path(&search, "%s", path);
	}
	if (!search.id.size && search.found.image) {
		const enum wr_problem problem =
			(symfs ? judge_copy : judge_local)(finder, wanted, search.found.image);

		if (problem)
			refuse(&search, search.found.image, problem);
	}
	// Without an id, this machine's file may stand in only if it is the very one that was
	// mapped.
	if (symfs && !search.id.size && !search.found.image &&
	    search.found.problem <= WR_PROBLEM_NOT_FOUND && wr_recorded_here(finder)) {
		try_path(&search, "%s", path);
		if (search.found.image && (!has_recorded_inode(wanted, search.found.image) ||
					   judge_local(finder, wanted, search.found.image)))
			refuse(&search, search.found.image, WR_PROBLEM_NOT_FOUND);
	}
	return conclude(&search);
}

struct wr_found_file wr_find_vdso(struct wr_finder *finder, const struct wr_wanted_file *wanted)
{
	const struct wr_build_id kernel = wr_recorded_build_id(finder, WR_KERNEL_PATH);
	struct search search = { .id = wanted->build_id };

	try_caches(&search, &finder->folders, "/vdso");
	if (!search.found.image && wr_equal(wanted->path, "[vdso]") &&
	    (search.id.size || wr_kernel_runs_here(finder, &kernel))) {
		search.found.image = wr_image_open_vdso();
		if (search.found.image && judge(&search, search.found.image))
			refuse(&search, search.found.image, WR_PROBLEM_NOT_FOUND);
	}
	return conclude(&search);
}

static int folder_length(const char *path)
{
	return (int)(wr_basename(path) - path);
}

/* A stripped binary may name its debug file, with a checksum, in .gnu_debuglink. */
static void try_debug_link(struct search *search, const struct wr_folders *folders,
			   const char *recorded_path, const struct wr_image *image)
{
	GElf_Word checksum;
	const char *name = WR_WATCH_MEMORY(dwelf_elf_gnu_debuglink(image->elf, &checksum));
	const char *const roots[] = { folders->symfs, "" };
	const int recorded = folder_length(recorded_path), found = folder_length(image->path);

	if (!name)
		return;
	search->checksum = search->id.size ? 0 : checksum;
	try_path(search, "%.*s%s", found, image->path, name);
	try_path(search, "%.*s.debug/%s", found, image->path, name);
	for (size_t i = 0; i < WR_COUNT(roots); i++)
		if (roots[i])
			try_path(search, "%s" DEBUG_ROOT "%.*s%s", roots[i], recorded,
				 recorded_path, name);
}

struct wr_found_file wr_find_debug_file(const struct wr_folders *folders,
					const struct wr_wanted_file *wanted,
					const struct wr_image *image)
{
	struct search search = { image ? image->build_id : wanted->build_id, true };

	try_debug_folders(&search, folders);
	if (image) {
		try_debug_link(&search, folders, wanted->path, image);
		// The binary may have been stripped since perf copied it.
		try_caches(&search, folders, "/elf");
	}
	return conclude(&search);
}

struct wr_image *wr_find_shared_debug_file(const struct wr_folders *folders, struct wr_image *debug)
{
	const char *name;
	const void *id;
	const ssize_t size = dwelf_dwarf_gnu_debugaltlink(wr_image_dwarf(debug), &name, &id);

	if (size <= 0)
		return NULL;

	struct search search = { wr_build_id_of(id, (size_t)size), true };

	try_debug_folders(&search, folders);
	if (name[0] == '/' && folders->symfs)
		try_path(&search, "%s%s", folders->symfs, name);
	try_path(&search, "%.*s%s", name[0] == '/' ? 0 : folder_length(debug->path), debug->path,
		 name);
	return search.found.image;
}

struct wr_image *wr_find_vmlinux(const struct wr_folders *folders, const struct wr_build_id *id,
				 const char *release)
{
	// Without an id, only what lies under --symfs is believed.
	const char *const roots[] = { folders->symfs, id->size ? "" : NULL };
	struct search search = { *id, true };

	try_debug_folders(&search, folders);
	try_caches(&search, folders, "/elf");
	for (size_t i = 0; i < WR_COUNT(roots) && release; i++) {
		if (!roots[i])
			continue;
		try_path(&search, "%s" DEBUG_ROOT "/boot/vmlinux-%s", roots[i], release);
		try_path(&search, "%s" DEBUG_ROOT "/lib/modules/%s/vmlinux", roots[i], release);
		try_path(&search, "%s/boot/vmlinux-%s", roots[i], release);
		try_path(&search, "%s/lib/modules/%s/build/vmlinux", roots[i], release);
	}
	return search.found.image;
}
