/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sidecars that a test types. */
#pragma once

/** Write one for a recording that has been saved, with these lines between its heading and end. */
void save_sidecar(const char *recording, const char *lines);
