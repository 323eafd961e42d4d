/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session/twins.h"

#include "session/files.h"
#include "sources/source.h"

static bool status_of(const struct wr_session_input *input, struct stat *ret)
{
	return (input->fd >= 0 ? fstat(input->fd, ret) : stat(input->path, ret)) == 0;
}

static uint64_t fingerprint(struct wr_session_input *input, bool whole)
{
	if (!input->fingerprints[whole])
		input->fingerprints[whole] = wr_source_fingerprint(input->path, input->fd, whole);
	return input->fingerprints[whole];
}

/** The cheapest test comes first, so that different recordings are not read to their ends. */
static bool are_twins(struct wr_session_input *a, struct wr_session_input *b)
{
	struct stat a_status, b_status;

	if (!status_of(a, &a_status) || !status_of(b, &b_status))
		return false;
	return wr_same_file(&a_status, &b_status) ||
	       (fingerprint(a, false) && fingerprint(a, false) == fingerprint(b, false) &&
		fingerprint(a, true) && fingerprint(a, true) == fingerprint(b, true));
}

void wr_mark_twins(struct wr_session_input *inputs, size_t count, struct wr_diag *diag)
{
	for (struct wr_session_input *input = inputs; input < inputs + count; input++) {
		struct wr_session_input *first = inputs;

		while (first < input &&
		       (first->is_twin || first->side != input->side || !are_twins(first, input)))
			first++;
		input->is_twin = first < input;
		if (!input->is_twin)
			continue;
		if (wr_equal(input->name, first->name))
			wr_warn(diag, "%s is given twice, and is counted once; name it once",
				input->name);
		else
			wr_warn(diag,
				"%s is the same recording as %s, and is counted once; leave one out",
				input->name, first->name);
	}
}

void wr_check_late_twin(const struct wr_session_input *inputs, size_t count,
			const struct wr_session_input *input, struct wr_diag *diag)
{
	for (const struct wr_session_input *other = inputs; other < inputs + count; other++)
		if (other != input && other->side == input->side &&
		    other->outline == input->outline &&
		    !(other->fingerprints[0] && input->fingerprints[0]))
			wr_warn(diag,
				"%s seems to be the same recording as %s, and is counted twice, as a "
				"pipe cannot be compared beforehand; leave one out",
				input->name, other->name);
}
