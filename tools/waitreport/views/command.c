/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views/command.h"

#define ADDRESS(name) &name##_command,

const struct command *const commands[] = { WR_EACH_VIEW(ADDRESS) };
const size_t command_count = WR_COUNT(commands);

const struct command *command_named(const char *name)
{
	for (size_t i = 0; i < command_count; i++)
		if (wr_equal(name, commands[i]->view->name))
			return commands[i];
	return NULL;
}
