/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "session/files.h"

enum {
	BUFFER_SIZE = 1 << 16
};

static char *volatile unfinished;

void output_abandon(void)
{
	if (unfinished)
		unlink(unfinished);
}

/** An error if writing to this existing file would destroy a recording. */
static struct wr_error *protect_recordings(const struct options *options, const char *resolved,
					   const struct stat *status)
{
	wr_vec_each(input, &options->files)
		if (wr_is_part_of_input(*input, resolved, status))
			return wr_error_create("%s is the recording itself; give -o another name",
					       options->output);
	wr_vec_each(input, &options->files)
		if (wr_is_sidecar_for(*input, options->output, status))
			return wr_error_create(
				"%s is what `waitreport record` left beside a recording; give "
				"-o another name",
				options->output);
	if (wr_belongs_to_recording(resolved))
		return wr_error_create(
			"%s is a recording, or part of one; give -o another name, or "
			"remove it first",
			options->output);
	if (status->st_size && access(resolved, R_OK) < 0 && access(resolved, W_OK) == 0)
		return wr_error_create(
			"%s cannot be read, so it may be a recording; give -o another "
			"name, or remove it first",
			options->output);
	return NULL;
}

static bool is_standard_output(const struct stat *target)
{
	struct stat status;

	return fstat(STDOUT_FILENO, &status) == 0 && wr_same_file(&status, target);
}

static struct wr_error *cannot_write(const struct output *output, int problem)
{
	if (problem == ENOMEM)
		return (struct wr_error *)&wr_error_no_memory;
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

	char *resolved = WR_WATCH_MEMORY(realpath(path, NULL)); // A link stays a link.

	output->destination = resolved ? resolved : wr_strdup(path);

	struct wr_error *error =
		exists ? protect_recordings(options, output->destination, &old) : NULL;

	if (error)
		return error;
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
