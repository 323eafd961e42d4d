/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What must be said of the traffic that gave no requests. */
#pragma once

#include "analysis/requests/requests.h"

/** After the last recording. */
void wr_note_requests(const struct wr_requests *requests, struct wr_reading *reading);
