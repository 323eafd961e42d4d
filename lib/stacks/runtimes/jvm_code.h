/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What lies at an address of a JVM's generated code, and what its methods are called. */
#pragma once

#include "stacks/runtimes/jvm_tables.h"

enum {
	/** A compiler inlines no deeper than this, by default. */
	WR_MOST_INLINED_METHODS = 24
};

struct wr_jvm_code {
	/** The size of its frame in words, with the return address; 0 if it keeps a frame pointer.
	 */
	uint32_t frame_size;
	/** The addresses of the methods that are running there, innermost first. None in a stub. */
	uint32_t count;
	uint64_t methods[WR_MOST_INLINED_METHODS];
};

bool wr_jvm_is_interpreter(const struct wr_jvm_tables *tables, uint64_t pc);
/** False if the address is in no blob of the code cache. Inlined methods are known at calls only.
 */
bool wr_jvm_code_at(const struct wr_jvm_tables *tables, uint64_t pc, struct wr_jvm_code *ret);
/** Such as "java.lang.Thread.sleep", for the caller to free; NULL if there is no method there. */
char *wr_jvm_method_name(const struct wr_jvm_tables *tables, uint64_t method);
