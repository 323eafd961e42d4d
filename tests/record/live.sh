#!/bin/bash
# Record for real, where that is allowed: live.sh WAITREPORT WAITERS
# Only our own processes are recorded, in an empty environment, and no probe is added.
set -euo pipefail
waitreport=$(realpath "$1") waiters=$(realpath "$2")
folder=$(mktemp -d)
subject=
trap '[[ -z $subject ]] || kill "$subject"; rm -rf "$folder"' EXIT
cd "$folder"

bare=(env -i "PATH=$PATH" "HOME=$folder")

skip() {
	echo "Skipped: $*" >&2
	exit 77
}

fail() {
	echo "$*" >&2
	tail -n 40 said ./*.csv >&2
	exit 1
}

record() {
	"${bare[@]}" "$waitreport" record --no-probe -N -m 4M "$@" 2>said
}

view() {
	"${bare[@]}" "$waitreport" "$1" --csv -q >"$1.csv"
}

# expect VIEW PATTERN
expect() {
	grep -qE -- "$2" "$1.csv" || fail "no row of $1 matches: $2"
}

command -v perf >/dev/null || skip "perf is not installed"
"${bare[@]}" perf record -N -m 4M --no-bpf-event --switch-events -e sched:sched_switch \
	-e raw_syscalls:sys_enter -o trial.data true >said 2>&1 ||
	skip "perf may not record tracepoints here: $(head -n 3 said | tr '\n' ' ')"
[[ $(record --dry-run true) != *" -a "* ]] || skip "this kernel would have to be recorded whole"

status=0
record -- sh -c 'sleep 0.3; exit 7' || status=$?
((status == 7)) || fail "the exit status is $status, not the command's 7"
grep -q 'sleep slept .*(timer)' said || fail "the summary does not name the sleep"
perf script --no-inline -G 2>/dev/null >perf.csv
expect perf sched:sched_switch
for parser in /usr/lib/*/libexec/hotspot-perfparse[r]; do
	[[ ! -x $parser ]] || "$parser" --input perf.data --output /dev/null 2>/dev/null ||
		fail "Hotspot cannot read the recording"
done
view waits
# The timer starts a moment before the switch, and nothing bounds how late it may be.
awk -F, '$3 == "sleep" && $7 == "sleep" && $8 == "exact" { sum += $2 } END { exit sum < 2e8 }' waits.csv ||
	fail "the sleep of 300 ms is missing"

mkfifo ready
"${bare[@]}" "$waiters" hung >ready </dev/null &
subject=$!
read -r tcp udp <ready
record -p "$subject" --duration 200ms || fail "the attach failed"
view report
view files
view locks
expect report '^tcp,.*,sleep,at-least,end,read,'
expect files "tcp 127.0.0.1:[0-9]+ -> 127.0.0.1:$tcp"
expect files "udp bound to 127.0.0.1:$udp"
! grep -q unix_diag /proc/kallsyms || expect files 'unix to waiters.sock'
expect files 'pipe:\[[0-9]+\]'
expect files 'epoll of fd 25 \(eventfd\)'
expect files 'fds 27 \(eventfd\), 28 \(eventfd\)'
expect locks '^first_lock,'
expect locks '^second_lock,.*,[0-9][0-9]*,false'
# Elsewhere the first return address is in a register that /proc does not show.
[[ $(uname -m) != x86_64 ]] || expect report '^pipe,.*;take;'
