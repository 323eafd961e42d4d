/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Time in syscalls by what they were about: descriptor, target and syscall. The replay says which
 * open file a syscall used. The sums stay with that file until it is closed, when the most is known
 * about it, and only then get their row.
 */
#pragma once

#include "analysis/common/journal.h"
#include "analysis/files/replay.h"
#include "analysis/syscalls/waits.h"

struct wr_file_row {
	/** What tells rows apart. It is compared as bytes, so it has no padding. */
	struct wr_file_key {
		/** The threads: a number in `waits.groups`. */
		uint32_t group;
		/** -1 unless the syscalls were about one descriptor. */
		int32_t fd;
		/** Texts of the name table. */
		uint32_t syscall_name, target;
		/** A wr_file_kind. */
		uint32_t kind;
	} key;
	/** A text that similar targets share, such as all the clients of one listening socket. */
	uint32_t family;
	/** What text shows in place of a long list of descriptors. */
	struct wr_census brief;
	bool guessed, has_bytes;
	/** Without percentiles. */
	struct wr_syscall_sums sums;
	uint64_t bytes;
	/** The chain of the longest syscall that had one, and the length of that syscall. */
	uint32_t named_chain;
	uint64_t named_chain_length;
	/** The waker that ended the most waiting time, without its chain; and that time. */
	struct wr_named_waker waker;
	uint64_t waker_time;
};

typedef WR_VEC(struct wr_file_row) wr_file_rows;

/**
 * A journal of files has an entry for every call, also if it is about no file. Its first value is
 * these bits; its second how long the call did not wait, plus one, or 0 if it never waited; and its
 * third the bytes.
 */
enum {
	WR_CALL_COUNTS = 1 << 0,
	WR_CALL_FAILED = 1 << 1,
	/** Three bits each of wr_bounds, for its length and its waiting. */
	WR_CALL_BOUNDS_SHIFT = 2,
	WR_CALL_WAIT_BOUNDS_SHIFT = 5,
	/** From here on, the text of its syscall; 0 if the syscalls view does not count it. */
	WR_CALL_NAME_SHIFT = 8,
};

struct wr_files {
	/** May be set before the first recording. */
	struct wr_journal *journal;
	/** Set its grouping before the first recording. */
	struct wr_syscall_waits waits;
	/** Largest first, after wr_files_sort(). */
	wr_file_rows rows;
	/**
	 * Whether the latest recording opened a file without showing its path, and whether it has a
	 * TCP socket without addresses.
	 */
	bool lacks_paths, lacks_addresses;
	/** Whether a page fault in it waited for a file that has no name. */
	bool lacks_faulted_files;
	/** How many of its calls are known only from the registers of a switch-out. */
	uint64_t glimpses;

	struct wr_replay replay;
	struct wr_pool keys, waker_keys;
	WR_VEC(uint64_t) waker_times;
	/** The sums of files that are still open: by number, from 1, with a list of spare ones. */
	WR_VEC(struct wr_file_use) uses;
	uint32_t spare_use;
	struct wr_pool contexts;
	struct wr_map places;
	/** From the text of a page fault's target to the id of its file. */
	struct wr_map faulted;
	/** How much has been shown of the latest wait in a page fault. */
	uint64_t fault_length;
};

void wr_files_attach(struct wr_files *files, struct wr_scope *scope);
void wr_files_collect(struct wr_files *files);
/** After the last recording. */
void wr_files_sort(struct wr_files *files);
void wr_files_free(struct wr_files *files);

/**
 * The rows as text shows them, largest first: long lists of descriptors are summed up, and rows
 * that then read alike are one. *ret must be empty.
 */
void wr_files_brief_rows(const struct wr_files *files, wr_file_rows *ret);

/** Rows with the same thread name, syscall and family. */
struct wr_file_family {
	uint32_t comm, syscall_name, family;
	uint64_t rows, bytes;
	bool has_bytes;
	struct wr_syscall_sums sums;
};

typedef WR_VEC(struct wr_file_family) wr_file_families;

/** Sum some rows from the `first` on, largest first. *ret must be empty. */
void wr_files_families(const struct wr_files *files, const wr_file_rows *rows, size_t first,
		       wr_file_families *ret);
