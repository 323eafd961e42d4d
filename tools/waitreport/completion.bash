# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Bash completion for waitreport. Views, options and formats come from its own --help.

# _waitreport_words PREFIX WORD...: offer those that start with the word being typed.
_waitreport_words() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -P "$1" -W "${*:2}" -- "${current#"$1"}")
}

# _waitreport_names COMPGEN_OPTION: offer files (-f), folders (-d) or commands (-c).
_waitreport_names() {
	compopt -o filenames 2>/dev/null
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$current")
}

_waitreport() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local program=${1/#\~/$HOME} views view='' help i

	COMPREPLY=()
	views=" record pack $("$program" --help 2>/dev/null | sed -n '/^Views:/,/^$/s/^  \([a-z]*\) .*/\1/p' | xargs) "
	[[ $COMP_CWORD -gt 1 && $views == *" ${COMP_WORDS[1]} "* ]] && view=${COMP_WORDS[1]}
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		if [[ $view == record && $i == $((COMP_CWORD - 1)) ]]; then
			_waitreport_names -c
		else
			_waitreport_names -f
		fi
		return 0
	done
	# Bash makes three words of --option=value.
	[[ $current == = ]] && current=''
	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
	help=$("$program" ${view:+"$view"} --help 2>/dev/null)

	case $previous in
	--format) _waitreport_words '' "$(sed -n 's/^Formats: //p' <<<"$help" | sed 's/[,.]//g; s/ or / /')" ;;
	--by) _waitreport_words '' thread process name ;;
	--color) _waitreport_words '' auto always never ;;
	--state)
		_waitreport_words "${current%"${current##*,}"}" running sleep blocked iowait stopped idle \
			waiting runqueue preempted unknown
		;;
	--symfs | --buildid-dir) _waitreport_names -d ;;
	-i | --input | -o | --output | -k | --vmlinux | --kallsyms | --before | --after) _waitreport_names -f ;;
	*)
		if [[ $previous == -* ]] && grep -qE -- "^ +(-., )?$previous(, --[a-z-]+)? [A-Z]" <<<"$help"; then
			: # It takes a value that cannot be listed.
		elif [[ $current == -* ]]; then
			_waitreport_words '' "$(sed -En 's/^ +(-., )?(--[a-z-]+).*/\2/p' <<<"$help")"
		elif [[ $view == record ]]; then
			_waitreport_names -c
		else
			((COMP_CWORD > 1)) || _waitreport_words '' "$views"
			_waitreport_names -f
		fi
		;;
	esac
	return 0
}

complete -F _waitreport waitreport
