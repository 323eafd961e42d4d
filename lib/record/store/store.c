/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sources/perf/records/reader.h"
#include "sources/sidecar/sidecar.h"

static struct wr_error *cannot_write(const char *path, int problem)
{
	return wr_error_create("cannot write %s: %s; write elsewhere with -o", path,
			       strerror(problem));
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
	remove_tree(store->unfinished);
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

/** The recording that is there now becomes NAME.old, with its sidecar. Gives 0 or an errno. */
static int set_aside(const char *path)
{
	WR_AUTO_FREE char *old = wr_format("%s.old", path);
	WR_AUTO_FREE char *sidecar = wr_sidecar_path(path);
	WR_AUTO_FREE char *old_sidecar = wr_sidecar_path(old);

	if (!exists(path))
		return 0;
	// Neither a file nor a folder can be renamed over a full folder, nor a folder over a file.
	if (rename(path, old) < 0) {
		if (!may_be_recording(old) ||
		    (errno != EISDIR && errno != ENOTDIR && errno != ENOTEMPTY && errno != EEXIST))
			return errno;
		remove_tree(old);
		if (rename(path, old) < 0)
			return errno;
	}
	if (wr_is_sidecar(old_sidecar))
		unlink(old_sidecar);
	if (!exists(old_sidecar))
		rename(sidecar, old_sidecar);
	return 0;
}

static struct wr_error *write_sidecar(const struct wr_store *store,
				      const struct wr_snapshot *snapshot)
{
	WR_AUTO_FREE char *path = wr_sidecar_path(store->path);
	WR_AUTO_FREE char *unfinished = wr_sidecar_path(store->unfinished);
	const int fd = create_private(unfinished);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		return cannot_write(path, errno);
	wr_sidecar_write(snapshot, file);

	const bool failed = ferror(file);

	if (fclose(file) == 0 && !failed && rename(unfinished, path) == 0)
		return NULL;

	const int problem = errno;

	unlink(unfinished);
	return cannot_write(path, problem);
}

struct wr_error *wr_store_keep(const struct wr_store *store, struct wr_snapshot *snapshot)
{
	struct wr_error *error = read_key(store->unfinished, &snapshot->key);

	if (error) {
		wr_store_discard(store);
		return error;
	}

	int problem = set_aside(store->path);

	if (!problem && rename(store->unfinished, store->path) < 0)
		problem = errno;
	if (problem)
		return wr_error_create("cannot replace %s: %s; the recording is in %s", store->path,
				       strerror(problem), store->unfinished);
	return write_sidecar(store, snapshot);
}

void wr_store_free(struct wr_store *store)
{
	free(store->path);
	free(store->unfinished);
}
