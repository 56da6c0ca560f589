#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: suite.sh COMMAND...
#
# Run test programs, one per CPU at a time, and nest their KTAP output in one
# report. Each COMMAND is a program with its arguments, split at spaces.
set -u

TIME_LIMIT=2400
KSFT_SKIP=4

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

run_one() {
	local number=$1 command status start=$SECONDS

	read -ra command <<<"$2"
	timeout -k 10 $TIME_LIMIT "${command[@]}" >"$logs/$number" 2>&1 </dev/null
	status=$?
	echo $status >"$logs/$number.status"
	echo "# $2: status $status after $((SECONDS - start)) s"
}

echo "KTAP version 1"
echo "1..$#"

number=0
for command; do
	while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do
		wait -n
	done
	number=$((number + 1))
	run_one $number "$command" &
done
wait

passed=0 failed=0 skipped=0 number=0
for command; do
	number=$((number + 1))
	log=$logs/$number
	status=$(cat "$log.status")
	oks=$(grep -Ec '^ *ok [0-9]+' "$log")
	skips=$(grep -Ec '^ *ok [0-9]+.*# SKIP' "$log")
	failures=$(grep -Ec '^ *not ok [0-9]+' "$log")

	sed 's/^/  /' "$log"
	if [ "$failures" = 0 ] && [ "$status" = $KSFT_SKIP ]; then
		echo "ok $number $command # SKIP"
	elif [ "$failures" = 0 ] && [ "$status" = 0 ] && [ "$oks" != 0 ]; then
		echo "ok $number $command"
	else
		echo "not ok $number $command"
		# A crash, a hang or silence is a failure that no line reports.
		[ "$failures" != 0 ] || failures=1
	fi
	passed=$((passed + oks - skips))
	skipped=$((skipped + skips))
	failed=$((failed + failures))
done

echo "$passed passed, $failed failed, $skipped skipped"
[ $failed = 0 ]
