/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whose code a frame is. People look for their own, so a short chain passes over that of the C
 * library, of a language's standard library and of an interpreter.
 */
#pragma once

#include "model/frame.h"

/** From the most telling to the least. */
enum wr_origin {
	WR_ORIGIN_OWN,
	/** A Python or Node package that was installed. A program may itself be one. */
	WR_ORIGIN_PACKAGE,
	/** The standard library of Go, Java, Node or Python. */
	WR_ORIGIN_STANDARD,
	/** Their runtimes and interpreters. */
	WR_ORIGIN_ENGINE,
	/** The libraries of C, C++ and Rust. */
	WR_ORIGIN_SYSTEM,
};

enum wr_origin wr_origin_of(const struct wr_frame *frame);
/**
 * A JIT compiler's name for a function, as a person would say it: "JS:~load /srv/app.js:12:3"
 * becomes "load (app.js:12)". NULL for any other name. The caller frees it.
 */
char *wr_plain_jit_name(const char *function);
