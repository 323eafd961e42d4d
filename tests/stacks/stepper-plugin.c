/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library that the stepping program loads. */
int call_back(int (*function)(int), int argument);

int call_back(int (*function)(int), int argument)
{
	return function(argument) + 1;
}
