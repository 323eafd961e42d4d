waitreport(1)

# NAME

waitreport - tell why a program is slow when it is not using the CPU

# SYNOPSIS

*waitreport record* [_OPTION_...] {*--* _COMMAND_... | *-p* _PID_ | *-a*}

*waitreport pack* [_OPTION_...] [_FILE_]

*waitreport* [_VIEW_] [_OPTION_...] [_FILE_...]

*waitreport diff* [_OPTION_...] _BEFORE_ _AFTER_

*waitreport diff* [_OPTION_...] *--before* _FILE_... *--after* _FILE_...

# DESCRIPTION

waitreport reads a recording, its own or one of *perf-record*(1), and gives the time that threads
spent waiting, in nanoseconds. Each figure is exact, or is marked as an upper
bound (<=), a lower bound (>=) or a sum of both (~).

_FILE_ is perf.data by default, and - is standard input. Several files are summed,
and the pieces of one recording are joined. One that is given twice, also as a
copy, counts once. Results go to standard output, and
all else to standard error. A recording that cannot answer a view gets the
command line that would.

A thread is always in one of ten states: running, sleep, blocked, iowait,
stopped, idle, waiting (of a kind that was not recorded), runqueue, preempted
and unknown. All but the first and the last are waits.

# VIEWS

*report*
	Wait time by call chain. This is the default. Its text folds deep recursion.

*why*
	What held a program up, with each wait followed to its cause. For a program
	that ends, that is its critical path; for a server, the time of the threads
	that did the work. *--tid* and *--comm* ask for the path of one thread.

*requests*
	How long requests took, as the syscalls on sockets show them: those that were
	sent, those that were served, and the turns of event loops. It says where the
	time of the typical and of the slow ones went. *--slowest* lists single ones,
	each with its critical path. *--min-wait* and *--max-wait* pick requests by
	their length.

*waits*
	Single waits with their wakers, in the order of their ends.

*threads*
	Each thread's lifetime, split into the ten states; and how long a cgroup's CPU
	quota throttled it.

*syscalls*
	Wall time in syscalls, split into waiting and running.

*files*
	Time in syscalls by file, socket, pipe and epoll set.

*locks*
	Contention on mutexes, semaphores, latches and file locks, with who released
	them; and deadlocks, with the owner of each lock.

*cpu*
	The tasks and interrupts that took the CPU, migrations, and histograms.

*diff*
	The change in wait time between two recordings, or two sets of runs, by call
	chain.

*info*
	What a recording holds and lacks, and how to make a better one.

# OPTIONS

Options cannot be abbreviated. Lists have commas between their items, and may have
spaces. A _TIME_ has a unit: ns, us, ms or s.

## Input and output

*-i*, *--input* _FILE_
	A recording.

*-o*, *--output* _FILE_
	Write here, in the format that the extension names. One that names a format
	which waitreport lacks, such as .svg, needs *--format*. The file is replaced
	only on success, and never if it is a recording.

*--format* _FORMAT_
	text, csv or json. *report* and *why* also have html, folded, pprof and trace,
	and *diff* has folded.

*--csv*
	Short for *--format csv*.

*--ns*
	In text, give times in nanoseconds.

*--color* _WHEN_
	auto, always or never.

*--strict*
	Exit with 1 if there is a warning.

*-q*, *--quiet*
	Leave out notes and progress, but not warnings.

*-h*, *--help*
	Show the options; after a view's name, that view's.

*-V*, *--version*
	Show the version.

## Filters

There is a warning for each id, name or function that is in no input, for a window
outside them all, and if these together leave nothing. There is none if the
threads merely have no waits of some state or length.

*-a*, *--all*
	Show every thread of a system-wide recording, not only the command's; and idle
	kernel threads too.

*--pid* _PID_,...
	Only these processes.

*--tid* _TID_,...
	Only these threads.

*--comm* _NAME_,...
	Only threads with these names. A name of over 15 bytes matches its cut form.

*--state* _STATE_,...
	Only these states.

*--time* _START_,_STOP_
	Only this window, in seconds of the recording's clock (52.5,53) or since its
	start (+1,+1.5). Either may be empty. It includes _START_ and not _STOP_. Times
	are cut to fit, and a syscall counts in the window where it begins, so adjacent
	windows add up to the whole.

*--min-wait* _TIME_
	Only waits at least this long.

*--max-wait* _TIME_
	Only waits at most this long.

*--focus* _FUNCTION_
	Only waits under this function. \* and ? match as in a shell.

*--ignore* _FUNCTION_
	No waits under this function.

## Symbols

