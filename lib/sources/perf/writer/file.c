/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/writer/file.h"

#include <fcntl.h>
#include <unistd.h>

enum {
	TABLE_ENTRY_SIZE = 16,
	EVENT_SIZE = WR_ATTR_SIZE + TABLE_ENTRY_SIZE,
};

static int write_at(const struct wr_packed_file *file, uint64_t offset,
		    const struct wr_bytes *bytes)
{
	for (size_t done = 0; done < bytes->count;) {
		const ssize_t size = pwrite(file->fd, bytes->data + done, bytes->count - done,
					    (off_t)(offset + done));

		if (size < 0 && errno != EINTR)
			return errno;
		done += size < 0 ? 0 : (size_t)size;
	}
	return 0;
}

static struct wr_bytes new_bytes(const struct wr_packed_file *file)
{
	return (struct wr_bytes){ .swap = file->encoder->meta->attrs.swap };
}

/** A size of 0 for the records says that the file is unfinished. */
static void add_header(const struct wr_packed_file *file, uint64_t data_size, struct wr_bytes *out)
{
	const size_t events = file->encoder->events.count;

	wr_add64(out, UINT64_C(0x32454c4946524550)); // "PERFILE2"
	wr_add64(out, WR_FILE_HEADER_SIZE);
	wr_add64(out, EVENT_SIZE);
	wr_add64(out, WR_FILE_HEADER_SIZE + events * sizeof(uint64_t));
	wr_add64(out, events * EVENT_SIZE);
	wr_add64(out, file->data_start);
	wr_add64(out, data_size);
	wr_add_zeroes(out, TABLE_ENTRY_SIZE);
	for (unsigned int first = 0; first < WR_FEATURE_BITS; first += 64) {
		uint64_t word = 0;

		for (unsigned int bit = 0; bit < 64; bit++)
			word |= (uint64_t)wr_has_section(file->encoder->meta, first + bit) << bit;
		wr_add64(out, word);
	}
}

static int write_header(const struct wr_packed_file *file, uint64_t data_size)
{
	struct wr_bytes header = new_bytes(file);

	add_header(file, data_size, &header);

	const int problem = write_at(file, 0, &header);

	wr_vec_free(&header);
	return problem;
}

static void add_events(const struct wr_encoder *encoder, struct wr_bytes *out)
{
	for (size_t place = 0; place < encoder->events.count; place++)
		wr_add64(out, place + 1);
	for (size_t place = 0; place < encoder->events.count; place++) {
		wr_encode_attr(encoder, place, out);
		wr_add64(out, WR_FILE_HEADER_SIZE + place * sizeof(uint64_t));
		wr_add64(out, sizeof(uint64_t));
	}
}

/** Add all sections, or only the late ones. `out` is to be written at `base`. */
static void add_sections(struct wr_packed_file *file, const struct wr_ending_of_file *ending,
			 bool all, uint64_t base, struct wr_bytes *out)
{
	for (unsigned int feature = 0; feature < WR_FEATURE_BITS; feature++) {
		const size_t start = out->count;

		if (!wr_has_section(file->encoder->meta, feature) ||
		    !(all || wr_section_needs_ending(feature)))
			continue;
		wr_add_section(file->encoder, ending, feature, out);
		file->sections[feature] =
			(struct wr_extent_in_file){ base + start, out->count - start };
	}
}

static void add_table(const struct wr_packed_file *file, struct wr_bytes *out)
{
	for (unsigned int feature = 0; feature < WR_FEATURE_BITS; feature++) {
		if (wr_has_section(file->encoder->meta, feature)) {
			wr_add64(out, file->sections[feature].offset);
			wr_add64(out, file->sections[feature].size);
		}
	}
}

int wr_packed_file_create(struct wr_packed_file *file, const char *path,
			  const struct wr_encoder *encoder)
{
	struct wr_bytes *front = &file->tail;

	file->encoder = encoder;
	file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file->fd < 0)
		return errno;
	file->is_open = true;
	*front = new_bytes(file);
	wr_add_zeroes(front, WR_FILE_HEADER_SIZE);
	add_events(encoder, front);
	add_sections(file, &(struct wr_ending_of_file){ 0 }, true, 0, front);
	wr_pad(front, 0, sizeof(uint64_t));
	add_table(file, front);
	wr_add_bytes(front, WR_EARLY_TABLE_MARK, strlen(WR_EARLY_TABLE_MARK));
	file->data_start = file->data_end = front->count;

	const int problem = write_at(file, 0, front);

	return problem ? problem : write_header(file, 0);
}

int wr_packed_file_append(struct wr_packed_file *file, const struct wr_bytes *records)
{
	const int problem = write_at(file, file->data_end, records);

	file->data_end += problem ? 0 : records->count;
	return problem;
}

uint64_t wr_packed_file_prepare_end(struct wr_packed_file *file,
				    const struct wr_ending_of_file *ending)
{
	struct wr_bytes *tail = &file->tail;

	// The table comes first, but can be filled in only when the sections have their places.
	tail->count = 0;
	add_table(file, tail);
	add_sections(file, ending, false, file->data_end, tail);

	const size_t size = tail->count;

	tail->count = 0;
	add_table(file, tail);
	return tail->count = size;
}

int wr_packed_file_end(struct wr_packed_file *file)
{
	int problem = ftruncate(file->fd, (off_t)file->data_end) < 0 ? errno : 0;

	if (!problem)
		problem = write_at(file, file->data_end, &file->tail);
	return problem ? problem : write_header(file, file->data_end - file->data_start);
}

int wr_packed_file_close(struct wr_packed_file *file)
{
	const int problem = file->is_open && close(file->fd) < 0 ? errno : 0;

	wr_vec_free(&file->tail);
	file->is_open = false;
	return problem;
}
