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
SHARE=4

# figure NAME: the whole part of a number in the report
figure() {
	sed -n "s/^# $1: \([0-9]*\).*/\1/p" report
}

# verify_once MOST-RACY: so many mismatches may be ones that another thread could explain.
verify_once() {
	local status=0 racy

	# The program's own output is of no interest.
	brtype-check --verify -F $((ENTRIES / 32)) -- sh -c 'exec "$@" >output' sh \
		"${real_command[@]}" >report || status=$?
	sed -E '/^(KTAP|1\.\.|(not )?ok|# Totals)/d; s/^# //' report
	expect_no_match '^# the command' report

	racy=$(figure 'mismatches that another thread or process could explain')
	expect_eq mismatches "${racy:-0}" "$(figure mismatches)"
	expect_eq status $((racy != 0)) $status
	[ "$(figure full)" -ge "$MIN_FULL" ] || fail "fewer than $MIN_FULL% of the stacks are full"
	((racy <= $1)) || fail "other threads cannot explain $racy mismatches"
}

# A loaded machine compares fewer entries in a run. Every run must pass, however many it takes.
verify() {
	local entries=0 most_racy=0

	# Its helper threads run as it starts and ends, and write now and then during a step.
	[ "$1" != node ] || most_racy=2
	real_program "$1"
	while ((entries < ENTRIES / SHARE)); do
		verify_once $most_racy
		entries=$((entries + $(figure entries)))
	done
}

# Fewer entries are compared here. Those of a cipher or a hash are hundreds of steps apart.
verify_hard() {
	local ENTRIES=$((ENTRIES / 4)) MIN_FULL=90 SHARE=8

	[[ $1 != @(sha512|rsa|chacha20) ]] || ENTRIES=$((ENTRIES / 3))
	[ "$(uname -m)" = x86_64 ] || skip "for x86-64"
	verify "$1"
}

tests=()
for name in "${REAL_PROGRAMS[@]}"; do
	eval "agrees_on_$name() { verify $name; }"
	tests+=("agrees_on_$name")
done
for name in "${HARD_PROGRAMS[@]}"; do
	eval "agrees_on_$name() { verify_hard $name; }"
	tests+=("agrees_on_$name")
done
ktap_run "${tests[@]}"
