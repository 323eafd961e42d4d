#!/bin/bash
# What bash offers at the end of some lines: completion.sh COMMAND SCRIPT
set -uo pipefail
command=$(realpath "$1")
# shellcheck source=tools/waitreport/completion.bash
source "$2"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
mkdir 'a folder'
touch 'a file.data'
status=0

# offers EXPECTED WORD...
offers() {
	local got

	COMP_WORDS=(waitreport "${@:2}")
	COMP_CWORD=$(($# - 1))
	_waitreport "$command"
	got=$(printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort -u | paste -sd ,)
	[[ $got != "$1" ]] || return 0
	echo "after '${*:2}': '$got', not '$1'"
	status=1
}

offers waits,why w
offers record,report,requests re
offers --wakers,--wall --wa
offers --slowest waits --sl
offers '' threads --sl
offers --dry-run,--duration record --d
offers csv,json,text locks --format ''
offers folded --format = f
offers sleep,idle,sleep,iowait --state sleep,i
offers 'a folder' --symfs a
offers 'a file.data,a folder' why a
offers '' --pid a
offers '' record -p a
offers uname record -- uname
exit "$status"
