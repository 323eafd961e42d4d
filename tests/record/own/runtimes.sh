#!/bin/bash
# Record a real Go, Java or Node program: runtimes.sh WAITREPORT RUNTIME
# Only our own processes are recorded, in an empty environment, and no probe is added.
# shellcheck disable=SC2317 # The try_* functions are called by a computed name.
set -euo pipefail
waitreport=$(realpath "$1") runtime=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

skip() {
	echo "Skipped: $*" >&2
	exit 77
}

record() {
	env -i "PATH=$PATH" "HOME=$folder" "$waitreport" record --no-probe "$@" >printed 2>said
	! grep -q 'will have\|^Wrote .* with perf' said || skip "tracepoints may not be recorded here: $(head -n 1 said)"
}

# expect PATTERN ARGUMENT...
expect() {
	"$waitreport" "${@:2}" >shown 2>&1
	grep -qE -- "$1" shown || { echo "waitreport ${*:2} does not show $1" && cat said shown && exit 1; } >&2
}

try_go() {
	cat >p.go <<-'END'
		package main
		import "syscall"
		//go:noinline
		func readLedger() { pause := syscall.NsecToTimespec(3e8); for syscall.Nanosleep(&pause, &pause) != nil {} }
		func main() { readLedger() }
	END
	CGO_ENABLED=0 GOCACHE=$folder/cache go build -ldflags='-s -w' p.go
	record ./p
	expect 'runtime.goexit;runtime.main;main.main;main.readLedger;syscall.Nanosleep;' --csv
	expect 'slept in main.readLedger <- main.main' why
	expect 'goroutine' locks
}

try_java() {
	[[ $(uname -m) == x86_64 ]] || skip "only a JVM for x86-64 can be read"
	cat >Shop.java <<-'END'
		public class Shop {
		    static void audit() { try { Thread.sleep(100); } catch (InterruptedException e) {} }
		    static synchronized void refresh() { audit(); }
		    public static void main(String[] words) throws Exception {
		        java.util.concurrent.ExecutorService pool = java.util.concurrent.Executors.newFixedThreadPool(3);
		        for (int i = 0; i < 3; i++) pool.execute(Shop::refresh);
		        Thread.sleep(1000);
		        pool.shutdown();
		    }
		}
	END
	javac Shop.java
	# Interpreted; and compiled, with audit() inlined.
	for flags in -Xint '-Xcomp -XX:TieredStopAtLevel=1 -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Shop::*'; do
		read -ra words <<<"$flags"
		record --jit java "${words[@]}" Shop
		[[ ! -s printed && $(<said) != *'Picked up'* ]]
		expect 'java.lang.Thread.run;.*;Shop.refresh;Shop.audit;java.lang.Thread.sleep' --csv
		expect '^\[in Shop.refresh\],mutex,.*,false' locks --csv
		expect ',condvar,.*ThreadPoolExecutor.getTask.*,true' locks --csv
	done
}

try_node() {
	cat >p.js <<-'END'
		function slowJob() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500); }
		slowJob();
		console.log(process.pid, process.env.NODE_OPTIONS);
	END
	record node p.js
	expect 'record --jit' why
	expect 'coroutine' why
	env -i "PATH=$PATH" NODE_OPTIONS=--no-warnings "$waitreport" record --no-probe --jit node p.js >printed 2>said
	read -r pid options <printed
	rm "/tmp/perf-$pid.map"
	[[ $options == '--no-warnings --perf-'* && ! $(echo ./*.log) == ./isolate* ]]
	expect 'slept in slowJob \(p.js:1\)' why
	[[ $("$waitreport" why 2>&1) != *'no chain has'* ]]
}

command -v "${runtime/java/javac}" >/dev/null || skip "$runtime is not installed"
record true || skip "nothing may be recorded here: $(head -n 1 said)"
"try_$runtime"
