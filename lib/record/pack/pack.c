/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/pack/pack.h"

#include "record/pack/packer.h"
#include "record/store/store.h"
#include "sources/perf/perf.h"
#include "sources/perf/writer/compressor.h"
#include "sources/perf/writer/file.h"

struct wr_pack {
	struct wr_source *source;
	struct wr_packer packer;
	struct wr_compressor compressor;
	struct wr_bytes chunk;
	struct wr_store store;
	struct wr_packed_file file;
};

static int write_chunk(struct wr_pack *pack)
{
	pack->chunk.count = 0;
	wr_compress(&pack->compressor, &pack->packer.records, &pack->chunk);
	wr_end_round(&pack->chunk);
	return wr_packed_file_append(&pack->file, &pack->chunk);
}

static void note_time(struct wr_ending_of_file *ending, const struct wr_event *event)
{
	if (!wr_is_observation(event->kind) || !event->time)
		return;
	ending->first_sample = ending->first_sample ? ending->first_sample : event->time;
	ending->last_sample = event->time;
}

/** Gives 0 or an errno, unless it sets *error. */
static int copy_records(struct wr_pack *pack, struct wr_error **error)
{
	struct wr_packer *packer = &pack->packer;
	const size_t events = wr_perf_meta(pack->source)->attrs.list.count;
	struct wr_snapshot *snapshot = wr_perf_snapshot(pack->source);
	struct wr_event event;
	int problem = 0;

	while (!problem && wr_source_next(pack->source, &event, error)) {
		const struct wr_record *record = wr_perf_last_record(pack->source);

		if (record->attr && record->attr->index >= events) {
			*error = wr_error_create(
				"it describes further events after its first records; "
				"save it to a file with `perf inject`, and pack that");
			return 0;
		}
		if (snapshot && event.time >= snapshot->start && event.kind != WR_EVENT_HOLE &&
		    event.time) {
			wr_packer_flatten_snapshot(packer, snapshot);
			snapshot = NULL;
		}
		note_time(&packer->ending, &event);
		wr_packer_take(packer, record, &event);
		if (packer->records.count >= WR_CHUNK_SIZE)
			problem = write_chunk(pack);
	}
	if (snapshot)
		wr_packer_flatten_snapshot(packer, snapshot);
	return problem ? problem : write_chunk(pack);
}

static int end_file(struct wr_pack *pack)
{
	const struct wr_description *description = &pack->source->description;
	struct wr_packer *packer = &pack->packer;

	packer->ending.packing.tells_holes = true;
	packer->ending.packing.lost = description->totals.lost;
	packer->ending.packing.shed = wr_perf_meta(pack->source)->packing.shed;
	if (description->snapshot)
		wr_packer_set_snapshot(packer, description->snapshot);
	wr_packer_name_all(packer);
	wr_packed_file_prepare_end(&pack->file, &packer->ending);
	return wr_packed_file_end(&pack->file);
}

struct wr_error *wr_pack(const struct wr_location *input, const char *output,
			 const struct wr_stacks_options *options, struct wr_diag *diag,
			 struct wr_pack **ret, uint64_t *size)
{
	struct wr_pack *pack = *ret = wr_new(struct wr_pack);
	struct wr_error *error = wr_store_open(&pack->store, output);

	for (size_t i = 0; i < input->count && !error; i++)
		error = wr_store_spare(&pack->store, input->paths[i], input->fd);
	if (error || (error = wr_perf_open(input, diag, &pack->source)))
		return error;

	const struct wr_meta *meta = wr_perf_meta(pack->source);
	const struct wr_description *description = &pack->source->description;

	if (description->why_no_events)
		return wr_error_create("%s %s; record with `waitreport record`", input->paths[0],
				       description->why_no_events);
	pack->chunk.swap = meta->attrs.swap;
	wr_packer_init(&pack->packer, meta, description, options, diag);
	wr_stacks_prefetch(pack->packer.stacks);

	int problem =
		wr_packed_file_create(&pack->file, pack->store.unfinished, &pack->packer.encoder);

	if (!problem)
		problem = copy_records(pack, &error);
	if (error)
		return error;
	if (!problem)
		problem = end_file(pack);
	*size = pack->file.data_end + pack->file.tail.count;
	if (problem || (problem = wr_packed_file_close(&pack->file)))
		return wr_store_cannot_write(&pack->store, problem);
	wr_source_explain(pack->source);
	wr_stacks_explain(pack->packer.stacks);
	error = wr_store_keep(&pack->store, NULL, NULL);
	wr_store_explain(&pack->store, diag);
	return error;
}

const char *wr_pack_unfinished(const struct wr_pack *pack)
{
	return pack ? pack->store.unfinished : NULL;
}

void wr_pack_destroy(struct wr_pack *pack)
{
	if (!pack)
		return;
	wr_packed_file_close(&pack->file);
	if (pack->file.encoder && !pack->store.is_left_unfinished)
		wr_store_discard(&pack->store);
	wr_store_free(&pack->store);
	wr_vec_free(&pack->chunk);
	wr_compressor_free(&pack->compressor);
	wr_packer_free(&pack->packer);
	wr_source_close(pack->source);
	free(pack);
}
