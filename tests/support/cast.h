/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads and call chains that most made-up recordings share. */
#pragma once

enum {
	IDLE = 0,
	APP = 100,
	OTHER = 200,
};

#define NAP "nap;do_nanosleep;schedule"
#define READ "ksys_read;pipe_read;schedule"
