/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A perf.data file, through the command itself. The input's checksum picks the view, the format
 * and the options, so that any recording is a seed and any finding is a recording.
 */
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "fuzz.h"
#include "views/command.h"

/** The command's main(), under another name. */
int command_main(int argc, char **argv);

static const char *const extras[] = {
	"--all",          "--inline",        "--lines",      "--ns",      "--time=+1ms,+200ms",
	"--min-wait=1us", "--by=name",       "--by=process", "--callers", "--wakers",
	"--slowest=3",    "--ignore=*read*", "--wall",       "--asleep",  "--each",
	"--subsystems",
};

typedef WR_VEC(const char *) words;

static size_t pick(uint32_t *dice, size_t count)
{
	*dice = *dice * 1664525 + 1013904223;
	return (*dice >> 16) % count;
}

static bool view_takes(const struct command *view, const char *option)
{
	const size_t length = strcspn(option + 2, "=");

	for (size_t i = 0; i < option_spec_count; i++)
		if (strlen(option_specs[i].name) == length &&
		    memcmp(option_specs[i].name, option + 2, length) == 0)
			return option_applies(&option_specs[i], view);
	return false;
}

static enum format choose_words(uint32_t dice, words *line)
{
	const struct command *view = commands[pick(&dice, command_count)];
	enum format format;

	do
		format = (enum format)pick(&dice, FORMAT_COUNT);
	while (!(command_formats(view) & FORMAT_BIT(format)));
	wr_vec_push(line, "waitreport");
	wr_vec_push(line, view->view->name);
	wr_vec_push(line, "--format");
	wr_vec_push(line, format_name(format));
	wr_vec_push(line, "--symfs=symfs");
	wr_vec_push(line, "--kallsyms=kallsyms");
	wr_vec_push(line, "--output=output");
	for (size_t i = 0; i < WR_COUNT(extras); i++)
		if (!pick(&dice, 4) && view_takes(view, extras[i]))
			wr_vec_push(line, extras[i]);
	return format;
}

static bool is_utf8(char *text, size_t size)
{
	static iconv_t converter;
	size_t room = 4 * size;
	WR_AUTO_FREE char *wide = wr_alloc(room + 1, 1);
	char *next = wide;

	if (!converter)
		converter = iconv_open("WCHAR_T", "UTF-8");
	return iconv(converter, &text, &size, &next, &room) != (size_t)-1;
}

static void check_output(enum format format)
{
	size_t size;
	WR_AUTO_FREE char *text = wr_read_file("output", 1024 * WR_MIB, &size);

	require(text);
	if (FORMAT_BIT(format) & TABLE_FORMATS)
		require(is_utf8(text, size) && !memchr(text, '\033', size));
	unlink("output");
}

void fuzz(const uint8_t *bytes, size_t size)
{
	words line = { 0 };
	const enum format format = choose_words((uint32_t)crc32_z(0, bytes, size), &line);
	const char *path = input_file(bytes, size);

	for (size_t i = 0; i < wr_max(wr_view_named(line.data[1])->inputs, 1); i++)
		wr_vec_push(&line, path);
	wr_vec_each(word, &line)
		fprintf(stderr, "%s%c", *word, word == &line.data[line.count - 1] ? '\n' : ' ');
	if (command_main((int)line.count, (char **)line.data) == EXIT_RESULT)
		check_output(format);
	else
		require(access("output", F_OK) < 0);
	wr_vec_free(&line);
}
