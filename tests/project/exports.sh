#!/bin/bash
# The library exports the header's functions and nothing else: exports.sh LIBRARY HEADER COMPILER...
set -euo pipefail

declared() {
	"${@:2}" -E -P "$1" | grep -v typedef | grep -oE '\bwr_[a-z0-9_]+\(' | tr -d '(' | sort -u
}

exported() {
	nm --dynamic --defined-only "$1" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort -u
}

functions=$(declared "${@:2}")
diff -u --label declared --label exported <(echo "$functions") <(exported "$1")
