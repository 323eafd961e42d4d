/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/origins.h"

#include "base/alloc.h"
#include "base/name_list.h"
#include "stacks/values.h"

/** Whether a text starts with any of some starts, which have spaces between them. */
static bool starts_with_any(const char *text, const char *starts)
{
	for (size_t length; *starts; starts += length + (starts[length] == ' ')) {
		length = (size_t)(strchrnul(starts, ' ') - starts);
		if (*text == *starts && strncmp(text, starts, length) == 0)
			return true;
	}
	return false;
}

static bool is_engines_binary(const char *name)
{
	return wr_name_in(name, WR_NODE_BINARIES
			  " libuv libv8* libjvm libjava libjli libnio libnet python* libpython*") ||
	       (strstr(name, ".cpython-") &&
		wr_name_in(
			name,
			"select _socket _asyncio _queue _ssl fcntl _sqlite3 _posixsubprocess _multiprocessing"));
}

/** In a static program only its name shows a function of the C library. These are those that wait.
 */
static bool is_libcs_function(const char *function)
{
	return starts_with_any(function, "__ _IO_ pthread_") ||
	       wr_name_in(
		       function,
		       "_start start_thread clone clone3 syscall sleep usleep nanosleep clock_nanosleep pause sigsuspend sigwait sigwaitinfo sigtimedwait "
		       "read readv pread pread64 preadv write writev pwrite pwrite64 pwritev open open64 openat close fsync fdatasync msync sync flock fcntl fcntl64 lockf ioctl "
		       "fopen fopen64 fclose fread fwrite fgets fgetc getc getchar getline getdelim fputs puts fflush printf fprintf new_do_write "
		       "accept accept4 connect recv recvfrom recvmsg send sendto sendmsg sendfile getaddrinfo poll ppoll select pselect epoll_wait epoll_pwait "
		       "wait wait4 waitpid waitid system do_system popen pclose fork vfork posix_spawn sem_wait sem_timedwait sem_clockwait do_futex_wait semop semtimedop msgrcv "
		       "mtx_lock cnd_wait cnd_timedwait thrd_join thrd_sleep libc_start_main_stage2");
}

/** A Go function's name starts with the path of its package. */
static bool is_gos_function(const char *function)
{
	return starts_with_any(
		function,
		"syscall. sync. sync/ os. os/ io. io/ bufio. net. net/ time. context. fmt. log. log/ "
		"crypto/ database/ encoding/ compress/ path/ reflect. vendor/ golang.org/x/sys/ golang.org/x/net/");
}

/** A perf map has "void a.B.c(int)", and our own recorder "a.B.c". */
static const char *java_method_in(const char *function)
{
	const char *blank = strchr(function, ' '), *bracket = strchr(function, '(');

	return blank && bracket > blank && wr_ends_with(function, ")") &&
			       memchr(blank, '.', (size_t)(bracket - blank))
		       ? blank + 1
		       : NULL;
}

static enum wr_origin origin_of_method(const char *function)
{
	const char *method = java_method_in(function) ? java_method_in(function) : function;

	if (starts_with_any(method, "[Java StubRoutines") || strstr(method, "$$Lambda") ||
	    wr_name_in(method, "Interpreter call_stub"))
		return WR_ORIGIN_ENGINE;
	return starts_with_any(method, "java. javax. jdk. sun. com.sun.") ? WR_ORIGIN_STANDARD
									  : WR_ORIGIN_OWN;
}

/** What follows V8's word for the kind of code and its mark for the compiler; or NULL. */
static const char *javascript_in(const char *function)
{
	if (!starts_with_any(function,
			     "JS: LazyCompile: Function: InterpretedFunction: Script: Eval:"))
		return NULL;
	function = strchr(function, ':') + 1;
	return function + strspn(function, "~^*+'");
}

static enum wr_origin origin_of_jit_code(const char *function)
{
	const char *script = javascript_in(function);

	if (script)
		return strstr(script, " node:")           ? WR_ORIGIN_STANDARD
		       : strstr(script, "/node_modules/") ? WR_ORIGIN_PACKAGE
							  : WR_ORIGIN_OWN;
	if (!wr_starts_with(function, "py::"))
		return starts_with_any(function, "Builtin: BytecodeHandler: Stub: Handler: RegExp:")
			       ? WR_ORIGIN_ENGINE
			       : origin_of_method(function);
	if (strstr(function, "/site-packages/") || strstr(function, "/dist-packages/"))
		return WR_ORIGIN_PACKAGE;
	return strstr(function, "/lib/python3") || strstr(function, "/lib64/python3") ||
			       strstr(function, ":<frozen ")
		       ? WR_ORIGIN_STANDARD
		       : WR_ORIGIN_OWN;
}

enum wr_origin wr_origin_of(const struct wr_frame *frame)
{
	const char *function = frame->function, *binary = wr_basename(frame->binary);

	if (frame->kernel)
		return WR_ORIGIN_OWN;
	if (starts_with_any(binary,
			    "libc. libc- libpthread libstdc++ libc++ ld- libgcc_s librt [vdso]") ||
	    is_libcs_function(function) ||
	    starts_with_any(function, "std:: core:: alloc:: <std:: <core:: <alloc::"))
		return WR_ORIGIN_SYSTEM;
	if (is_engines_binary(binary) || starts_with_any(function, "runtime. runtime/ internal/"))
		return WR_ORIGIN_ENGINE;
	if (is_gos_function(function))
		return WR_ORIGIN_STANDARD;
	return origin_of_jit_code(function);
}

/** "NAME PATH:LINE:COLUMN", where the name may be empty and the path may have blanks. */
static char *plain_javascript(const char *script)
{
	const char *path = strstr(script, " /") ? strstr(script, " /") : strrchr(script, ' ');
	WR_AUTO_FREE char *place = path ? wr_strdup(wr_basename(path + 1)) : NULL;
	char *column = place ? strrchr(place, ':') : NULL;

	if (!place)
		return *script ? wr_strdup(script) : NULL;
	if (column && strchr(place, ':') != column)
		*column = '\0';
	return path == script ? wr_format("[anonymous] (%s)", place)
			      : wr_format("%.*s (%s)", (int)(path - script), script, place);
}

char *wr_plain_jit_name(const char *function)
{
	const char *script = javascript_in(function), *method = java_method_in(function);
	const char *name = wr_starts_with(function, "py::") ? function + strlen("py::") : NULL;
	const char *path = name ? strchr(name, ':') : NULL;

	if (script)
		return plain_javascript(script);
	if (path)
		return wr_format("%.*s (%s)", (int)(path - name), name, wr_basename(path + 1));
	return method && !strstr(function, "::") ? wr_strndup(method, strcspn(method, "(")) : NULL;
}
