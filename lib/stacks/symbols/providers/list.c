/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/providers/list.h"

/*
 * One line for each provider. Among those that serve one kind of binary, the better comes first,
 * and if none has names, the user is given the first one's reason. Their messages come in this
 * order too.
 */
#define EACH_PROVIDER(X)                                                                           \
	X(wr_kernel_provider)                                                                      \
	X(wr_elf_symtab_provider)                                                                  \
	X(wr_debug_file_provider)                                                                  \
	X(wr_mini_debug_info_provider)                                                             \
	X(wr_go_provider)                                                                          \
	X(wr_elf_exports_provider)                                                                 \
	X(wr_embedded_symbols_provider)                                                            \
	X(wr_embedded_function_provider)                                                           \
	X(wr_java_provider)                                                                        \
	X(wr_jitdump_provider)                                                                     \
	X(wr_perf_map_provider)                                                                    \
	X(wr_kernel_module_provider)

#define DECLARATION(provider) extern const struct wr_provider provider;
#define ADDRESS(provider) &(provider),

EACH_PROVIDER(DECLARATION)

static const struct wr_provider *const providers[] = { EACH_PROVIDER(ADDRESS) };

const struct wr_provider_list wr_all_providers = { providers, WR_COUNT(providers) };
