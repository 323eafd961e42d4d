/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/findings/writer.h"

const char *wr_finding_kind_name(enum wr_finding_kind kind)
{
	static const char *const words[] = { "deadlock",  "upstream", "main",
					     "meanwhile", "requests", "idle" };

	return words[kind];
}

const char *wr_writer_text(const struct wr_writer *writer, uint32_t text)
{
	return wr_name_table_text(writer->names, text);
}

uint32_t wr_writer_words(const struct wr_writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	WR_AUTO_FREE char *text = wr_vformat(format, args);

	va_end(args);
	return wr_name_table_add_text(writer->names, text);
}

struct wr_word wr_writer_time(const struct wr_writer *writer, uint64_t ns)
{
	return wr_duration_text(ns, writer->reading->settings->exact_times);
}

const char *wr_writer_chain(const struct wr_writer *writer, uint32_t named_chain)
{
	return wr_writer_text(writer, wr_short_chain(writer->chains, named_chain));
}

void wr_finding_add_detail(struct wr_finding *finding, uint32_t text)
{
	if (finding->detail_count < WR_MOST_DETAILS)
		finding->details[finding->detail_count++] = text;
	finding->first_route = finding->detail_count;
}

const char *wr_finding_sentence(struct wr_name_table *names, const struct wr_finding *finding)
{
	WR_AUTO_FREE char *sentence = wr_format("%s %s%s", wr_name_table_text(names, finding->who),
						wr_name_table_text(names, finding->verb),
						wr_name_table_text(names, finding->rest));

	return wr_name_table_text(names, wr_name_table_add_text(names, sentence));
}

const char *wr_finding_details(struct wr_name_table *names, const struct wr_finding *finding)
{
	WR_AUTO_FREE char *details = wr_strdup("");

	for (size_t i = 0; i < finding->detail_count; i++)
		wr_append(&details, "%s%s", i ? "; " : "",
			  wr_name_table_text(names, finding->details[i]));
	return wr_name_table_text(names, wr_name_table_add_text(names, details));
}
