/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One record of a recording, decoded. Its pointers borrow the reader's buffers and are valid until
 * the next record is read. Numbers are in this machine's byte order unless a comment says not.
 */
#pragma once

#include "model/event.h"

enum wr_record_type {
	WR_RECORD_SAMPLE,
	WR_RECORD_MMAP,
	WR_RECORD_COMM,
	WR_RECORD_FORK,
	WR_RECORD_EXIT,
	WR_RECORD_SWITCH,
	WR_RECORD_THROTTLE,
	WR_RECORD_UNTHROTTLE,
	WR_RECORD_KSYMBOL,
	/** The user part of the call chains that ended in its cookie. */
	WR_RECORD_DEFERRED_CHAIN,
	/** Made by the reader: until `hole.end`, records of `cpu` (-1: any) are missing. */
	WR_RECORD_HOLE,
	/** Says nothing but its time. */
	WR_RECORD_OTHER,
};

struct wr_attr;

struct wr_record {
	enum wr_record_type type;
	enum wr_cpu_mode mode;
	/** 0 for what perf made up to describe the state before the recording. */
	uint64_t time;
	/** As in an event. */
	int32_t pid, tid, cpu;
	/** The event type that wrote it; NULL for a hole. */
	const struct wr_attr *attr;
	union {
		struct {
			struct wr_sample sample;
			uint64_t period;
			/** The data address; 0 if not recorded. */
			uint64_t address;
			/** A tracepoint's fields, in the recorder's byte order. */
			const uint8_t *raw;
			size_t raw_size;
		};
		struct wr_mapping mmap;
		struct wr_renaming comm;
		/** FORK and EXIT. */
		struct wr_parentage task;
		struct wr_switch_notice context_switch;
		struct wr_kernel_symbol ksymbol;
		struct wr_deferred_chain deferred;
		struct wr_missing_events hole;
	};
};
