/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/json.h"

#include "analysis/view/figures.h"
#include "formats/safe.h"

void put_number(FILE *out, uint64_t value)
{
	char digits[sizeof(struct wr_word)];

	fwrite_unlocked(digits, 1, (size_t)(wr_write_digits(digits, value) - digits), out);
}

static void break_line(const struct json *json, unsigned int indent)
{
	if (!json->depth || json->depth > json->lines_to_depth)
		return;
	putc_unlocked('\n', json->file);
	while (indent--)
		fputs_unlocked("  ", json->file);
}

static void begin_value(struct json *json)
{
	if (!json->after_key) {
		if (json->has_member)
			putc_unlocked(',', json->file);
		break_line(json, json->depth);
	}
	json->after_key = false;
	json->has_member = true;
}

void json_open(struct json *json, char bracket)
{
	begin_value(json);
	putc_unlocked(bracket, json->file);
	json->depth++;
	json->has_member = false;
}

void json_close(struct json *json, char bracket)
{
	if (json->has_member)
		break_line(json, json->depth - 1);
	putc_unlocked(bracket, json->file);
	json->has_member = --json->depth;
	if (!json->depth)
		putc_unlocked('\n', json->file);
}

struct json *json_key(struct json *json, const char *key)
{
	json_string(json, key);
	putc_unlocked(':', json->file);
	if (json->depth <= json->lines_to_depth)
		putc_unlocked(' ', json->file);
	json->after_key = true;
	return json;
}

static bool is_plain(char byte)
{
	return is_printable_ascii(byte) && byte != '"' && byte != '\\' && byte != '<' &&
	       byte != '>' && byte != '&';
}

void json_string(struct json *json, const char *value)
{
	FILE *out = json->file;

	begin_value(json);
	if (!value) {
		fputs_unlocked("null", out);
		return;
	}
	putc_unlocked('"', out);
	while (*value) {
		// Most texts are so short that a call to fwrite() would cost more than this loop.
		if (wr_likely(is_plain(*value))) {
			putc_unlocked(*value++, out);
			continue;
		}

		const uint32_t character = next_character(&value);

		if (character == '"' || character == '\\')
			fprintf(out, "\\%c", (char)character);
		else if (character == '<' || character == '>' || character == '&' ||
			 is_control(character))
			fprintf(out, "\\u%04x", character);
		else
			put_character(out, character);
	}
	putc_unlocked('"', out);
}

void json_number(struct json *json, uint64_t value)
{
	begin_value(json);
	put_number(json->file, value);
}

void json_signed(struct json *json, int64_t value)
{
	begin_value(json);
	if (value < 0)
		putc_unlocked('-', json->file);
	put_number(json->file, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void json_thousandths(struct json *json, uint64_t value)
{
	json_number(json, value / 1000);
	putc_unlocked('.', json->file);
	for (uint64_t place = 100; place; place /= 10)
		putc_unlocked((int)('0' + value / place % 10), json->file);
}

void json_real(struct json *json, double value)
{
	begin_value(json);
	fprintf(json->file, "%.6g", value);
}

void json_bool(struct json *json, bool value)
{
	begin_value(json);
	fputs_unlocked(value ? "true" : "false", json->file);
}
