#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# ktap.sh and suite.sh themselves: no failure becomes a skip or a pass.
# shellcheck disable=SC2016 # the quoted tests are for other shells
# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "$0")/../harness/ktap.sh"

T=$TOP/selftests/brtype

# gives RESULT BODY: of a test function
gives() {
	TESTS='' bash -c ". '$T/harness/ktap.sh'; t() { $2; }; ktap_run t" >report || true
	expect_eq "$2" "$1" "$(tail -n 1 report)"
}

only_skip_skips() {
	gives 'ok 1 t' true
	gives 'ok 1 t # SKIP why' 'skip why; false'
	gives 'not ok 1 t' 'exit 4'
	gives 'not ok 1 t' 'sh -c "exit 4"'
	gives 'not ok 1 t' 'exit 0'
	gives 'not ok 1 t' '(skip why); true'
}

no_failure_is_lost() {
	gives 'not ok 1 t' 'echo "$(false)"'
	gives 'not ok 1 t' 'cat <(false; echo)'
	gives 'not ok 1 t' '(fail why) || skip why'
}

nothing_proves_nothing() {
	gives 'not ok 1 t' 'expect_eq what "$(true)" "$(true)"'
	gives 'not ok 1 t' 'expect_no_match a absent'
	gives 'not ok 1 t' 'touch empty; expect_no_match a empty'
	gives 'not ok 1 t' 'echo b >file; expect_no_match "(" file'
	gives 'ok 1 t' 'echo b >file; expect_no_match a file'
}

tests_can_be_selected() {
	TESTS='^a' WITHOUT='c$' bash -c ". '$T/harness/ktap.sh'; ab() { :; }; ktap_run ab ac b" >report
	expect_eq results "1..1 ok 1 ab" "$(tail -n +2 report | xargs)"
}

# counts "PASSED FAILED SKIPPED" STATUS LINE...: of a program that prints the lines and exits so
counts() {
	printf '%s\n' "${@:3}" >lines
	echo "cat lines; exit $2" >program
	"$T/suite.sh" "${outer:-sh program}" >report || true
	expect_eq "${*:2}" "$1" "$(tail -n 1 report | tr -dc '0-9 ' | xargs)"
}

the_suite_counts_each_program() {
	counts "1 0 1" 0 1..2 'ok 1 a' 'ok 2 b # SKIP why'
	counts "0 0 1" 4 '1..0 # SKIP why'
	counts "0 1 0" 4
	counts "0 1 0" 0
	counts "1 1 0" 4 1..1 'ok 1 a'
	counts "1 1 0" 0 1..2 'ok 1 a'
	counts "0 1 0" 0 1..1 'not ok 1 a'

	echo "'$T/suite.sh' 'sh program'" >nested
	outer="sh nested" counts "0 0 1" 4 1..1 'ok 1 a # SKIP why'
	outer="sh nested" counts "1 1 0" 139 1..1 'ok 1 a'
}

a_skip_must_be_on_the_list() {
	export ALLOWED_SKIPS=list
	printf '%s\n' 'program | a # * | why' 'program | b # * |' 'other | c # * | why' >list
	counts "0 0 1" 0 1..1 'ok 1 a # SKIP why'
	counts "0 1 0" 0 1..1 'ok 1 b # SKIP why'
	counts "0 1 0" 0 1..1 'ok 1 c # SKIP why'
	counts "0 1 0" 4 '1..0 # SKIP why'
}

ktap_run only_skip_skips no_failure_is_lost nothing_proves_nothing tests_can_be_selected \
	the_suite_counts_each_program a_skip_must_be_on_the_list
