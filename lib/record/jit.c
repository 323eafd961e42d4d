/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/jit.h"

static void add_options(wr_words *settings, const char *name, const char *options)
{
	const char *before = getenv(name);

	wr_words_add(settings, "%s=%s%s%s", name, before ? before : "",
		     before && *before ? " " : "", options);
}

void wr_jit_environment(wr_words *settings, bool reads_jvms)
{
	// With --perf-basic-prof itself, Node leaves a log in the current folder.
	add_options(settings, "NODE_OPTIONS",
		    "--perf-basic-prof-only-functions --interpreted-frames-native-stack");
	wr_words_add(settings, "PYTHONPERFSUPPORT=1");
	// Before Java 17, a JVM would refuse to start with the last of these.
	if (!reads_jvms)
		add_options(
			settings, "JAVA_TOOL_OPTIONS",
			"-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit");
}
