/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What was recorded and what was asked, as members of the page's data. */
#pragma once

#include "cli/app.h"
#include "formats/json.h"

void page_write_heading(struct json *json, const struct app *app, const char *view);
