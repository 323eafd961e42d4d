/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/store/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/name_list.h"
#include "sources/perf/header/header.h"
#include "sources/perf/header/recognize.h"
#include "sources/perf/records/reader.h"
#include "sources/sidecar/sidecar.h"

static struct wr_error *cannot_write(const char *path, int problem)
{
	return wr_error_create("cannot write %s: %s; write elsewhere with -o", path,
			       strerror(problem));
}

struct wr_error *wr_store_cannot_write(const struct wr_store *store, int problem)
{
	return cannot_write(store->path, problem);
}

static int create_private(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

/** Whether it is absent, a regular file, or the folder that `perf record --threads` makes. */
static bool may_be_recording(const char *path)
{
	WR_AUTO_FREE char *header = wr_format("%s/data", path);
	WR_AUTO_FREE char *first_part = wr_format("%s/data.0", path);
	struct stat status;

	return stat(path, &status) < 0 || S_ISREG(status.st_mode) ||
	       (exists(header) && exists(first_part));
}

struct wr_error *wr_store_open(struct wr_store *store, const char *path)
{
	WR_AUTO_FREE char *sidecar = wr_sidecar_path(path);

	// Going by way of the sidecar's name drops any slashes at the end of a folder's.
	store->path = wr_strndup(sidecar, strlen(sidecar) - strlen(strrchr(sidecar, '.')));
	store->unfinished = wr_format("%s.%d.part", store->path, (int)getpid());
	if (!*store->path || !may_be_recording(path))
		return wr_error_create("%s is a folder, a pipe or a device; give -o a file's name",
				       path);
	if (wr_is_sidecar(path))
		return wr_error_create("%s is what was left beside another recording; give -o "
				       "another name",
				       path);
	if (exists(sidecar) && !wr_is_sidecar(sidecar))
		return wr_error_create("%s is in the way, and is not one of ours; move it, or give "
				       "-o another name",
				       sidecar);

	const int fd = create_private(store->unfinished);

	if (fd < 0)
		return cannot_write(path, errno);
	close(fd);
	unlink(store->unfinished);
	return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void wr_store_discard(const struct wr_store *store)
{
	WR_AUTO_FREE char *sidecar = wr_sidecar_path(store->unfinished);

	remove_tree(store->unfinished);
	unlink(sidecar);
}

/** This is also the proof that the file can be read. Its warnings are left for the summary. */
static struct wr_error *read_key(const char *path, uint64_t *key)
{
	struct wr_diag unheard = { 0 };
	struct wr_reader *reader = NULL;
	struct wr_error *error =
		wr_reader_open(&(struct wr_location){ &path, 1 }, &unheard, &reader);

	if (!error)
		*key = wr_meta_key(wr_reader_meta(reader));
	wr_reader_close(reader);
	wr_diag_free(&unheard);
	return error;
}

/** Whether a readable file has all that its header promises. perf writes that header last. */
static bool is_whole(const char *path)
{
	WR_AUTO_FREE char *in_folder = wr_format("%s/data", path);
	struct wr_diag unheard = { 0 };
	struct wr_meta meta = { .diag = &unheard };
	struct wr_input input = { 0 };
	struct wr_header header = { 0 };
	struct wr_error *error = wr_input_open(&input, exists(in_folder) ? in_folder : path, -1);

	if (!error)
		error = wr_header_read(&input, &meta, &header);

	const bool whole = !error && !header.cut && (!header.unfinished || header.in_folder);

	wr_error_free(error);
	wr_input_close(&input);
	wr_meta_free(&meta);
	wr_diag_free(&unheard);
	return whole;
}

/** Whether it is a recording and nothing more: no link, and no folder with other files in it. */
static bool is_only_recording(const char *path)
{
	WR_AUTO_FREE char *header = wr_format("%s/data", path);
	struct stat status;

	if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return exists(path) && S_ISREG(status.st_mode) && wr_is_perf_file(path);

	DIR *folder = wr_is_perf_file(header) ? opendir(path) : NULL;
	const struct dirent *entry;

	if (!folder)
		return false;
	while ((entry = readdir(folder)) && (wr_is_folder_member_name(entry->d_name) ||
					     wr_name_in(entry->d_name, ". .. kcore_dir")))
		;
	closedir(folder);
	return !entry;
}

/**
 * The first of NAME.ENDING, NAME.ENDING.2 and so on that is free, as is the name of its sidecar.
 * If `may_replace`, one that a recording has will do too.
 */
static char *find_place(const char *path, const char *ending, bool may_replace)
{
	for (unsigned int i = 1;; i++) {
		char *place = i == 1 ? wr_format("%s.%s", path, ending)
				     : wr_format("%s.%s.%u", path, ending, i);
		WR_AUTO_FREE char *sidecar = wr_sidecar_path(place);

		if ((!exists(place) || (may_replace && is_only_recording(place))) &&
		    (!exists(sidecar) || (may_replace && wr_is_sidecar(sidecar))))
			return place;
		free(place);
	}
}

struct wr_error *wr_store_spare(const struct wr_store *store, const char *input, int fd)
{
	WR_AUTO_FREE char *old = exists(store->path) ? find_place(store->path, "old", true) : NULL;
	const char *const places[] = { store->path, old };
	struct stat own, other;

	if ((wr_equal(input, "-") ? fstat(fd, &own) : stat(input, &own)) < 0)
		return NULL;
	for (size_t i = 0; i < WR_COUNT(places); i++)
		if (places[i] && stat(places[i], &other) == 0 && own.st_dev == other.st_dev &&
		    own.st_ino == other.st_ino)
			return wr_error_create(
				"writing %s would replace the input %s; give -o another name",
				store->path, input);
	return NULL;
}

/** Rename a recording and its sidecar, over any that are there. Gives 0 or an errno. */
static int move_pair(const char *from, const char *to)
{
	WR_AUTO_FREE char *from_sidecar = wr_sidecar_path(from);
	WR_AUTO_FREE char *to_sidecar = wr_sidecar_path(to);

	// Neither a file nor a folder can be renamed over a full folder, nor a folder over a file.
	if (rename(from, to) < 0) {
		if (errno != EISDIR && errno != ENOTDIR && errno != ENOTEMPTY && errno != EEXIST)
			return errno;
		remove_tree(to);
		if (rename(from, to) < 0)
			return errno;
	}
	if (!exists(from_sidecar))
		return unlink(to_sidecar) < 0 && errno != ENOENT ? errno : 0;
	return rename(from_sidecar, to_sidecar) < 0 ? errno : 0;
}

/** Move what has the recording's name out of the way. Gives 0 or an errno. */
static int set_aside(struct wr_store *store)
{
	struct stat status;

	// An empty file, as mktemp makes one, is not worth a place.
	if (lstat(store->path, &status) < 0 || (S_ISREG(status.st_mode) && !status.st_size))
		return 0;

	const bool is_recording = is_only_recording(store->path);
	WR_AUTO_FREE char *old = find_place(store->path, "old", is_recording);
	const int problem = move_pair(store->path, old);

	if (!problem && !(is_recording && wr_ends_with(old, ".old")))
		store->displaced = wr_strdup(old);
	return problem;
}

/** Write the sidecar beside the unfinished recording. */
static struct wr_error *write_sidecar(const struct wr_store *store,
				      const struct wr_snapshot *snapshot)
{
	WR_AUTO_FREE char *path = wr_sidecar_path(store->path);
	WR_AUTO_FREE char *unfinished = wr_sidecar_path(store->unfinished);

	unlink(unfinished);

	const int fd = create_private(unfinished);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		return cannot_write(path, errno);
	wr_sidecar_write(snapshot, file);

	const bool failed = ferror(file);

	if (fclose(file) == 0 && !failed)
		return NULL;

	const int problem = errno;

	unlink(unfinished);
	return cannot_write(path, problem);
}

void wr_store_keep_early(const struct wr_store *store, struct wr_snapshot *snapshot)
{
	struct wr_error *error = read_key(store->unfinished, &snapshot->key);

	// Whatever is wrong will be said at the end.
	wr_error_dismiss(error ? error : write_sidecar(store, snapshot));
}

/** Keep what a failed run has written, and add to its error where that is. */
static struct wr_error *salvage(const struct wr_store *store, struct wr_error *failure)
{
	WR_AUTO_FREE char *place = find_place(store->path, "failed", false);

	move_pair(store->unfinished, place);

	struct wr_error *error =
		wr_error_create("%s; what was recorded is in %s%s", failure->message,
				exists(place) ? place : store->unfinished,
				exists(store->path) ? ", and the earlier file is untouched" : "");

	wr_error_free(failure);
	return error;
}

/** The first of two errors is the cause of the second, which is freed. Either may be NULL. */
static struct wr_error *first_of(struct wr_error *first, struct wr_error *second)
{
	if (!first)
		return second;
	wr_error_free(second);
	return first;
}

struct wr_error *wr_store_keep(struct wr_store *store, struct wr_snapshot *snapshot,
			       struct wr_error *failure)
{
	uint64_t key;
	struct wr_error *unreadable = read_key(store->unfinished, &key);

	if (unreadable) {
		wr_store_discard(store);
		return first_of(failure, unreadable);
	}
	if (!failure && !is_whole(store->unfinished))
		failure = wr_error_create("the recording was not finished; see whether the disk is "
					  "full");
	if (snapshot) {
		snapshot->key = key;
		failure = first_of(failure, write_sidecar(store, snapshot));
	}
	if (failure)
		return salvage(store, failure);

	int problem = set_aside(store);

	if (!problem)
		problem = move_pair(store->unfinished, store->path);
	if (!problem)
		return NULL;
	store->is_left_unfinished = true;
	return wr_error_create("cannot replace %s: %s; the recording is in %s", store->path,
			       strerror(problem),
			       exists(store->unfinished) ? store->unfinished : store->path);
}

void wr_store_explain(const struct wr_store *store, struct wr_diag *diag)
{
	if (store->displaced)
		wr_warn(diag,
			"what was in %s is now in %s, so that nothing but an older recording is replaced",
			store->path, store->displaced);
}

void wr_store_free(struct wr_store *store)
{
	free(store->path);
	free(store->unfinished);
	free(store->displaced);
}