*--symfs* _FOLDER_
	Find the recorded machine's files under here.

*--kallsyms* _FILE_
	A copy of its /proc/kallsyms.

*-k*, *--vmlinux* _FILE_
	Its kernel image.

*--buildid-dir* _FOLDER_
	perf's build-id cache.

*--inline*
	Show inlined calls as frames.

*--lines*
	Show each frame's source file and line.

*--no-demangle*
	Leave C++ and Rust names mangled.

## Options of some views

*--by* _WHAT_
	Sum by thread, process or name (report, threads, syscalls, files, cpu).

*--percent-limit* _PCT_
	In text, fold away what is below this share; 0.5 by default (report, why,
	files, locks, cpu, diff).

*--callers*
	Start the graph at the outermost frame (report).

*--wakers*
	Continue each chain with its waker's (report).

*--wall*
	Add running time, by the chains of CPU samples (report).

*--slowest* _N_
	Only the _N_ longest requests, waits or calls (requests, waits, syscalls).

*--each*
	List single calls (syscalls).

*--subsystems*
	Sum waits by part of the kernel (syscalls).

*--histogram*
	Only the histograms (cpu).

*--asleep*
	Also list who had the CPU while the threads slept (cpu).

*--fail-over* _LIMIT_
	Exit with 3 if a chain's wait time grew by more than this, such as 10% or
	50ms (diff).

*--fail-over-count* _N_
	Exit with 3 if a chain's number of waits grew by more than this, such as 10%
	or 20 (diff).

*--before* _FILE_...
	Repeated runs, in place of _BEFORE_. It takes every word up to the next
	option, and may be given again. Each figure is the median of the runs, and a
	limit fails only growth that stands clear of their spread (diff).

*--after* _FILE_...
	The same in place of _AFTER_ (diff).

# RECORDING

*record*
	Records the events that the views need, as far as this kernel has them. The
	result is one perf.data, with call chains and their names, that reads the same
	on any machine. It holds command lines, paths and addresses, but no stack bytes.

*pack*
	Makes such a file of any recording, by default _FILE_.packed. It takes *-o*,
	*-q*, *--inline*, *--lines* and the options that find symbols.

After a run that succeeds, the earlier _FILE_ becomes _FILE_.old. A run that fails
leaves both alone, and keeps what it recorded as _FILE_.failed.

*record* takes *-o*, *-q*, *-h* and the options below. Any other is passed to
*perf record*, which then does the recording.

*-p*, *--pid* _PID_,...
	Record these running processes and their descendants.

*-a*, *--all-cpus*
	Record the whole machine.

*--duration* _TIME_
	Stop after this long. Ctrl-C stops too.

*--max-size* _SIZE_
	Stop before the file is larger than this, such as 100M.

*--last* _TIME_
	Keep only the latest stretch of this length, in memory until the end.

*--until-wait* _TIME_
	Stop once a wait that is not idle has lasted this long.

*--no-syscalls*
	For busy machines: record no syscall events. Waits keep their syscall and target.

*--light*
	The same, with chains from frame pointers.

*--stack-size* _SIZE_
	Unwind this much of each stack, up to 64K. The default is 8K.

*--cpu*
	Add what the *cpu* view needs: all CPUs, and interrupts.

*--wall*
	Add CPU samples.

*--min-wait* _TIME_
	Save what the kernel can on shorter waits.

*--jit*
	Have Node and Python 3.12 or later name their functions. Java and Go need nothing.

*--no-probe*
	Add no kernel probe for the paths of files.

*--dry-run*
	Print the perf line instead of recording.

A file that perf wrote holds copies of the programs' stacks, and so perhaps their
secrets. *pack* leaves those out.

# EXIT STATUS

0 with a result, perhaps with warnings; 1 without one; 2 for wrong usage; 3 if
*diff* found a regression. *record* exits with its command's status.

# ENVIRONMENT

*NO_COLOR*
	If set, turns colour off.

*PERF*
	If set, *record* runs this perf in place of its own recorder.

*PERF_BUILDID_DIR*
	perf's build-id cache, in place of ~/.debug.

*TMPDIR*
	Where a compressed or piped perf.data is copied to.

# EXAMPLES

Find what held a build up:

```
waitreport record -- make -j8
waitreport why
```

See where a running process waits, as a page for a browser:

```
waitreport record -p 1234 --duration 10s
waitreport -o report.html
```

Read a recording from another machine:

```
waitreport --symfs root/ --kallsyms kallsyms server.data
```

# SEE ALSO

*perf-record*(1), *strace*(1). The pages in the source's docs folder describe every
column and format.
