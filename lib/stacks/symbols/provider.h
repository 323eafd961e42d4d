/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one interface through which all symbol names come.
 *
 * A provider knows one place where names are kept, such as an ELF symbol table or a JIT compiler's
 * map file. Each is one file in providers/ and one line in providers/list.c. When a binary's names
 * are first wanted, the providers that serve its kind are asked in the order of that list, until
 * one of them has all its names. What they read goes into one table for the binary.
 *
 * A provider that gives no names says why, as an enum wr_problem. After the last frame has been
 * named it gets these failures back, so that it can tell the user what to do in one message.
 */
#pragma once

#include "base/diag.h"
#include "stacks/binaries/binaries.h"
#include "stacks/symbols/table.h"

struct wr_kernel;

/** What providers have to work with. It is the same for all binaries of a recording. */
struct wr_provider_context {
	const struct wr_stacks_options *options;
	struct wr_binaries *binaries;
	struct wr_kernel *kernel;
	struct wr_diag *diag;
};

/** The question that a provider is asked: the functions, or the variables, of one binary. */
struct wr_symbol_query {
	const struct wr_provider_context *context;
	struct wr_binary *binary;
	enum wr_symbol_kind kind;
	/**
	 * NULL at first. A provider stores here whatever its names point into, as soon as it has
	 * allocated that. It is there in later calls for this binary and kind, and in release().
	 */
	void *kept;
};

/** How a provider's read() went. */
struct wr_symbol_reading {
	/** Why it has no names for the binary, or WR_PROBLEM_NONE. */
	enum wr_problem problem;
	/** It has all the names that there are, so the providers after it need not be asked. */
	bool complete;
};

/** What an address is called. The strings live as long as the providers' context. */
struct wr_symbol_name {
	/** NULL if the address has no name. */
	const char *text;
	/** How far the address lies from the start of the symbol. */
	uint64_t offset;
	/** For kernel code, the module in which the name was found, such as "[ext4]"; or NULL. */
	const char *module;
	/** The text is not a linker's symbol, so it is shown as it is and never demangled. */
	bool verbatim;
	/** Why the binary gave no names. An address that only lies between symbols is no problem.
	 */
	enum wr_problem problem;
};

/** A binary in which a name was wanted, and for which one provider had none. */
struct wr_provider_failure {
	const struct wr_binary *binary;
	enum wr_problem problem;
	/** Another provider had names for it. */
	bool covered;
};

/** In the order in which they came up, each binary once. */
struct wr_provider_failures {
	WR_VEC(struct wr_provider_failure) all;
};

/** A provider has read(), find() or both. Any function may be NULL. */
struct wr_provider {
	/** The kinds of binary that it is asked about: WR_SERVES(a) | WR_SERVES(b). */
	uint32_t serves;
	/** Whether it is asked for variables too, and not only for functions. */
	bool has_variables;
	/**
	 * Add the binary's symbols to `table`, in any order, at the addresses that
	 * wr_binary_address() gives. It is called at most once for a binary and a kind of symbol.
	 */
	struct wr_symbol_reading (*read)(struct wr_symbol_query *query, struct wr_symbols *table);
	/** Name an address that the table does not: for names that cannot be listed beforehand. */
	struct wr_symbol_name (*find)(struct wr_symbol_query *query, uint64_t address);
	/** Free a query's `kept`. It is not called for NULL. */
	void (*release)(void *kept);
	/** Add to the diagnostics what the user can do about its failures, which may be none. */
	void (*explain)(const struct wr_provider_context *context,
			const struct wr_provider_failures *failures);
};

#define WR_SERVES(binary_kind) (UINT32_C(1) << (binary_kind))
/** The kinds of binary that are ELF files in user space. */
#define WR_SERVES_ELF (WR_SERVES(WR_BINARY_FILE) | WR_SERVES(WR_BINARY_VDSO))

/** Providers, in the order in which they are asked. */
struct wr_provider_list {
	const struct wr_provider *const *all;
	size_t count;
};
