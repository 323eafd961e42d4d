/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A group of parts as a finding: a sentence, and the details that are worth a line. */
#pragma once

#include "analysis/findings/groups.h"
#include "analysis/findings/writer.h"

enum wr_finding_kind wr_group_kind(const struct wr_group *group);
/** The first of its kind gets details, however small it is. */
struct wr_finding wr_finding_of_group(const struct wr_writer *writer, const struct wr_group *group,
				      bool is_first);
