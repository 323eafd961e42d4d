/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tracepoint format texts: the spellings that kernels use, and damaged ones. */
#include "sources/perf/events/format.h"
#include "support/suite.h"

static bool parse(const char *line, struct wr_format *format)
{
	return wr_format_parse(text("name: probe\nID: 7\nformat:\n"
				    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
				    "\t%s\n\nprint fmt: \"%%d\", REC->x %% 0\n",
				    line),
			       8, format);
}

#define PLACE "\toffset:16;\tsize:4;"

static const struct {
	const char *line, *name;
	bool is_signed, dynamic, relative;
} sound[] = {
	{ "field:pid_t pid;" PLACE "\tsigned:1;", "pid", true },
	{ "field:pid_t pid;" PLACE, "pid" },
	{ "field:char comm[TASK_COMM_LEN];" PLACE "\tsigned:0;", "comm" },
	{ "field:__u8 saddr[sizeof(struct in_addr)];" PLACE "\tsigned:0;", "saddr" },
	{ "field:const char *const * argv;" PLACE "\tsigned:0;", "argv" },
	{ "field:char __attribute__((btf_type_tag(\"user\"))) * buf;" PLACE "\tsigned:0;", "buf" },
	{ "field:__data_loc char[] path;" PLACE "\tsigned:0;", "path", false, true },
	{ "field:__rel_loc char[] path;" PLACE "\tsigned:0;", "path", false, true, true },
	{ "field:int LOCAL_PR_FMT;" PLACE "\tsigned:0;", "LOCAL_PR_FMT" },
	{ "field:i\"t [ \x80( pid;" PLACE "\tsigned:0;", "pid" },
};

TEST_EACH(a_field_is_found_whatever_its_type, sound)
{
	struct wr_format format = { 0 };

	ck_assert(parse(row->line, &format));
	ck_assert_str_eq(format.name, "probe");
	ck_assert_uint_eq(format.id, 7);

	const struct wr_field field = wr_format_field(&format, row->name);

	ck_assert(field.offset == 16 && field.size == 4);
	ck_assert(field.is_signed == row->is_signed);
	ck_assert(field.dynamic == row->dynamic && field.relative == row->relative);
	wr_format_free(&format);
}

static const char *const damaged[] = {
	"field:;" PLACE,
	"field:int [;" PLACE,
	"field:];" PLACE,
	"field:int pid" PLACE,
	"field:int pid;\toffset:\x01;\tsize:4;",
	"field:int pid;\toffset:16;",
	"field:int pid;\toffset:4294967312;\tsize:4;",
	"field\x01int pid;" PLACE,
};

TEST_EACH(a_damaged_line_breaks_the_format, damaged)
{
	struct wr_format format = { 0 };

	ck_assert(!parse(*row, &format));
	wr_format_free(&format);
}
