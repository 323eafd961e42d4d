/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The few lines above a text result: what was recorded, where the time went, and what is unsure. */
#pragma once

#include "app.h"

/** Take in the current recording, which has been read. */
void overview_add(struct overview *overview, const struct app *app);
void overview_free(struct overview *overview);

/** Ends with an empty line. */
void print_heading(const struct app *app);
