#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Put the page's sources together, and print it as C: embed.sh PAGE.html STYLE.css... SCRIPT.js...
set -euo pipefail
export LC_ALL=C

page=$(<"$1")
style=$'\n'
script=$'\n'"'use strict';"$'\n'
for file in "${@:2}"; do
	case $file in
	*.css) style+=$(<"$file")$'\n' ;;
	*.js) script+=$(<"$file")$'\n' ;;
	esac
done
if [[ $style$script == *'</'[sS]* || $script == *'<!--'* ]]; then
	echo "$0: a style or script has text that would end its element" >&2
	exit 1
fi

# The Content-Security-Policy lets nothing run but text with this hash.
hash_of() {
	printf 'sha256-'
	printf '%b' "$(printf '%s' "$1" | sha256sum | cut -c1-64 | sed 's/../\\x&/g')" | base64
}

# put MARK TEXT
put() {
	page=${page%%"$1"*}$2${page#*"$1"}
}

# array NAME TEXT
array() {
	echo "const unsigned char $1[] = {"
	printf '%s' "$2" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
	echo '0 };'
}

put @SCRIPT_HASH@ "$(hash_of "$script")"
put @STYLE_HASH@ "$(hash_of "$style")"
put '<!-- @SCRIPT@ -->' "<script>$script</script>"
put '<!-- @STYLE@ -->' "<style>$style</style>"

echo '#include "page/embedded.h"'
array page_before_data "${page%%'<!-- @DATA@ -->'*}"
array page_after_data "${page#*'<!-- @DATA@ -->'}"$'\n'
