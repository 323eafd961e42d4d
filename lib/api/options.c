/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "api/options.h"

const char *wr_version(void)
{
	return WR_VERSION;
}

struct wr_error *wr_options_read(const struct wr_options *given, struct wr_options *ret)
{
	*ret = (struct wr_options){ 0 };
	if (!given)
		return NULL;
	if (given->size < sizeof(given->size))
		return wr_error_create(
			"wr_options has no size; set it to sizeof(struct wr_options)");
	for (size_t i = sizeof(*ret); i < given->size; i++)
		if (((const char *)given)[i])
			return wr_error_create(
				"wr_options asks for something that libwaitreport %s "
				"does not have; install a newer one",
				WR_VERSION);
	memcpy(ret, given, wr_min(given->size, sizeof(*ret)));
	return NULL;
}
