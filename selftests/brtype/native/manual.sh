#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual, the man pages and the completion keep up with the commands, and links resolve.
# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "$0")/../harness/ktap.sh"

MAN=$TOP/Documentation/man

subcommands() {
	brtype --help | sed -n '/^Commands:/,$s/^  \([a-z]*\) .*/\1/p'
}

command_lines() {
	subcommands | grep -vx help | sed 's/^/brtype /'
	printf '%s\n' brtype-check 'brtype-check --verify'
}

# The options in standard input, but for those that every command has.
options() {
	{ grep -Po '(?<=^|[ [])(-[a-zA-Z]\b|--[a-z][-a-z]*)' || true; } |
		sed '/^-h$/d; /^--help$/d; /^--verify$/d' | sort -u
}

# options_of COMMAND...: a command may have none, but it must have a help.
options_of() {
	"$@" --help >help
	expect_match "^Usage: $*" help
	options <help
}

# as_text PAGE
as_text() {
	mandoc -T ascii -O width=200 "$MAN/$1" | sed 's/.\x08//g'
}

# completions WORD...: what bash offers for the last word.
completions() (
	set +eEu
	trap - ERR
	# shellcheck source=/dev/null
	. /usr/share/bash-completion/bash_completion && . "$TOP/scripts/completion/$1"
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$* COMP_POINT=${#COMP_LINE}
	"$(complete -p "$1" | cut -d ' ' -f 3)" 2>/dev/null
	printf '%s\n' "${COMPREPLY[@]}" | sort -u
)

# anchors PAGE: those of its headings, as GitHub forms them.
anchors() {
	awk '/^```/ { code = !code }
		!code && sub(/^#+ /, "") { $0 = tolower($0); gsub(/[^a-z0-9 _-]/, ""); gsub(/ /, "-"); print }' "$1"
}

links_and_anchors_resolve() {
	local page file anchor

	grep -Po '\]\(\K[^):]+(?=\))' "$TOP"/{.,Documentation,Documentation/*}/*.md >links
	while IFS=':#' read -r page file anchor; do
		file=${page%/*}/${file:-${page##*/}}
		[ -f "$file" ] || fail "$page links to $file, which is no file"
		[ -n "$anchor" ] || continue
		anchors "$file" >headings
		grep -Fqx -- "$anchor" headings || fail "$page links to #$anchor, which $file lacks"
	done <links
}

the_index_lists_every_page() {
	local page

	cd "$TOP/Documentation"
	for page in */*.md; do
		grep -Fq "]($page)" README.md || fail "Documentation/README.md does not list $page"
	done
}

pages_are_well_formed() {
	mandoc -T lint -W error "$MAN"/*
	expect_empty "groff's warnings" "$(groff -t -man -ww -z -T utf8 "$MAN"/* 2>&1)"
}

the_copies_of_help_are_current() {
	cp -r "$TOP/Documentation" .
	"$TOP/scripts/copy-help.py" "$BUILD" Documentation
	diff -ru "$TOP/Documentation" Documentation || fail "run 'make docs'"
}

each_command_has_its_options_in_its_pages() {
	local line

	while read -ra line; do
		as_text "${line[0]}.1" |
			awk -v title="   ${line[*]}" '/^ ? ? ?[^ ]/ { on = $0 == title } on' >section
		[ -s section ] || fail "no section for ${line[*]}"
		options_of "${line[@]}" >expected
		options <section | diff expected -
		[ ! -s expected ] || grep -Fxq "\$ ${line[*]} --help" "$TOP"/Documentation/*/*.md ||
			fail "no page of the manual has a block that begins with '\$ ${line[*]} --help'"
	done < <(command_lines)
}

# An option at the end of a line lacks its value, and --help ends a command before it does anything.
each_option_is_parsed_as_its_help_says() {
	local line option value

	while read -ra line; do
		"${line[@]}" --help >help
		while read -r option value; do
			if [ -n "$value" ]; then
				expect_status 2 "${line[@]}" "$option"
				expect_match 'needs a |requires an argument' stderr
			else
				expect_status 0 "${line[@]}" "$option" --help
				cmp help stdout
			fi
		done < <(perl -ne 'next unless /^ {2,6}(?:(-\w), )?(--?[-\w]+)( [A-Z]+\b)?/;
			print "$_$3\n" for grep { $_ } $1, $2' help)
	done < <(command_lines)
}

no_long_option_is_left_out_of_all_help() {
	local line

	while read -ra line; do
		options_of "${line[@]}"
	done < <(command_lines) | grep '^--' | sort -u >described
	grep -rPoh '\{ "\K[-a-z]+(?=", \w+_argument)' "$TOP"/tools/{cmd,check} | sed 's/^/--/' | options |
		diff - described
}

the_pmu_page_has_every_filter_word_and_field() {
	local word

	as_text brtype-pmu.7 >page
	grep -Poh '(\{ "|PMU_FORMAT_ATTR\()\K\w+' "$TOP"/{tools/record/branch_words,kernel/sysfs}.c >words
	expect_match any_call words
	expect_match raw_event words
	while read -r word; do
		expect_match "^ +(\w+, )*$word\b" page
	done <words
}

every_command_and_long_option_completes() {
	local line

	expect_eq commands "$(subcommands | sort)" "$(completions brtype '' | grep -v ^-)"
	while read -ra line; do
		options_of "${line[@]}" | sed '/^-.$/d' >expected
		completions "${line[@]}" -- | options | diff expected -
	done < <(command_lines)
}

# expect_choices COMMAND OPTION: the words that complete are those that the command's error lists.
expect_choices() {
	expect_status 2 brtype "$@" nonsense
	expect_eq "$*" "$(sed -E 's/.*; (choose( from)?|the \w+ are) //; s/(,| or| and) /\n/g' stderr | sort)" \
		"$(completions brtype "$@" '')"
}

the_choices_of_an_option_complete() {
	expect_choices record --source
	expect_choices record -j
	expect_choices report --view
	expect_choices report --percent-type
	expect_choices report --type
	expect_choices export --format
}

values_and_commands_complete() {
	mkdir folder
	touch file.data
	expect_eq source ptrace "$(completions brtype record --source pt)"
	expect_eq filter u,any_ret "$(completions brtype record -q -j u,any_r)"
	expect_eq input file.data "$(completions brtype report -i fil)"
	expect_eq symfs folder "$(completions brtype-check --symfs f)"
	expect_eq recording file.data "$(completions brtype-check fil)"
	expect_eq command brtype-check "$(completions brtype record -F 99 brtype-ch)"
	expect_eq "command after a flag" brtype-check "$(completions brtype record -g brtype-ch)"
	expect_empty "a number" "$(completions brtype record --depth brtype-ch)"
	expect_eq "command after --" brtype-check "$(completions brtype-check --verify -- brtype-ch)"
}

ktap_run pages_are_well_formed the_copies_of_help_are_current \
	each_command_has_its_options_in_its_pages each_option_is_parsed_as_its_help_says \
	no_long_option_is_left_out_of_all_help the_pmu_page_has_every_filter_word_and_field \
	every_command_and_long_option_completes the_choices_of_an_option_complete \
	values_and_commands_complete links_and_anchors_resolve the_index_lists_every_page
