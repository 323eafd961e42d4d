/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/output.h"

#include "sources/sidecar/sidecar.h"

/** No more than this is lost if the recorder is killed. */
#define FLUSH_PERIOD (250 * WR_MS)
/** A record may come late by this much, as its CPU may have been halted while it wrote it. */
#define SHORTEST_ROUND (100 * WR_MS)
/** A flight recorder holds no more than this, nor more than an eighth of the free memory. */
#define LARGEST_FLIGHT (1024 * WR_MIB)

enum {
	/** Guesses at the size of the file's tail. */
	BYTES_PER_SITE = 24,
	FIXED_TAIL = 4096,
	SNAPSHOT_COMPRESSION = 4,
};

int wr_output_open(struct wr_output *output, struct wr_packer *packer, const struct wr_setup *setup,
		   const char *path)
{
	const int problem =
		wr_spool_open(&output->spool, path, &packer->encoder, setup->request->max_size);

	output->packer = packer;
	// The flight recorder also relies on this, as it drops the earliest blocks.
	output->compressor.is_quick = true;
	output->flight.length = setup->request->last;
	output->flight.most_size =
		wr_min(wr_min(LARGEST_FLIGHT, setup->host->memory / 8), output->spool.limit);
	return problem;
}

void wr_output_free(struct wr_output *output)
{
	wr_flight_free(&output->flight);
	wr_spool_free(&output->spool);
	wr_vec_free(&output->chunk);
	wr_compressor_free(&output->compressor);
}

uint64_t wr_output_size(const struct wr_output *output)
{
	return output->spool.file.data_end + wr_flight_size(&output->flight);
}

static void note_snapshot_size(struct wr_output *output, const struct wr_snapshot *snapshot)
{
	WR_AUTO_FREE char *text = wr_sidecar_text(snapshot);

	output->snapshot_size = strlen(text) / SNAPSHOT_COMPRESSION;
}

void wr_output_begin(struct wr_output *output, const struct wr_snapshot *snapshot)
{
	output->start = snapshot->start;
	note_snapshot_size(output, snapshot);
	if (output->flight.length)
		wr_flight_seed(&output->flight, snapshot);
}

static uint64_t likely_tail(const struct wr_output *output)
{
	return FIXED_TAIL + output->snapshot_size +
	       BYTES_PER_SITE * wr_stacks_site_count(output->packer->stacks);
}

/** With `marks_time`, the file shows that it lasted until `time` even if nothing has happened. */
static int flush(struct wr_output *output, uint64_t time, bool marks_time)
{
	struct wr_bytes *records = &output->packer->records;
	struct wr_bytes *out = output->flight.length ? &wr_flight_last_leg(&output->flight)->records
						     : &output->chunk;

	output->chunk.count = 0;
	output->flushed_at = time;
	if (marks_time && !records->count)
		wr_encode_fact(&output->packer->encoder,
			       &(struct wr_event){ WR_EVENT_TIME, .time = time, .cpu = -1 },
			       records);
	output->is_in_round |= records->count > 0;
	wr_compress(&output->compressor, records, out);
	if (output->is_in_round && time >= output->round_ended_at + SHORTEST_ROUND) {
		wr_end_round(out);
		output->round_ended_at = time;
		output->is_in_round = false;
	}
	return output->flight.length ? 0
				     : wr_spool_put(&output->spool, out, time, likely_tail(output));
}

int wr_output_flush(struct wr_output *output, const struct wr_whereabouts *whereabouts,
		    uint64_t time)
{
	const bool ends_leg = output->flight.length && output->start &&
			      wr_flight_needs_leg(&output->flight, output->start, time);

	if (!ends_leg && output->packer->records.count < WR_CHUNK_SIZE &&
	    time < output->flushed_at + FLUSH_PERIOD)
		return 0;

	const int problem = flush(output, time, ends_leg);

	if (ends_leg)
		wr_flight_add_leg(&output->flight, whereabouts, time);
	return problem;
}

int wr_output_flush_last(struct wr_output *output, uint64_t time)
{
	output->round_ended_at = 0;
	return flush(output, time, true);
}

static void encode(void *arg, const struct wr_event *event)
{
	struct wr_packer *packer = arg;

	wr_encode_made_up(&packer->encoder, event, &packer->records);
}

/** Put into `chunk` what must come before the first leg. True if all then fits in the file. */
static bool prepare_landing(struct wr_output *output, struct wr_snapshot *snapshot)
{
	struct wr_packer *packer = output->packer;
	struct wr_flight *flight = &output->flight;

	output->chunk.count = 0;
	wr_flight_rewrite(flight, snapshot);
	if (flight->legs.data->start) {
		wr_past_tell(&flight->past, (struct wr_prologue_reader){ encode, packer });
		wr_compress(&output->compressor, &packer->records, &output->chunk);
	}
	wr_packer_set_snapshot(packer, snapshot);
	return output->chunk.count + wr_flight_size(flight) +
		       wr_packed_file_prepare_end(&output->spool.file, &packer->ending) +
		       FIXED_TAIL <=
	       wr_spool_room(&output->spool);
}

/** Write the flight recorder's legs, or as many of the last as there is room for. */
static int land(struct wr_output *output, struct wr_snapshot *snapshot)
{
	struct wr_flight *flight = &output->flight;

	// A leg that began after the stop has nothing to show.
	while (!prepare_landing(output, snapshot) && flight->legs.count > 1 &&
	       (!snapshot->stop || flight->legs.data[1].start < snapshot->stop)) {
		flight->fell_short = true;
		wr_flight_drop_leg(flight);
	}

	int problem = wr_spool_put(&output->spool, &output->chunk, 0, 0);

	for (size_t i = 0; i < flight->legs.count && !problem; i++)
		problem = wr_spool_put(&output->spool, &flight->legs.data[i].records,
				       i + 1 < flight->legs.count ? flight->legs.data[i + 1].start
								  : output->flushed_at,
				       0);
	return problem;
}

int wr_output_end(struct wr_output *output, struct wr_snapshot *snapshot)
{
	wr_packer_name_all(output->packer);

	const int problem = output->flight.length ? land(output, snapshot) : 0;

	return problem ? problem : wr_spool_end(&output->spool, output->packer, snapshot);
}
