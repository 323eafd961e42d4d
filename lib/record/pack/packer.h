/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The packer turns a recording's records into those of a packed file. It unwinds each stack dump,
 * keeps of the rest of the dump only what views would read there, and notes which names the file
 * will need. The recorder feeds it from the kernel's buffers, and `pack` from a file.
 */
#pragma once

#include "record/pack/tasks.h"
#include "sources/perf/writer/sections.h"

/** All zeroes is one that is not set up. */
struct wr_packer {
	struct wr_stacks *stacks;
	struct wr_tasks tasks;
	struct wr_encoder encoder;
	/** The packed records, for the caller to take away. */
	struct wr_bytes records;
	/** While the caller sets this, dumps are not unwound. */
	bool sheds;
	struct wr_ending_of_file ending;
	char *snapshot_text;
	/** Its `chain` and `unwound` are those of the last record, as it was written. */
	struct wr_sample flat;
	/** If the caller sets it, this is told of each fact that is added. */
	void (*on_fact)(void *arg, const struct wr_event *fact);
	void *arg;

	bool wants_witnesses;
	/** The addresses that were waited on lately, by process. */
	struct wr_map named_words;
};

/** All that it is given must outlive it. */
void wr_packer_init(struct wr_packer *packer, const struct wr_meta *meta,
		    const struct wr_description *description,
		    const struct wr_stacks_options *options, struct wr_diag *diag);
void wr_packer_free(struct wr_packer *packer);

/** Take the next record in time, and the event that it is. Gives that event's task, or NULL. */
struct wr_task *wr_packer_take(struct wr_packer *packer, const struct wr_record *record,
			       const struct wr_event *event);
/** Take a FORK, COMM or MMAP that the kernel did not tell of, or a fact. */
void wr_packer_take_made_up(struct wr_packer *packer, const struct wr_event *event);
/** Add an event that perf has no record for. */
void wr_packer_add_fact(struct wr_packer *packer, const struct wr_event *event);
/** Put chains in place of a snapshot's stacks. The mappings must be those of its time. */
void wr_packer_flatten_snapshot(struct wr_packer *packer, struct wr_snapshot *snapshot);
/** After the last record: find the names for `ending`. */
void wr_packer_name_all(struct wr_packer *packer);
/** Put a flattened snapshot into `ending`, in place of any other. */
void wr_packer_set_snapshot(struct wr_packer *packer, const struct wr_snapshot *snapshot);
