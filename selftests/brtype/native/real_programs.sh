#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: real_programs.sh [all]
#
# Real programs print and return the same when they are recorded as when they run alone.
# With "all", each program runs in each surrounding at both rates. Without it, those of
# scripts/packages/test run, and take turns at the surroundings.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"
# shellcheck source=selftests/brtype/harness/toolchains.sh
. "$TOP/selftests/brtype/harness/toolchains.sh"
# shellcheck source=selftests/brtype/harness/real_programs.sh
. "$TOP/selftests/brtype/harness/real_programs.sh"

SCOPE=${1:-quick}

# The recorder is in the surrounding too, as it is for a user.
declare -A SURROUNDINGS=(
	[plain]=env
	[no-perf]='deny perf'
	[docker]='deny docker'
	[docker-20.10]='deny docker-20.10'
	[few-resources]='prlimit --nofile=64 --memlock=0 --stack=2097152 --core=0'
	[no-signals]='prlimit --sigpending=0'
	[little-memory]='prlimit --as=402653184'
)
TURNS=(docker-20.10 few-resources no-perf little-memory docker no-signals)

# run_in SURROUNDING NAME COMMAND...: leaves NAME.out, NAME.err and NAME.status
run_in() {
	local wrapper status=0

	read -ra wrapper <<<"${SURROUNDINGS[$1]}"
	timeout -k 5 $((2 * PATIENCE)) "${wrapper[@]}" "${@:3}" >"$2.out" 2>"$2.err" || status=$?
	echo $status >"$2.status"
}

# expect_unharmed SURROUNDING RATE COMMAND...: it has run alone there.
expect_unharmed() {
	local what="in $1 at rate $2" rate=(-F "$2")

	[ "$2" != default ] || rate=()
	rm -f perf.data
	run_in "$1" recorded brtype record "${rate[@]}" -- "${@:3}"
	expect_eq "status $what, with $(tail -n 5 recorded.err)" "$(cat alone.status)" "$(cat recorded.status)"
	diff alone.out recorded.out || fail "the output differs $what"
	sed '/^brtype: /d' recorded.err | diff alone.err - || fail "the error output differs $what"
	# Most of the programs are too short to be sure of a sample at the default rate.
	[ "$2" != default ] || return 0
	# The recorder itself needs a timer.
	[ "$1" != no-signals ] || ! grep -q "raise 'ulimit -i'" recorded.err || return 0
	perf script -F brstack 2>/dev/null | grep -c /COND >/dev/null ||
		fail "no stack has a conditional branch $what: $(cat recorded.err)"
}

# compare_in SURROUNDING RATES COMMAND...
compare_in() {
	local rate

	[[ " ${CANNOT_RUN_IN:-} " != *" $1 "* ]] || return 0
	run_in "$1" alone "${@:3}"
	expect_eq "status alone in $1, with $(tail -n 5 alone.err)" "${STATUS:-0}" "$(cat alone.status)"
	[ -s alone.out ] || fail "the program prints nothing in $1"
	for rate in $2; do
		expect_unharmed "$1" "$rate" "${@:3}"
	done
}

# compare COMMAND...: it exits with STATUS, or else 0, but for where it CANNOT_RUN_IN even alone.
compare() {
	local surrounding turn=0

	export HOME=$PWD LC_ALL=C
	if [ "$SCOPE" = all ]; then
		for surrounding in plain "${TURNS[@]}"; do
			compare_in "$surrounding" 'default 100 2000' "$@"
		done
		return
	fi
	while [ "${QUICK_PROGRAMS[turn]}" != "$KTAP_TEST" ]; do
		turn=$((turn + 1))
	done
	compare_in plain 2000 "$@"
	compare_in "${TURNS[turn % ${#TURNS[@]}]}" 'default 100' "$@"
}

if [ "$SCOPE" = all ]; then
	ktap_run "${QUICK_PROGRAMS[@]}" "${OTHER_PROGRAMS[@]}"
else
	ktap_run "${QUICK_PROGRAMS[@]}"
fi
