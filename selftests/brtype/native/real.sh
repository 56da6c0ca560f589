#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The look-ahead against the single-stepped CPU, on real programs.
# ENTRIES is about how many to compare in each.
# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "$0")/../harness/ktap.sh"
# shellcheck source=selftests/brtype/harness/real.sh
. "$(dirname "$0")/../harness/real.sh"

ENTRIES=${ENTRIES:-12000}
MIN_FULL=95

verify() {
	local status=0

	real_program "$1"
	# The program's own output is of no interest.
	brtype-check --verify -F $((ENTRIES / 32)) -- sh -c 'exec "$@" >output' sh \
		"${real_command[@]}" >report || status=$?
	grep -Ev '^(KTAP|1\.\.|(not )?ok|# Totals)' report | sed 's/^# //'
	[ $status != "$KSFT_SKIP" ] || skip "$(sed -n 's/.*# SKIP //p' report)"
	expect_eq status 0 $status
	expect_match '^# mismatches: 0$' report
	! grep -q '^# the command' report || fail "the program failed"
	awk -v least=$MIN_FULL '/^# full:/ { exit $3 + 0 < least }' report ||
		fail "fewer than $MIN_FULL% of the stacks are full"
}

tests=()
for name in "${REAL_PROGRAMS[@]}"; do
	eval "agrees_on_$name() { verify $name; }"
	tests+=("agrees_on_$name")
done
ktap_run "${tests[@]}"
