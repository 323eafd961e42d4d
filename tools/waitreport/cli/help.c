/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/help.h"

#include "views/command.h"

void print_option(FILE *out, char letter, const char *name, const char *value, const char *help)
{
	WR_AUTO_FREE char *usage =
		wr_format("%c%c%c --%s %s", letter ? '-' : ' ', letter ? letter : ' ',
			  letter ? ',' : ' ', name, value ? value : "");

	fprintf(out, "  %-25s %s\n", usage, help);
}

static void print_options(FILE *out, const struct command *command)
{
	const char *section = NULL;

	for (const struct option_spec *spec = option_specs; spec < option_specs + option_spec_count;
	     spec++) {
		section = spec->section ? spec->section : section;
		if (!option_applies(spec, command))
			continue;
		if (section)
			fprintf(out, "\n%s:\n", section);
		section = NULL;
		print_option(out, spec->letter, spec->name, spec->value, spec->help);
	}
}

void print_help(FILE *out, const struct options *options)
{
	const struct command *command = options->command;
	WR_AUTO_FREE char *formats = format_list(command_formats(command));

	if (options->view_named) {
		fprintf(out, "Usage: waitreport %s [OPTIONS] %s\n\nShows %s.\n",
			command->view->name, command->operands ? command->operands : "[FILE...]",
			command->summary);
	} else {
		fputs("Usage: waitreport [VIEW] [OPTIONS] [FILE...]\n"
		      "       waitreport record [OPTIONS] -- COMMAND...   (see record --help)\n"
		      "       waitreport pack [OPTIONS] [FILE]             (see pack --help)\n\n"
		      "Tells why a program is slow when it is not using the CPU, from its own recording or perf's.\n"
		      "Several files are summed, and the pieces of one recording are joined.\n\nViews:\n",
		      out);
		for (size_t i = 0; i < command_count; i++)
			fprintf(out, "  %-10s %s%s\n", commands[i]->view->name,
				commands[i]->summary, i ? "" : " (the default)");
	}
	print_options(out, command);
	fprintf(out, "\nFormats: %s.\n", formats);
	fprintf(out, "\nExamples:\n%s", command->examples);
	fputs("\nExit status: 0 with a result, 1 without one, 2 for wrong usage, 3 for a regression.\n",
	      out);
}
