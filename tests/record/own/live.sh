#!/bin/bash
# Record for real without perf, where that is allowed: live.sh WAITREPORT SUBJECTS
# Only our own processes are recorded, in an empty environment, and no probe is added.
set -euo pipefail
waitreport=$(realpath "$1") subjects=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "$subjects" subjects

fail() {
	echo "$*" >&2
	tail -n 40 said ./*.csv >&2
	exit 1
}

# There is no perf in this PATH.
record() {
	env -i PATH=/nowhere "HOME=$folder" "$waitreport" record --no-probe "$@" 2>said
}

# expect VIEW PATTERN [LEAST_ROWS]
expect() {
	"$waitreport" "$1" --csv -q >"$1.csv"
	(($(grep -cE -- "$2" "$1.csv") >= ${3:-1})) || fail "fewer than ${3:-1} rows of $1 match: $2"
}

if ! record -- ./subjects secret || grep -q 'will have\|^Wrote .* with perf' said; then
	echo "Skipped: tracepoints may not be recorded here: $(head -n 1 said)" >&2
	exit 77
fi
grep -q "^Wrote perf.data .* with waitreport's own recorder" said || fail "it does not say who recorded"
if command -v perf >/dev/null; then
	perf script --no-inline -F ip,sym >perf.csv 2>/dev/null
	grep -qw secret perf.csv || fail "perf script shows no chain"
	perf script -D >plain.txt 2>/dev/null
	grep -q PERF_RECORD_SAMPLE plain.txt || fail "perf dumps no samples"
	! grep -q ustack plain.txt || fail "a sample has a stack dump"
fi
! grep -qa hwntgr2 perf.data* || fail "bytes of the stack were stored"
expect report ';secret;nap;'
mv subjects moved
rm perf.data.waitreport
"$waitreport" report --csv --strict 2>said | cmp -s - report.csv || fail "the file alone reads otherwise"
mv moved subjects

status=0
record -- /bin/sh -c 'exit 7' || status=$?
((status == 7)) || fail "the exit status is $status, not the command's 7"

record -- ./subjects brief_lives
expect report ',sleep,.*;brief_thread;nap;' 50
expect report ',sleep,.*;brief_child;nap;' 50

mkfifo queue
for mode in '' --no-syscalls; do
	record $mode -- ./subjects heap_poll queue
	expect files '20 \(eventfd\), 21 \([^)]*queue\)'
	expect threads 'subjects heap_poll queue'
done

record --last 500ms --until-wait 300ms -- ./subjects stall
grep -q 'waited for .* which ended the recording' said || fail "the stall is not named"
expect locks '^the_lock,mutex,'
expect report ',at-least,.*;idle_worker;'
! grep -q ';early;' report.csv || fail "the start was not dropped"

mkfifo ready input
env -i ./subjects family <input >ready &
exec 3>input
read -r _ <ready
record -p $! --duration 500ms 3>&- || fail "the attach failed"
exec 3>&-
wait
expect threads '^subjects,' 3

# With few descriptors, it does without the syscall events.
env -i ./subjects family <input >ready &
exec 3>input
read -r _ <ready
(ulimit -n $((30 + 16 * $(getconf _NPROCESSORS_ONLN))) && record -p $! --duration 200ms 3>&-) ||
	fail "the attach with few descriptors failed"
exec 3>&-
wait
expect threads '^subjects,' 3
