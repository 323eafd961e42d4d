/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/notes.h"

enum {
	MOST_NAMED = 5
};

static void note_unpaired(const struct wr_unpaired *unpaired, struct wr_reading *reading)
{
	wr_note(&reading->diag, "%s has %s %s %s %s, so no latency is given there",
		wr_who_text(&reading->names, unpaired->key.who),
		wr_count_text(unpaired->connections, "connection").text,
		unpaired->key.kind == WR_SENT ? "to" : "accepted on",
		wr_name_table_text(&reading->names, unpaired->key.peer),
		unpaired->traffic == WR_TRAFFIC_STREAM
			? "with a stream rather than requests and answers"
			: "with pipelined or multiplexed requests, whose answers cannot be told apart");
}

void wr_note_requests(const struct wr_requests *requests, struct wr_reading *reading)
{
	for (size_t i = 0; i < wr_min(requests->unpaired.count, MOST_NAMED); i++)
		note_unpaired(&requests->unpaired.data[i], reading);
	if (requests->unpaired.count > MOST_NAMED)
		wr_note(&reading->diag,
			"the same goes for %zu more; --pid or --comm narrows this down",
			requests->unpaired.count - MOST_NAMED);
	if (requests->ring_user)
		wr_note(&reading->diag,
			"%s uses io_uring, whose reads and writes make no syscalls, so its requests there are not seen",
			wr_name_table_text(&reading->names, requests->ring_user));
	if (requests->lost)
		wr_note(&reading->diag, "events were lost during %s, and those are left out",
			wr_count_text(requests->lost, "request").text);
}
