/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a recording's sidecar, and making sure that it is that recording's. */
#include "sources/sidecar/sidecar.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

#define LARGEST_FILE (256 * WR_MIB)

char *wr_sidecar_path(const char *recording)
{
	size_t length = strlen(recording);

	while (length && recording[length - 1] == '/')
		length--;
	return wr_format("%.*s.waitreport", (int)length, recording);
}

static char *if_it_exists(const char *recording)
{
	char *path = wr_sidecar_path(recording);

	if (access(path, F_OK) == 0)
		return path;
	free(path);
	return NULL;
}

char *wr_sidecar_find(const char *recording)
{
	if (wr_equal(recording, "-"))
		return NULL;

	char *path = if_it_exists(recording);
	WR_AUTO_FREE char *other = path ? NULL : WR_WATCH_MEMORY(realpath(recording, NULL));

	if (!other || (path = if_it_exists(other)))
		return path;
	if (!wr_ends_with(other, ".zst") && !wr_ends_with(other, ".gz"))
		return NULL;
	*strrchr(other, '.') = '\0';
	return if_it_exists(other);
}

/** If there is an error, which is freed, warn of it and empty the sidecar. */
static bool is_usable(struct wr_snapshot *sidecar, const char *name, struct wr_error *error,
		      struct wr_diag *diag)
{
	if (!error)
		return true;
	if (error == &wr_error_no_memory)
		wr_out_of_memory();
	wr_warn(diag, "%s is ignored: %s", name, error->message);
	wr_error_free(error);
	wr_snapshot_free(sidecar);
	return false;
}

bool wr_sidecar_load(struct wr_snapshot *sidecar, const char *recording, uint64_t key,
		     struct wr_diag *diag)
{
	WR_AUTO_FREE char *path = wr_sidecar_find(recording);
	size_t size;

	if (!path)
		return false;

	WR_AUTO_FREE char *text = wr_read_file(path, LARGEST_FILE, &size);
	struct wr_error *error =
		text ? wr_sidecar_parse(sidecar, text, size)
		     : wr_error_create("%s; make it readable, or remove it",
				       errno == EINVAL ? "it is no regular file" : strerror(errno));

	if (!error && sidecar->key != key)
		error = wr_error_create("it belongs to another recording; remove it");
	return is_usable(sidecar, path, error, diag);
}

bool wr_sidecar_take(struct wr_snapshot *sidecar, const char *text, struct wr_diag *diag)
{
	WR_AUTO_FREE char *copy = wr_strdup(text);

	return is_usable(sidecar, "the recording's own snapshot",
			 wr_sidecar_parse(sidecar, copy, strlen(copy)), diag);
}
