#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: suite.sh COMMAND...
#
# Run test programs, one per CPU at a time and in the given order, and nest their KTAP output
# in one report as each one ends. Each COMMAND is a program with its arguments, split at spaces.
# If ALLOWED_SKIPS names a file like allowed-skips, any other skip is a failure.
#
# Exit status: 0 passed, 1 failed, 4 everything was skipped.
set -u

TIME_LIMIT=2400
PROGRESS_PERIOD=30
NR_LONGEST=15
KSFT_SKIP=4

commands=("$@") running=() started=()
next=0 reported=0 passed=0 failed=0 skipped=0

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
mkfifo "$logs/ended"
exec 3<>"$logs/ended"

start() {
	local words

	read -ra words <<<"${commands[$1]}"
	running[$1]=$1 started[$1]=$SECONDS
	{
		# Only the outermost suite knows which guest a skip is from.
		ALLOWED_SKIPS='' timeout -k 10 $TIME_LIMIT "${words[@]}" >"$logs/$1" 2>&1 </dev/null 3>&-
		echo "$1 $?" >&3
	} &
}

# The results in a log, but for those in which a nested suite sums up a program.
results_in() {
	awk '/^ *((not )?ok [0-9]+|1\.\.0 # SKIP)/ && !summary
		{ summary = /^ *# .*: status [0-9]+ after [0-9]+ s$/ }' "$1"
}

keeps_its_plan() {
	[ "$(sed -n 's/^1\.\.\([0-9]*\).*/\1/p' "$1")" = "$(grep -Eac '^(not )?ok [0-9]+' "$1")" ]
}

# may_skip COMMAND RESULT
may_skip() {
	local program skip why

	[ -n "${ALLOWED_SKIPS:-}" ] || return 0
	while IFS='|' read -r program skip why; do
		# shellcheck disable=SC2053 # they are patterns
		[[ -n $why && $1 == *$program* && $2 == *ok\ +([0-9])\ $skip ]] && return 0
	done < <(sed '/^#/d; s/ *| */|/g' "$ALLOWED_SKIPS")
	return 1
}

# report INDEX STATUS
report() {
	local command=${commands[$1]} log=$logs/$1 status=$2 result passes=0 skips=0 failures=0

	reported=$((reported + 1))
	unset "running[$1]"
	sed -e 's/^/  /' -e "\$a\\" "$log"

	while read -r result; do
		if [[ $result == not* ]]; then
			failures=$((failures + 1))
		elif [[ $result != *'# SKIP'* ]]; then
			passes=$((passes + 1))
		elif may_skip "$command" "$result"; then
			skips=$((skips + 1))
		else
			echo "# This skip is not in $ALLOWED_SKIPS: $result"
			failures=$((failures + 1))
		fi
	done < <(results_in "$log")

	# A crash, a hang or silence is a failure that no line reports.
	case $status,$passes,$skips in
	*,0,0) false ;;
	0,* | "$KSFT_SKIP",0,*) keeps_its_plan "$log" && ! grep -aq '^ *not ok [0-9]' "$log" ;;
	*) false ;;
	esac || failures=$((failures ? failures : 1))

	echo "# $command: status $status after $((SECONDS - started[$1])) s"
	echo "$((SECONDS - started[$1])) s: ${command//selftests\/brtype\//}" >>"$logs/times"
	if [ $failures != 0 ]; then
		echo "not ok $reported $command"
	elif [ $passes = 0 ]; then
		echo "ok $reported $command # SKIP"
	else
		echo "ok $reported $command"
	fi
	passed=$((passed + passes)) skipped=$((skipped + skips)) failed=$((failed + failures))
}

show_progress() {
	local index

	echo "# $reported of ${#commands[@]} programs done after $SECONDS s, $failed tests failed; running:"
	for index in "${running[@]}"; do
		echo "#   ${commands[index]//selftests\/brtype\//} ($((SECONDS - started[index])) s):" \
			"$(tail -n 1 "$logs/$index" | sed 's/^[ #]*//' | cut -c -80)"
	done
}

echo "KTAP version 1"
echo "1..$#"
while [ $reported != $# ]; do
	if [ $next != $# ] && [ ${#running[@]} -lt "$(nproc)" ]; then
		start $next
		next=$((next + 1))
	elif read -r -t $PROGRESS_PERIOD index status <&3; then
		report "$index" "$status"
	else
		show_progress
	fi
done

if [ $# -gt $NR_LONGEST ]; then
	echo "# All took $SECONDS s, and these the longest:"
	sort -nr "$logs/times" | sed -n "1,${NR_LONGEST}s/^/#   /p"
fi
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed = 0 ] || exit 1
[ $passed != 0 ] || exit $KSFT_SKIP
