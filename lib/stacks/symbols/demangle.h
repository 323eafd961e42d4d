/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Compilers encode a function's scope and types in its symbol. Demangling turns that back into a
 * name.
 */
#pragma once

/** A C++, Rust or D symbol as people write it, without parameters, to be freed. Else NULL. */
char *wr_demangle(const char *symbol);
