#!/bin/bash
# The layer test can fail: in a small made-up tree, each breach trips its own rule and no other.
set -euo pipefail
layers=$(realpath "$(dirname "$0")/layers.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

# add FILE LINE
add() {
	mkdir -p "$scratch/tree/${1%/*}"
	echo "$2" >>"$scratch/tree/$1"
}

# include FILE HEADER...
include() {
	local header

	for header in "${@:2}"; do
		[[ $header == '<'* ]] || header=\"$header\"
		add "$1" "#include $header"
	done
}

# A tree that keeps every rule, and goes as near to each as is allowed.
plant_tree() {
	local i

	rm -rf "$scratch/tree"
	add lib/include/waitreport/waitreport.h 'struct wr_recording;'
	add lib/base/util.h "$(seq 250)"
	add lib/model/event.h 'struct wr_event {'
	add lib/sources/perf/records/record.h 'struct wr_record {'
	add lib/sources/sidecar/sidecar.h ''
	include lib/sources/perf/events/format.h '<event-parse.h>'
	include lib/stacks/stacks.h model/event.h
	include lib/stacks/image.h '<elfutils/libdw.h>'
	include lib/timeline/timeline.h stacks/stacks.h
	include lib/timeline/timeline.c timeline/timeline.h timeline/pairing.h
	include lib/timeline/pairing.h model/event.h
	include lib/timeline/pairing.c timeline/pairing.h
	include lib/analysis/why/why.h timeline/timeline.h
	add lib/analysis/why/why.c 'struct wr_recording *recording;'
	include lib/session/views.h analysis/why/why.h
	include lib/session/inputs.h sources/perf/records/record.h
	include lib/record/record.c session/inputs.h
	include tools/waitreport/main.c session/views.h sources/sidecar/sidecar.h
	for i in {1..16}; do
		include "tests/base/$i.c" '<gelf.h>'
	done
}

# expect RULE COMMAND...: after that change to the tree, this rule alone is broken.
expect() {
	local said failed=''

	plant_tree
	"${@:2}"
	said=$("$layers" "$scratch/tree") || failed=yes
	if [[ $(cut -d: -f1 <<<"$said" | sort -u) != "$1" || $failed != "${1:+yes}" ]]; then
		printf 'After "%s", expected "%s" but got:\n%s\n' "${*:2}" "$1" "$said"
		status=1
	fi
}

# include_through FILE HEADER OTHER: the file includes a header of the library, and that the other.
# shellcheck disable=SC2317 # expect calls it
include_through() {
	include "$1" "$2"
	include "lib/$2" "$3"
}

expect '' true
expect place add lib/misc/misc.c ''
expect order include lib/base/map.c model/event.h
expect order include lib/base/map.c '<model/event.h>'
expect order include lib/base/map.c ../model/event.h
expect order include lib/analysis/why/why.c session/views.h
expect public-header include lib/include/waitreport/waitreport.h base/util.h
expect neutral-stacks include lib/stacks/image.h sources/sidecar/sidecar.h
expect neutral-timeline include lib/timeline/pairing.h sources/sidecar/sidecar.h
expect neutral-analysis include lib/analysis/why/why.h sources/sidecar/sidecar.h
expect $'neutral-stacks\nneutral-timeline' \
	include_through lib/timeline/pairing.c stacks/maps.h sources/sidecar/sidecar.h
expect perf-names add lib/timeline/pairing.c 'const struct wr_meta *meta;'
expect perf-names add lib/analysis/why/why.c 'wr_attr_name(attr);'
expect libtraceevent include lib/session/open.c sources/perf/events/format.h
expect libdw include lib/timeline/pairing.c stacks/image.h
expect recorder include lib/record/record.c session/views.h
expect tools-perf include tools/waitreport/main.c session/inputs.h
expect tools-timeline include lib/analysis/why/why.h timeline/pairing.h
expect header-cycle include_through lib/base/vec.h base/map.h base/vec.h
expect timeline-cycle include lib/timeline/pairing.c timeline/timeline.h
expect folder-size add tests/base/17.c ''
expect header-size add lib/base/util.h ''
expect struct-twice add tools/waitreport/main.c 'struct wr_event {'
exit "$status"
