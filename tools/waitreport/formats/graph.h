/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A report as perf's call graph, with a time on every branch. */
#pragma once

#include "analysis/report/graph.h"
#include "formats/text.h"

/** Trees and branches below `percent_limit` of the total are summed in one line. */
void print_graph(const struct text *text, const struct wr_graph *graph, double percent_limit);
