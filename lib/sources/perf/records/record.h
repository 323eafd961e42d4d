/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One record of a recording, decoded. Its pointers borrow the reader's buffers and are valid until
 * the next record is read. Numbers are in this machine's byte order unless a comment says not.
 */
#pragma once

#include "base/cursor.h"

/** The markers in a call chain that say whose addresses follow. */
#define WR_CONTEXT_KERNEL ((uint64_t)-128)
#define WR_CONTEXT_USER ((uint64_t)-512)
#define WR_CONTEXT_USER_DEFERRED ((uint64_t)-640)
/** Entries from here up are markers; those not named above are for hypervisors and guests. */
#define WR_CONTEXT_FIRST ((uint64_t)-4095)

/** Whose code a sample or a mapping belongs to. */
enum wr_cpu_mode {
	WR_MODE_UNKNOWN,
	WR_MODE_KERNEL,
	WR_MODE_USER,
	WR_MODE_HYPERVISOR,
	WR_MODE_GUEST_KERNEL,
	WR_MODE_GUEST_USER,
};

struct wr_build_id {
	/** 0 if there is none. Old perf pads shorter ids with zeroes to 20 bytes. */
	uint8_t size;
	uint8_t bytes[20];
};

/** 64-bit numbers in this machine's byte order, at any alignment. */
struct wr_words {
	const uint8_t *bytes;
	size_t count;
};

static inline uint64_t wr_word(struct wr_words words, size_t index)
{
	return wr_load64(words.bytes + index * 8, false);
}

enum wr_regs_abi {
	WR_REGS_NONE,
	WR_REGS_32,
	WR_REGS_64,
};

struct wr_sample {
	/** 0 if not recorded. */
	uint64_t ip;
	uint64_t period;
	/** Innermost first, with WR_CONTEXT_* markers. */
	struct wr_words chain;
	/** In the recorder's byte order. */
	const uint8_t *raw;
	size_t raw_size;
	enum wr_regs_abi regs_abi;
	/** The user registers: one word for each bit of the mask, lowest bit first. */
	uint64_t regs_mask;
	struct wr_words regs;
	/** The valid part of the user stack, from the stack pointer up; recorder's byte order. */
	const uint8_t *stack;
	size_t stack_size;
	/** How much stack perf asked for. A dump that fills this may have been cut short. */
	size_t stack_asked;
};

struct wr_mapping {
	/** For the kernel's own mapping, `offset` is the reference symbol's run-time address. */
	uint64_t start, size, offset;
	const char *path;
	struct wr_build_id build_id;
	/** 0 if not recorded. */
	uint64_t device, inode;
	bool executable;
	bool shared;
};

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
	/** Made by the reader: from now until `hole.end`, records of `cpu` (-1: any) are missing.
	 */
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
	/** In the recorder's PID namespace; -1 if not known. For MMAP, COMM, FORK and EXIT, the
	 * task that the record is about; else the one that was on the CPU. */
	int32_t pid, tid;
	/** -1 if not recorded. */
	int32_t cpu;
	/** The event that wrote it; NULL for a hole. */
	const struct wr_attr *attr;
	union {
		struct wr_sample sample;
		struct wr_mapping mmap;
		struct {
			const char *name;
			bool exec;
		} comm;
		/** FORK and EXIT. */
		struct {
			int32_t parent_pid, parent_tid;
			/** The task was there already, and its mappings are listed separately. */
			bool synthesized;
		} task;
		struct {
			bool out;
			bool preempted;
			/** Whether the recording is CPU-wide and so names the other task. */
			bool has_peer;
			int32_t peer_pid, peer_tid;
		} context_switch;
		struct {
			uint64_t address;
			uint32_t size;
			bool removed;
			const char *name;
		} ksymbol;
		struct {
			uint64_t cookie;
			struct wr_words chain;
		} deferred;
		struct {
			uint64_t end;
			/** Records may be missing, but nothing proves that any are. */
			bool suspected;
		} hole;
	};
};
