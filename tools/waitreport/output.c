/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output.h"
#include "sources/sidecar/sidecar.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	BUFFER_SIZE = 1 << 16
};

static char *volatile unfinished;

void output_abandon(void)
{
	if (unfinished)
		unlink(unfinished);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool names_file(const char *path, const struct stat *target)
{
	struct stat status;

	return (wr_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
	       same_file(&status, target);
}

/** The files of a `perf record --threads` folder are inputs too, if it or its header is named. */
static bool is_input(const struct options *options, const char *path, const struct stat *target)
{
	const char *name = wr_basename(path);
	WR_AUTO_FREE char *folder = wr_format("%.*s.", (int)(name - path), path);
	WR_AUTO_FREE char *header = wr_format("%s/data", folder);
	const bool numbered = wr_starts_with(name, "data.") && name[5] &&
			      !name[5 + strspn(name + 5, "0123456789")];
	struct stat parent, sibling;
	const bool is_part = (numbered || wr_equal(name, "data")) && stat(folder, &parent) == 0 &&
			     stat(header, &sibling) == 0;

	wr_vec_each(file, &options->files)
		if (names_file(*file, target) ||
		    (is_part && (names_file(*file, &parent) || names_file(*file, &sibling))))
			return true;
	return false;
}

static bool is_sidecar_of_input(const struct options *options, const struct stat *target)
{
	wr_vec_each(file, &options->files) {
		WR_AUTO_FREE char *path = wr_sidecar_find(*file);

		if (path && names_file(path, target))
			return true;
	}
	return false;
}

static bool is_standard_output(const struct stat *target)
{
	struct stat status;

	return fstat(STDOUT_FILENO, &status) == 0 && same_file(&status, target);
}

static struct wr_error *cannot_write(const struct output *output, int problem)
{
	return wr_error_create("cannot write %s: %s; %s", output->name, strerror(problem),
			       problem == ENOSPC || problem == EDQUOT || problem == EFBIG
				       ? "make room, or write elsewhere with -o"
				       : "write elsewhere with -o");
}

static mode_t default_mode(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static struct wr_error *open_file(struct output *output, const struct options *options)
{
	const char *path = options->output;
	struct stat old;
	const bool exists = stat(path, &old) == 0;

	output->name = path;
	// A pipe or a device cannot be replaced, only written to.
	if (exists && !S_ISREG(old.st_mode)) {
		output->file = fopen(path, "we");
		return output->file ? NULL : cannot_write(output, errno);
	}

	char *resolved = realpath(path, NULL); // A link stays a link.

	output->destination = resolved ? resolved : wr_strdup(path);
	if (exists && is_input(options, output->destination, &old))
		return wr_error_create("%s is the recording itself; give -o another name", path);
	if (exists && (wr_is_sidecar(path) || is_sidecar_of_input(options, &old)))
		return wr_error_create(
			"%s is what `waitreport record` left beside a recording; give "
			"-o another name",
			path);
	// To replace what /dev/stdout leads to would lose all else that is written there.
	if (exists && is_standard_output(&old)) {
		output->file = stdout;
		return NULL;
	}
	if (exists && access(path, W_OK) < 0)
		return cannot_write(output, errno);

	const char *name = wr_basename(output->destination);
	char *temporary = wr_format("%.*s.waitreport-XXXXXX", (int)(name - output->destination),
				    output->destination);
	const int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0) {
		const int problem = errno;

		free(temporary);
		return cannot_write(output, problem);
	}
	unfinished = output->temporary = temporary;
	fchmod(fd, exists ? old.st_mode & 0777 : default_mode());
	output->file = fdopen(fd, "w");
	if (!output->file)
		wr_out_of_memory();
	return NULL;
}

struct wr_error *output_open(struct output *output, const struct options *options)
{
	static char buffer[BUFFER_SIZE];

	*output = (struct output){ .name = "standard output" };
	if (options->output) {
		struct wr_error *error = open_file(output, options);

		if (error)
			return error;
	} else {
		output->file = stdout;
	}
	output->is_terminal = isatty(fileno(output->file));
	setvbuf(output->file, buffer, _IOFBF, sizeof(buffer));
	if (output->is_terminal && options->format == FORMAT_PPROF && !options->help &&
	    !options->version)
		return wr_error_create(
			"pprof is binary, and %s is a terminal; give -o FILE.pb.gz, or use a pipe",
			output->name);
	return NULL;
}

static int finish_file(FILE *file)
{
	// The reason for an earlier failure is gone, but it comes again with the buffer's rest.
	int problem = fflush(file) == 0 ? 0 : errno;

	if (!problem && ferror(file))
		problem = write(fileno(file), "\n", 1) < 0 ? errno : EIO;
	return fclose(file) == 0 || problem ? problem : errno;
}

struct wr_error *output_close(struct output *output, bool keep)
{
	int problem = output->file ? finish_file(output->file) : 0;

	if (keep && !problem && output->temporary &&
	    rename(output->temporary, output->destination) < 0)
		problem = errno;
	if (!keep || problem)
		output_abandon();
	unfinished = NULL;
	free(output->temporary);
	free(output->destination);
	*output = (struct output){ .name = output->name, .reader_left = problem == EPIPE };
	return keep && problem && problem != EPIPE ? cannot_write(output, problem) : NULL;
}
