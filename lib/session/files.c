/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session/files.h"

#include <unistd.h>

#include "sources/perf/header/recognize.h"
#include "sources/sidecar/sidecar.h"

static bool names_file(const char *path, const struct stat *target)
{
	struct stat status;

	return (wr_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
	       wr_same_file(&status, target);
}

bool wr_is_part_of_input(const char *input, const char *path, const struct stat *status)
{
	const char *name = wr_basename(path);
	WR_AUTO_FREE char *folder = wr_format("%.*s.", (int)(name - path), path);
	WR_AUTO_FREE char *header = wr_format("%s/data", folder);
	struct stat parent, sibling;
	// The files of a `perf record --threads` folder are read if it, or its header, is named.
	const bool in_folder = wr_is_folder_member_name(name) && stat(folder, &parent) == 0 &&
			       stat(header, &sibling) == 0;

	return names_file(input, status) ||
	       (in_folder && (names_file(input, &parent) || names_file(input, &sibling)));
}

bool wr_belongs_to_recording(const char *path)
{
	const char *name = wr_basename(path);
	WR_AUTO_FREE char *header = wr_format("%.*sdata", (int)(name - path), path);

	// A folder's numbered files hold bare records, and may be empty.
	return wr_is_perf_file(path) || (wr_is_folder_member_name(name) && wr_is_perf_file(header));
}

bool wr_is_sidecar_for(const char *input, const char *path, const struct stat *status)
{
	WR_AUTO_FREE char *sidecar = wr_sidecar_find(input);

	return wr_is_sidecar(path) || (sidecar && names_file(sidecar, status));
}
