/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/extensions.h"

#include <ctype.h>

#include "base/name_list.h"

static const char pictures[] = "svg svgz png jpg jpeg gif webp bmp tif tiff avif pdf ps eps dot gv";
static const char tables[] = "xls xlsx xlsm ods tsv parquet arrow feather db sqlite sqlite3 sql";
static const char others[] = "doc docx odt rtf ppt pptx odp tex xhtml xml yaml yml toml jsonl "
			     "ndjson pb proto prof pftrace perfetto perfetto-trace speedscope "
			     "cpuprofile jfr data gz tgz zst xz bz2 lz4 zip 7z tar";

static bool has_extension(const char *path, const char *list)
{
	const char *dot = strrchr(wr_basename(path), '.');
	WR_AUTO_FREE char *extension = wr_strdup(dot ? dot + 1 : "");

	for (char *at = extension; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return *extension && wr_name_in(extension, list);
}

enum format format_of_file(const char *path)
{
	static const struct {
		const char *ending;
		enum format format;
	} usual[] = {
		{ ".htm", FORMAT_HTML },
		{ ".pb.gz", FORMAT_PPROF },
		{ ".pprof.gz", FORMAT_PPROF },
		{ ".trace.json", FORMAT_TRACE },
	};
	const char *name = wr_basename(path);

	for (size_t i = 0; i < WR_COUNT(usual); i++)
		if (strcasecmp(name + wr_minus(strlen(name), strlen(usual[i].ending)),
			       usual[i].ending) == 0)
			return usual[i].format;
	for (enum format format = 0; format < FORMAT_COUNT; format++)
		if (has_extension(path, format_name(format)))
			return format;
	return FORMAT_TEXT;
}

bool promises_other_format(const char *path)
{
	return format_of_file(path) == FORMAT_TEXT &&
	       (has_extension(path, pictures) || has_extension(path, tables) ||
		has_extension(path, others));
}

struct wr_error *refuse_extension(const char *path, unsigned int formats)
{
	WR_AUTO_FREE char *list = format_list(formats);
	const char *nearest = "for text, name the file .txt";

	if (has_extension(path, tables))
		nearest = "for a table, name the file .csv";
	else if (has_extension(path, pictures) && formats & FORMAT_BIT(FORMAT_HTML))
		nearest = "for a flame graph, name the file .html";
	return wr_error_create("waitreport writes no %s files; %s, or keep the name and give "
			       "--format %s",
			       strrchr(path, '.'), nearest, list);
}
