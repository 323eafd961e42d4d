/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/header/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "sources/perf/header/header.h"
#include "sources/perf/header/limits.h"

enum packing {
	PLAIN,
	GZIP,
	ZSTD,
};

enum {
	BUFFER_SIZE = 256 * 1024
};

struct spool {
	struct wr_input *input;
	struct wr_diag *diag;
	enum packing packing;
	/** zstd refused to take as much memory as the packer asks for. */
	bool window_too_large;
	z_stream gzip;
	ZSTD_DStream *zstd;
	uint8_t *buffer;
	const char *folder;
	int fd;
	uint64_t written;
};

/** Move bytes from the input's window to the buffer. False where the packing is broken. */
static bool unpack_some(struct spool *spool, size_t *made)
{
	struct wr_window *window = &spool->input->window;
	ZSTD_inBuffer in = { window->at, wr_min(window->left, WR_MIB), 0 };
	ZSTD_outBuffer out = { spool->buffer, BUFFER_SIZE, 0 };
	bool sound = true;

	if (spool->packing == ZSTD) {
		const size_t result = ZSTD_decompressStream(spool->zstd, &out, &in);

		if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
			wr_out_of_memory();
		sound = !ZSTD_isError(result);
		spool->window_too_large =
			ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge;
	} else if (spool->packing == GZIP) {
		z_stream *gzip = &spool->gzip;

		gzip->next_in = in.src;
		gzip->avail_in = (uInt)in.size;
		gzip->next_out = out.dst;
		gzip->avail_out = (uInt)out.size;

		const int result = inflate(gzip, Z_NO_FLUSH);

		if (result == Z_MEM_ERROR)
			wr_out_of_memory();
		in.pos = in.size - gzip->avail_in;
		out.pos = out.size - gzip->avail_out;
		sound = result == Z_STREAM_END ? inflateReset(gzip) == Z_OK
					       : result == Z_OK || result == Z_BUF_ERROR;
	} else {
		in.pos = out.pos = wr_min(in.size, out.size);
		memcpy(out.dst, in.src, in.pos);
	}
	wr_window_skip(window, in.pos);
	*made = out.pos;
	return sound;
}

static struct wr_error *no_room(const struct spool *spool)
{
	wr_check_memory(errno);
	return wr_error_create("cannot make a temporary copy in %s: %s; set TMPDIR to a folder "
			       "with room, or unpack the recording to a file",
			       spool->folder, strerror(errno));
}

static struct wr_error *write_buffer(struct spool *spool, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t put = write(spool->fd, spool->buffer + done, size - done);

		if (put < 0 && errno != EINTR)
			return no_room(spool);
		done += put > 0 ? (size_t)put : 0;
	}
	spool->written += size;
	return NULL;
}

/** A checksum fails only at the end, so what came out before may be wrong anywhere. */
static struct wr_error *tell_of_damage(const struct spool *spool)
{
	if (spool->window_too_large)
		return wr_error_create("it was packed with a window above the limit of 128 MiB; "
				       "unpack it with `zstd -d --long=31`");
	if (spool->written < 8)
		return wr_error_create("its compression is damaged; copy the file again");
	wr_warn(spool->diag,
		"the compression of %s is damaged, so its records may be wrong or missing; copy "
		"the file again",
		spool->input->path);
	return NULL;
}

static struct wr_error *fill(void *arg)
{
	struct spool *spool = arg;
	WR_AUTO_FREE char *path = wr_format("%s/waitreport-XXXXXX", spool->folder);
	struct wr_error *error = NULL;

	spool->buffer = wr_alloc(BUFFER_SIZE, 1);
	if ((spool->packing == ZSTD && !(spool->zstd = ZSTD_createDStream())) ||
	    (spool->packing == GZIP && inflateInit2(&spool->gzip, 16 + MAX_WBITS) != Z_OK))
		wr_out_of_memory();
	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		return no_room(spool);
	unlink(path);

	size_t made = 0;
	bool sound = true;

	// A decoder that filled the buffer may hold more, although the input has ended.
	while (!error && sound && (wr_input_need(spool->input, 1) || made == BUFFER_SIZE)) {
		sound = unpack_some(spool, &made);
		if (!spool->written && made >= 8 && !wr_is_perf_magic(spool->buffer))
			return write_buffer(spool, made); // The header's reader says what is wrong.
		error = write_buffer(spool, made);
		if (!error && spool->written > 64 * WR_MIB &&
		    spool->written / WR_MOST_EXPANSION > wr_input_offset(spool->input))
			error = wr_error_create("it unpacks to more than the limit of %d times its "
						"size; if it is sound, unpack it yourself",
						WR_MOST_EXPANSION);
	}
	return error || sound ? error : tell_of_damage(spool);
}

static struct wr_error *replace(struct wr_input *input, struct wr_diag *diag, enum packing packing)
{
	const char *folder = getenv("TMPDIR");
	struct spool spool = { input, diag, packing, .folder = folder && *folder ? folder : "/tmp",
			       .fd = -1 };
	struct wr_error *error = wr_guard(fill, &spool);

	inflateEnd(&spool.gzip);
	ZSTD_freeDStream(spool.zstd);
	free(spool.buffer);
	if (!error)
		wr_input_replace(input, spool.fd, spool.written);
	else if (spool.fd >= 0)
		close(spool.fd);
	return error;
}

struct wr_error *wr_spool_unpack(struct wr_input *input, struct wr_diag *diag)
{
	if (!wr_input_need(input, 4))
		return NULL;

	const uint8_t *magic = input->window.at;
	const bool skippable_frame =
		magic[0] >> 4 == 5 && memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0;

	if (memcmp(magic, "\x1f\x8b", 2) == 0)
		return replace(input, diag, GZIP);
	if (memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0 || skippable_frame)
		return replace(input, diag, ZSTD);
	return NULL;
}

struct wr_error *wr_spool_copy(struct wr_input *input)
{
	return replace(input, NULL, PLAIN);
}
