/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The finder's part that follows connections: it turns their reads and writes into requests. */
#pragma once

#include "analysis/requests/finder.h"

/** One end of a connection. */
struct wr_line {
	struct wr_conversation conversation;
	struct wr_rounds rounds;
	/** Once bytes have moved: its socket, and the `source` and the `peer` of its requests. */
	const struct wr_file *socket;
	uint32_t source, peer;
	/** Those that wait for the peer's address, which a recorder finds only after a while. */
	wr_request_list held;
	struct wr_tally_hint hint;
	/** How many of them have been tallied. */
	uint64_t tallied;
	/** Its latest piece: when it ended, its thread, and how long that had slept in all. */
	uint64_t moved_at, slept;
	uint32_t thread;
	/** Since then, a write found no room; a read found nothing; its thread slept on it alone.
	 */
	bool is_stalled, found_nothing, was_slept_on;
	/** It is an end of a socket pair, which is often no more than a way to wake a thread. */
	bool is_paired;
};

/** What the requests of a thread need to know of it. */
struct wr_speaker {
	/** How long it has slept in all; how much of that in the syscall that began at `call`. */
	uint64_t slept, slept_in_call, call;
	/** The ends of its latest sleep, and of its latest one in a poll of sockets. */
	uint64_t woke_at, polled_until;
	/** When its write last woke another thread; when it last looked for something to read. */
	uint64_t delivered_at, listened_at;
	/** For the turns of the loop with this number. */
	struct wr_tally_hint hint;
	uint32_t loop;
};

static inline struct wr_speaker *wr_speaker_of(struct wr_request_finder *finder, uint32_t thread)
{
	return wr_vec_at(&finder->speakers, thread);
}

/** False, and counted, if events were lost during it. */
bool wr_request_is_whole(struct wr_request_finder *finder, const struct wr_request *request,
			 struct wr_tally_hint *hint);

struct wr_socket_observer wr_lines_observer(struct wr_request_finder *finder);
/** The recording has ended. */
void wr_lines_close(struct wr_request_finder *finder);
