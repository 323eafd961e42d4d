/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "model/sample.h"

const struct wr_sample wr_no_sample;
