/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/parse.h"

#include <ctype.h>
#include <stdlib.h>

/** A decimal number times `unit`, exactly: a double would lose a timestamp's last digits. */
static bool parse_scaled(const char *text, const char *end, uint64_t unit, uint64_t *ret)
{
	uint64_t whole = 0, fraction = 0;
	size_t digits = 0;

	for (; text < end && isdigit((unsigned char)*text); text++, digits++)
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *text - '0', &whole))
			return false;
	if (text < end && *text == '.') {
		text++;
		for (uint64_t place = unit; text < end && isdigit((unsigned char)*text);
		     text++, digits++)
			fraction += (place /= 10) * (uint64_t)(*text - '0');
	}
	return digits && text == end && !__builtin_mul_overflow(whole, unit, ret) &&
	       !__builtin_add_overflow(*ret, fraction, ret) && *ret <= INT64_MAX;
}

static const char *end_of_number(const char *text)
{
	return text + strspn(text, "0123456789.");
}

bool wr_parse_count(const char *text, uint64_t most, uint64_t *ret)
{
	return !strchr(text, '.') && parse_scaled(text, strchr(text, '\0'), 1, ret) && *ret <= most;
}

bool wr_parse_duration(const char *text, uint64_t *ret)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", WR_US },
		{ "µs", WR_US },
		{ "ms", WR_MS },
		{ "s", WR_SECOND },
		{ "m", 60 * WR_SECOND },
		{ "min", 60 * WR_SECOND },
		{ "h", 3600 * WR_SECOND },
	};
	const char *end = end_of_number(text), *unit = end + strspn(end, " ");

	for (size_t i = 0; i < WR_COUNT(units); i++)
		if (wr_equal(unit, units[i].name))
			return parse_scaled(text, end, units[i].ns, ret);
	return wr_parse_count(text, 0, ret);
}

bool wr_parse_percent(const char *text, double *ret)
{
	const char *end = end_of_number(text);
	uint64_t millionths;

	if ((*end && !wr_equal(end, "%")) || !parse_scaled(text, end, 1000000, &millionths))
		return false;
	*ret = (double)millionths / 1e6;
	return true;
}

bool wr_parse_seconds(const char *text, uint64_t *ret)
{
	return parse_scaled(text, strchr(text, '\0'), WR_SECOND, ret);
}

size_t wr_parse_choice(const char *text, const char *const *words, size_t count)
{
	size_t i = 0;

	while (i < count && !wr_equal(text, words[i]))
		i++;
	return i;
}

bool wr_parse_size(const char *text, uint64_t *ret)
{
	static const char units[] = "kmgt";
	char *end;
	const double number = strtod(text, &end);
	const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
	const double bytes = number * (double)(UINT64_C(1) << (unit ? 10 * (unit - units + 1) : 0));
	const char *rest = end + (unit != NULL);

	if (end == text || end != text + strspn(text, "0123456789.") || bytes >= 0x1p62 ||
	    (*rest && strcasecmp(rest, "B") != 0 && !(unit && strcasecmp(rest, "iB") == 0)))
		return false;
	*ret = (uint64_t)bytes;
	return true;
}
