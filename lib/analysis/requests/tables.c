/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/tables.h"

void wr_put_request_key(struct wr_row *row, const struct wr_request_key *key)
{
	wr_put_word(row, wr_request_kind_name(key->kind), key->kind);
	wr_put_who(row, key->who);
	wr_put_text(row, key->peer);
}

void wr_put_cause(struct wr_row *row, const struct wr_explanation *explanation,
		  const struct wr_finding *finding)
{
	wr_put_unsigned(row, finding->total / explanation->requests);
	wr_put_real(row, wr_percent_of(finding->total, finding->whole));
	wr_put_bounds(row, finding->bounds);
	wr_put_state(row, finding->state);
	wr_put_string(row, wr_finding_sentence(row->names, finding));
	wr_put_string(row, wr_finding_details(row->names, finding));
	wr_put_chain(row, finding->named_chain);
}

void wr_put_largest_cause(struct wr_row *row, const struct wr_explanation *explanation)
{
	const struct wr_finding *largest =
		explanation->findings.count ? explanation->findings.data : NULL;

	wr_put_string(row, largest ? wr_finding_sentence(row->names, largest) : "");
	if (largest)
		wr_put_real(row, wr_percent_of(largest->total, largest->whole));
	else
		wr_put_nothing(row);
	wr_put_chain(row, largest ? largest->named_chain : 0);
}

const struct wr_column wr_unpaired_columns[] = {
	// clang-format off
	WR_REQUEST_KEY_COLUMNS,
	{ "traffic", WR_TYPE_TEXT },
	{ "connections", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

void wr_put_unpaired(const void *state, struct wr_row *row)
{
	const struct wr_requests *requests = state;

	wr_vec_each(unpaired, &requests->unpaired) {
		wr_put_request_key(row, &unpaired->key);
		wr_put_string(row, unpaired->traffic == WR_TRAFFIC_STREAM ? "stream" : "pipelined");
		wr_put_unsigned(row, unpaired->connections);
		if (!wr_end_row(row))
			break;
	}
}
