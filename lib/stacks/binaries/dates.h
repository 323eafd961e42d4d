/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When a moment of a recording was, by the calendar.
 *
 * A file without a build id is judged by whether it has changed since it was mapped. Files have
 * dates, but a recording's times count from a boot, and few recordings say when that was. So these
 * functions give bounds, which hold even if the recording was copied or the machine has slept.
 * `here` says that the recording was made on this machine. A time of 0 is one before the recording.
 */
#pragma once

#include "model/machine.h"

/** The moment was no later than this; UINT64_MAX if nothing tells. */
uint64_t wr_latest_date(const struct wr_calendar *calendar, bool here, uint64_t time);
/** The moment was no earlier than this; 0 if nothing tells. */
uint64_t wr_earliest_date(const struct wr_calendar *calendar, bool here, uint64_t time);
