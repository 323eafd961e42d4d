/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The providers of symbol names that waitreport has. symbols/provider.h says what one is. */
#pragma once

#include "stacks/symbols/provider.h"

extern const struct wr_provider_list wr_all_providers;
