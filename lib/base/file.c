/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/vec.h"

int wr_open_regular(const char *path)
{
	struct stat status;

	// Merely opening some devices has effects, so look first. The path may change in between.
	if (stat(path, &status) < 0)
		return -1;
	if (S_ISREG(status.st_mode)) {
		const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

		if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
			return fd;
		close(fd);
	}
	errno = EINVAL;
	return -1;
}

/* wr_read_file() for a descriptor, which is closed. It may be the -1 of a failed open(). */
static char *read_all(int fd, size_t most, size_t *size)
{
	WR_VEC(char) text = { 0 };
	ssize_t got;

	if (fd < 0) {
		wr_check_memory(errno);
		return NULL;
	}
	do {
		wr_vec_reserve(&text, text.count + 65536);
		got = read(fd, text.data + text.count, text.capacity - text.count - 1);
		text.count += got > 0 ? (size_t)got : 0;
	} while ((got > 0 || (got < 0 && errno == EINTR)) && text.count <= most);

	const int problem = text.count > most ? EFBIG : got < 0 ? errno : 0;

	close(fd);
	if (problem) {
		free(text.data);
		wr_check_memory(problem);
		errno = problem;
		return NULL;
	}
	text.data[text.count] = '\0';
	if (size)
		*size = text.count;
	return text.data;
}

char *wr_read_file(const char *path, size_t most, size_t *size)
{
	return read_all(wr_open_regular(path), most, size);
}

bool wr_copy_pipe(const char *path, size_t most, struct wr_pipe_copy *copy)
{
	enum {
		PATIENCE_MS = 2000
	};
	struct stat status;

	if (copy->tried)
		return true;
	if (stat(path, &status) < 0 || !S_ISFIFO(status.st_mode))
		return false;
	*copy = (struct wr_pipe_copy){ .tried = true, .problem = ENOMEM };

	struct pollfd end = { open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), POLLIN };

	// After that wait, reads block for as long as there is a writer.
	if (end.fd >= 0) {
		poll(&end, 1, PATIENCE_MS);
		fcntl(end.fd, F_SETFL, 0);
	}
	copy->text = read_all(end.fd, most, &copy->size);
	copy->problem = errno;
	return true;
}
