#!/bin/bash
# The manual page has every view and option that --help has, and no others: manual.sh COMMAND PAGE
set -euo pipefail
export LC_ALL=C

mapfile -t views < <("$1" --help | sed -n '/^Views:/,/^$/s/^  \([a-z]*\) .*/\1/p')
((${#views[@]} > 1))
views+=(record pack)

in_help() {
	local view

	for view in "${views[@]}"; do
		echo "$view"
		"$1" "$view" --help | sed -En 's/^ +(-., )?(--[a-z-]+).*/\2/p'
	done | sort -u
}

# An entry's first line starts with a word in bold, and has an indented one after it.
in_page() {
	grep -B 1 $'^\t' "$1" | sed -En 's/^(\*-.\*, )?\*([a-z-]+)\*( .*)?$/\2/p' | sort -u
}

diff -u --label help --label page <(in_help "$1") <(in_page "$2")
