/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/spool.h"

#include <sys/resource.h>
#include <sys/statvfs.h>

/** Others need the disk too. The margin is this, or a quarter of what was free if that is less. */
#define LARGEST_MARGIN (256 * WR_MIB)

enum {
	MOST_MARKS = 2048,
	MARK_SPACING = 2048,
	/** What a file system may need beside the bytes themselves. */
	SLACK = 16384,
};

/** A file system that does not tell is taken to have room. */
static uint64_t free_on_disk(const struct wr_spool *spool)
{
	struct statvfs status;

	return fstatvfs(spool->file.fd, &status) == 0 && status.f_blocks
		       ? (uint64_t)status.f_bavail * status.f_frsize
		       : INT64_MAX;
}

int wr_spool_open(struct wr_spool *spool, const char *path, const struct wr_encoder *encoder,
		  uint64_t max_size)
{
	const int problem = wr_packed_file_create(&spool->file, path, encoder);
	struct rlimit allowed;

	if (problem)
		return problem;
	spool->limit = max_size ? max_size : UINT64_MAX;
	spool->limited_by = WR_MAX_SIZE;
	if (getrlimit(RLIMIT_FSIZE, &allowed) == 0 && allowed.rlim_cur < spool->limit) {
		spool->limit = allowed.rlim_cur;
		spool->limited_by = WR_FILE_SIZE_LIMIT;
	}
	spool->disk_margin = wr_min(free_on_disk(spool) / 4, LARGEST_MARGIN);
	return 0;
}

static uint64_t room_on_disk(struct wr_spool *spool)
{
	const uint64_t room = wr_minus(free_on_disk(spool), spool->disk_margin);

	// Others write too, so what was free is not trusted for long.
	spool->next_look = spool->file.data_end + wr_min(room / 4, WR_MIB);
	return room;
}

uint64_t wr_spool_room(struct wr_spool *spool)
{
	return wr_min(wr_minus(spool->limit, spool->file.data_end), room_on_disk(spool));
}

static bool is_lack_of_room(int problem)
{
	return problem == ENOSPC || problem == EDQUOT;
}

static void mark(struct wr_spool *spool)
{
	const __auto_type marks = &spool->marks;

	if (marks->count && spool->file.data_end < wr_vec_last(marks)->offset + MARK_SPACING)
		return;
	if (marks->count == MOST_MARKS) {
		marks->count /= 2;
		memcpy(marks->data, marks->data + marks->count,
		       marks->count * sizeof(*marks->data));
	}
	wr_vec_push(marks, (struct wr_spool_mark){ spool->file.data_end, spool->time });
}

int wr_spool_put(struct wr_spool *spool, const struct wr_bytes *records, uint64_t time,
		 uint64_t reserve)
{
	const uint64_t end = spool->file.data_end + records->count;

	if (!spool->met && end + reserve > spool->limit)
		spool->met = spool->limited_by;
	if (!spool->met && end > spool->next_look && records->count + reserve > room_on_disk(spool))
		spool->met = WR_FULL_DISK;
	if (spool->met)
		return 0;

	const int problem = wr_packed_file_append(&spool->file, records);

	if (is_lack_of_room(problem))
		spool->met = WR_FULL_DISK;
	if (problem)
		return spool->met ? 0 : problem;
	spool->time = time;
	mark(spool);
	return 0;
}

/** Give up at least so many bytes of records. False if that would leave none from after `start`. */
static bool step_back(struct wr_spool *spool, uint64_t size, uint64_t start,
		      enum wr_obstacle obstacle)
{
	const __auto_type marks = &spool->marks;

	while (marks->count && wr_vec_last(marks)->offset + size > spool->file.data_end)
		marks->count--;
	spool->met = obstacle;
	if (!marks->count || wr_vec_last(marks)->time <= start)
		return false;
	spool->file.data_end = wr_vec_last(marks)->offset;
	spool->time = wr_vec_last(marks)->time;
	return true;
}

int wr_spool_end(struct wr_spool *spool, struct wr_packer *packer, struct wr_snapshot *snapshot)
{
	struct wr_packed_file *file = &spool->file;

	if (spool->met && spool->time <= snapshot->start)
		return spool->met == WR_FULL_DISK ? ENOSPC : EFBIG;
	for (;;) {
		if (spool->met)
			snapshot->stop =
				snapshot->stop ? wr_min(snapshot->stop, spool->time) : spool->time;
		packer->ending.first_sample = snapshot->start;
		packer->ending.last_sample = spool->time;
		wr_packer_set_snapshot(packer, snapshot);

		const uint64_t tail = wr_packed_file_prepare_end(file, &packer->ending);
		const uint64_t excess = wr_minus(file->data_end + tail, spool->limit);
		const int problem = excess ? EFBIG : wr_packed_file_end(file);

		if (!excess && !is_lack_of_room(problem))
			return problem ? problem : wr_packed_file_close(file);
		// The sidecar is yet to be written too.
		if (!step_back(spool,
			       excess ? excess : tail + strlen(packer->snapshot_text) + SLACK,
			       snapshot->start, excess ? spool->limited_by : WR_FULL_DISK))
			return problem;
	}
}

void wr_spool_free(struct wr_spool *spool)
{
	wr_packed_file_close(&spool->file);
	wr_vec_free(&spool->marks);
}
