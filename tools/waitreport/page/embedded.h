/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's markup, styles and scripts, as embed.sh puts them together. Both end in a NUL. */
#pragma once

extern const unsigned char page_before_data[];
extern const unsigned char page_after_data[];
