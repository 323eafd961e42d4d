/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/header/recognize.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "sources/perf/header/header.h"
#include "sources/perf/header/spool.h"

enum {
	MAGIC_SIZE = 8,
	CHUNK_SIZE = 64 * 1024,
};

bool wr_is_folder_member_name(const char *name)
{
	return wr_equal(name, "data") || (wr_starts_with(name, "data.") && name[5] &&
					  !name[5 + strspn(name + 5, "0123456789")]);
}

/** zlib reads a file that is not packed as it is. */
static bool read_gzip_start(const char *path, uint8_t start[MAGIC_SIZE])
{
	gzFile file = gzopen(path, "rbe");
	const bool was_read = file && gzread(file, start, MAGIC_SIZE) == MAGIC_SIZE;

	gzclose(file);
	return was_read;
}

static bool read_zstd_start(int fd, uint8_t start[MAGIC_SIZE])
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	uint8_t bytes[4096];
	ZSTD_outBuffer out = { start, MAGIC_SIZE, 0 };
	size_t result = 0;

	if (!stream)
		wr_out_of_memory();
	// A recording that was packed with too large a window for us to read is still a recording.
	ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax,
			       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
	for (ssize_t size; !ZSTD_isError(result) && out.pos < out.size &&
			   (size = read(fd, bytes, sizeof(bytes))) > 0;) {
		ZSTD_inBuffer in = { bytes, (size_t)size, 0 };

		while (!ZSTD_isError(result) && out.pos < out.size && in.pos < in.size)
			result = ZSTD_decompressStream(stream, &out, &in);
	}
	ZSTD_freeDStream(stream);
	return out.pos == out.size;
}

/** What we cannot look into, as it is packed by xz, bzip2 or lz4, or is cut, goes by its name. */
static bool seems_packed_recording(const char *path, int fd)
{
	static const char *const magics[] = { "\xfd\x37zXZ", "BZh", "\x04\x22\x4d\x18",
					      "\x28\xb5\x2f\xfd" };
	char start[MAGIC_SIZE] = "";

	if (!strstr(wr_basename(path), ".data") || pread(fd, start, sizeof(start) - 1, 0) < 0)
		return false;
	for (size_t i = 0; i < WR_COUNT(magics); i++)
		if (wr_starts_with(start, magics[i]))
			return true;
	return false;
}

bool wr_is_perf_file(const char *path)
{
	const int fd = wr_open_regular(path);
	uint8_t start[MAGIC_SIZE];

	if (fd < 0)
		return false;

	const bool is_one = (read_gzip_start(path, start) && wr_is_perf_magic(start)) ||
			    (read_zstd_start(fd, start) ? wr_is_perf_magic(start)
							: seems_packed_recording(path, fd));

	close(fd);
	return is_one;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	const uint64_t both[] = { hash, value };

	return wr_hash(both, sizeof(both));
}

/** Mix one file into *hash. False if it cannot be read. */
static bool hash_file(const char *path, int fd, bool whole, uint64_t *hash)
{
	WR_AUTO_FREE uint8_t *chunk = wr_alloc(CHUNK_SIZE, 1);
	struct wr_diag unheard = { 0 };
	struct wr_input input = { 0 };
	struct wr_error *error = wr_input_open(&input, path, fd);

	if (!error && input.seekable)
		error = wr_spool_unpack(&input, &unheard);

	const uint64_t size = !error && input.seekable ? input.size : 0;
	bool was_read = !error;

	*hash = mix(*hash, size);
	for (uint64_t left = whole ? size : wr_min(size, CHUNK_SIZE); left && was_read;) {
		const size_t part = wr_min(left, CHUNK_SIZE);

		was_read = wr_input_take(&input, chunk, part);
		*hash = mix(*hash, wr_hash(chunk, part));
		left -= part;
	}
	wr_input_close(&input);
	wr_diag_free(&unheard);
	wr_error_dismiss(error);
	return was_read;
}

static bool is_regular(const char *path, int fd)
{
	struct stat status;

	return (wr_equal(path, "-") ? fstat(fd, &status) : stat(path, &status)) == 0 &&
	       S_ISREG(status.st_mode);
}

uint64_t wr_perf_fingerprint(const char *path, int fd, bool whole)
{
	WR_AUTO_FREE char *header = wr_format("%s/data", path);
	const char *first = is_regular(header, -1) ? header : path;
	uint64_t hash = 0;

	if (!is_regular(first, fd) || !hash_file(first, fd, whole, &hash))
		return 0;
	for (unsigned int i = 0; wr_equal(wr_basename(first), "data"); i++) {
		WR_AUTO_FREE char *member = wr_format("%s.%u", first, i);

		if (!is_regular(member, -1) || !hash_file(member, -1, whole, &hash))
			break;
	}
	return hash;
}
