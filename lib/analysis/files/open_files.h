/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What descriptors stand for. Like the kernel's, an open file is shared by the descriptors that
 * dup() and fork() make of it.
 *
 * What a file is may come out only after it has been used: by a later wait's chain, or as it is
 * closed. So a file carries the sums of its syscalls, and is named when nothing refers to it any
 * more.
 */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "linux/descriptor_syscalls.h"

enum {
	/** The most members that a set lists. */
	WR_MOST_MEMBERS = 16
};

/** A descriptor in an epoll instance, a poll or a select. */
struct wr_member {
	int32_t fd;
	struct wr_file *file;
};

/** A set's members, summed by what they have in common: a text, and how many there were. */
struct wr_census {
	uint32_t text;
	size_t members;
};

/** A connection that a listening socket has yet to accept. Both are texts. */
struct wr_arrival {
	uint32_t local, remote;
};

/** Texts are the name table's, and 0 where nothing is known. */
struct wr_file {
	/** From 1 up; a later file may have it again. */
	uint32_t id;
	/**
	 * How many references it has, and how many of those are descriptors. Tables that share a
	 * descriptor count as one, so `descriptors` tells only whether any process has it open.
	 */
	uint32_t references, descriptors;
	enum wr_file_kind kind;
	/** A text: its path, or any other description that is to be shown as it is. */
	uint32_t name;
	/**
	 * `guessed`: its descriptor's number is a guess. `guessed_peer`: it is an accepted socket
	 * whose addresses are a guess.
	 */
	bool guessed, guessed_peer;
	/** It was open before the recording, and no more than its number was known. */
	bool inherited;
	/** When the snapshot described it; 0 if it is known from the recording. */
	uint64_t snapshot_time;
	/** A hash of what the recorder last found it to be, in /proc; 0 if it never looked. */
	uint64_t description;
	/** For the ends of a pipe or a socket pair. `twin` holds no reference. */
	enum wr_direction direction;
	struct wr_file *twin;

	struct {
		const char *protocol;
		/** Texts: its two addresses, and the name of what accepted it. */
		uint32_t local, remote, listener;
		bool listening, connected_out, accepted;
		/** The kernel's address for it. */
		uint64_t identity;
		/** When its connect() succeeded or failed; 0 if that has not been seen. */
		uint64_t connected_at;
	} socket;
	/**
	 * For a listening socket: its connections, of which the first `accepted` have been taken.
	 */
	WR_VEC(struct wr_arrival) arrivals;
	size_t accepted;

	/**
	 * The members of an epoll instance or a set. For epoll, `places` finds them by descriptor.
	 */
	WR_VEC(struct wr_member) members;
	struct wr_map places;
	/** A bit for each kind that has been among them. */
	uint32_t member_kinds;
	/**
	 * `crowded`: it has too many members to list. `incomplete`: it may have members, or as a
	 * listener connections, that the recording does not show.
	 */
	bool crowded, incomplete;
	/** It is no file, but stands for the members that some syscalls were about. */
	bool is_list;
	/** For a crowded list: its epoll instance at its fullest. */
	struct wr_census census;

	/** The head of its list of sums, which the replay's user keeps; 0 if it has none. */
	uint32_t first_use;
};

struct wr_open_files {
	/** Called just before a file that has sums is dropped. */
	void (*retire)(void *arg, struct wr_file *file);
	void *arg;

	/** A file with the id n is at n - 1. */
	WR_VEC(struct wr_file *) all;
	WR_VEC(struct wr_file *) spare, dying;
};

/** The caller has the one reference to it. */
struct wr_file *wr_file_create(struct wr_open_files *files, enum wr_file_kind kind);
/** NULL is allowed. */
void wr_file_release(struct wr_open_files *files, struct wr_file *file);
/** Retire all that are left, whoever refers to them. */
void wr_open_files_retire(struct wr_open_files *files);
void wr_open_files_free(struct wr_open_files *files);

static inline struct wr_file *wr_file_hold(struct wr_file *file)
{
	file->references++;
	return file;
}

/** Take in what a syscall in some direction has shown. False if this cannot be the same file. */
bool wr_file_learn(struct wr_file *file, struct wr_file_clue clue, enum wr_direction direction);
/** Its descriptor was guessed wrong, so nothing is known of it or its twin. */
void wr_file_refute(struct wr_file *file);

void wr_epoll_add(struct wr_open_files *files, struct wr_file *epoll, struct wr_member member);
void wr_epoll_remove(struct wr_open_files *files, struct wr_file *epoll, int32_t fd);

/** The descriptors that one syscall is about. It holds no references. */
struct wr_member_list {
	enum wr_file_kind kind;
	struct wr_member members[WR_MOST_MEMBERS];
	size_t count;
	uint32_t member_kinds;
	bool crowded, incomplete;
};

/** Keeps them in the order of their descriptors, each once. */
void wr_member_list_add(struct wr_member_list *list, struct wr_member member);
/** An epoll instance's members now. */
void wr_epoll_list(struct wr_open_files *files, struct wr_file *epoll, struct wr_member_list *ret);
/** Make *set a file for the list, unless it is one already. *set is NULL or a reference. */
void wr_file_for_list(struct wr_open_files *files, const struct wr_member_list *list,
		      struct wr_file **set);
