#!/bin/sh
# Runs as root in a throw-away guest, for scripts/test-in-guests. It changes sysctls and mounts.
# It records in memory, as the guest's disk is slow, and leaves the results in /data/out.
[ "$(hostname)" = lab ] || { echo "This is only for a guest." >&2 && exit 1; }
out=/data/out
tracing=/sys/kernel/tracing
mkdir -p $out /tmp/work /etc
chmod 777 /tmp /tmp/work
cp -r /data/bin /tmp/bin
chmod -R a+rX /tmp/bin
PATH=/tmp/bin:$PATH
cd /tmp/work || exit

# record NAME ARGUMENT...
record() {
	name=$1
	shift
	echo "recording $name"
	waitreport record -o "$name.data" "$@" >"$out/$name.truth" 2>"$out/$name.err"
	echo $? >"$out/$name.status"
}

# view NAME VIEW [OPTION...]
view() {
	name=$1 view=$2
	shift 2
	waitreport "$view" --csv "$@" "$name.data" >"$out/$name.$view" 2>>"$out/$name.notes"
}

# start_waiters MODE: sets $waiters
start_waiters() {
	waiters "$1" >"$out/$1.ports" &
	waiters=$!
	until [ -s "$out/$1.ports" ]; do sleep 0.2; done
}

# interrupt NAME SIGNAL: send it to a recording of the server
interrupt() {
	echo "recording $1"
	waitreport record -o "$1.data" -p $waiters 2>"$out/$1.err" &
	until grep -q . "$out/$1.err"; do sleep 0.2; done
	cp $tracing/kprobe_events "$out/$1.probes-during"
	sleep 1
	kill "-$2" $!
	wait $!
	echo $? >"$out/$1.status"
	while grep -qsxE 'perf|probe-keeper' /proc/[0-9]*/comm; do sleep 0.2; done
	cp $tracing/kprobe_events "$out/$1.probes-after"
}

# as_user NAME ARGUMENT...
as_user() {
	name=$1
	shift
	echo "recording $name"
	su user -c "PATH=$PATH; waitreport record -o $name.data $*" >"$out/$name.truth" 2>"$out/$name.err"
	echo $? >"$out/$name.status"
	[ ! -f "$name.data" ] || view "$name" report
}

# Run the commands that the first message of a recording gives.
follow_advice() {
	eval "$(sed -n '/run: /{s/.*run: //;s/sudo //g;p;q}' "$out/$1.err")" >/dev/null
}

# The kernel patches its code to turn an event on or off. QEMU may go on running the old code on
# another CPU, which crashes the guest. So patch with one CPU, and keep the events in use.
second_cpu() {
	echo "$1" >/sys/devices/system/cpu/cpu1/online
}

# Debian 11 has its perf under the kernel's version.
[ -e /usr/bin/perf ] || ln -s /usr/bin/perf_* /usr/bin/perf
events=$(waitreport record --dry-run --cpu true 2>/dev/null | grep -oE '[a-z_]+:[a-z0-9_]+' | tr '\n' ,)
cp /usr/bin/perf /tmp/bin/holder
second_cpu 0
holder stat -o /dev/null -e "${events}sched:sched_stat_sleep,sched:sched_stat_blocked,cs" \
	sh -c 'touch /tmp/held; exec sleep 1000' </dev/null &
until [ -f /tmp/held ]; do sleep 0.2; done
second_cpu 1

uname -r >$out/kernel
record by-perf -N -- scenes sleeps
view by-perf report
mv /usr/bin/perf /usr/bin/no-perf
record sleeps -- scenes sleeps
mv /usr/bin/no-perf /usr/bin/perf
view sleeps report
view sleeps threads
view sleeps syscalls
perf script --no-inline -i sleeps.data >$out/sleeps.perf 2>&1
record files -- scenes files
view files files
record locks -- scenes locks
view locks locks
record chain -- scenes chain
view chain why
record thief --cpu -- scenes thief
view thief cpu --comm victim
view thief threads
record light --light -- scenes-fp sleeps
view light report
record wall --wall -- scenes chain
view wall report --wall
eval "$(waitreport record --dry-run -o by-hand.data -- scenes sleeps 2>/dev/null)" >$out/by-hand.truth 2>/dev/null
view by-hand report

long=/tmp/work$(printf '/a-long-folder-name%.0s' 1 2 3 4 5 6)
mkdir -p "$long"
record brief -- subjects brief_open "$long/end"
view brief files
record cheap --no-syscalls -- scenes files
view cheap files
record stall -a --last 500ms --until-wait 400ms -- subjects stall
view stall locks
view stall report
mkdir small
mount -t tmpfs -o size=512k none small
waitreport record -o small/full.data -- scenes storm 3000 >/dev/null 2>$out/full.err
df -k small | awk 'NR == 2 { print $4 }' >$out/full.free
mv small/full.data* .
view full report --strict

record unfiltered -N --min-wait 1s -- scenes storm 100
second_cpu 0
follow_advice unfiltered
second_cpu 1
record filtered -N --min-wait 1s -- scenes storm 100
wc -c <unfiltered.data >$out/unfiltered.size
wc -c <filtered.data >$out/filtered.size
record long -a --min-wait 5ms -- scenes locks
view long locks

start_waiters server
record server -p $waiters --duration 2s
view server files --by thread
interrupt interrupted INT
view interrupted threads --strict
interrupt killed KILL
waitreport --csv killed.data.*.part >$out/killed.report
kill $waiters

start_waiters hung
record hung -p $waiters --duration 1s
for each in report threads locks; do view hung $each; done
view hung files --by thread
record machine -a --duration 1s
view machine report --pid $waiters
kill $waiters
cp $tracing/kprobe_events $out/probes-at-end

echo 'user:x:1000:1000::/tmp/work:/bin/sh' >/etc/passwd
for level in 3 2 1; do
	sysctl -qw kernel.perf_event_paranoid=$level
	as_user paranoid-$level -- scenes sleeps
done
sysctl -qw kernel.perf_event_paranoid=0
mount -o remount,mode=750,gid=1000 $tracing
as_user paranoid-0 -- scenes sleeps
view paranoid-0 syscalls
follow_advice paranoid-1
as_user allowed -- scenes sleeps
as_user user-stall --last 500ms --until-wait 400ms -- subjects stall
view user-stall locks
sysctl -qw kernel.kptr_restrict=2
record hidden -- scenes sleeps
follow_advice hidden
umount $tracing
record private -- scenes sleeps
view private report
view private syscalls
cp /proc/mounts $out/private.mounts
as_user unmounted -- scenes sleeps
ls -l ./*.data ./*.waitreport >$out/listing
