/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * JSON, written as it comes. A library's tree would hold every row of a long listing in memory,
 * and would pass bytes that are not UTF-8 on as they are.
 */
#pragma once

#include <stdio.h>

#include "base/util.h"

struct json {
	FILE *file;
	/** Members of containers down to this depth get a line each. */
	unsigned int lines_to_depth;
	unsigned int depth;
	bool has_member, after_key;
};

/** `bracket` is one of [ { and ] }. Closing the outermost container ends the line. */
void json_open(struct json *json, char bracket);
void json_close(struct json *json, char bracket);
/** Gives `json`, so that a member reads as json_number(json_key(json, "count"), 3). */
struct json *json_key(struct json *json, const char *key);

/** NULL is null. No markup character or control is written as itself. */
void json_string(struct json *json, const char *value);
void json_number(struct json *json, uint64_t value);
void json_signed(struct json *json, int64_t value);
/** `value` / 1000, with every digit. */
void json_thousandths(struct json *json, uint64_t value);
void json_real(struct json *json, double value);
void json_bool(struct json *json, bool value);

/** Faster than fprintf(), which counts in long listings. */
void put_number(FILE *out, uint64_t value);
