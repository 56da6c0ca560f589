#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How many call chains are whole in programs without frame pointers, and what -g costs.
# Documentation/reference/performance.md has the method.
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"
# shellcheck source=selftests/brtype/harness/real.sh
. "$TOP/selftests/brtype/harness/real.sh"

ROUNDS=${ROUNDS:-7}

# cost OPTION...: the recorder's CPU time, in percent of the program's
cost() {
	rm -f ./*.time
	quietly timed all.time brtype record -N "$@" -- timed program.time "${real_command[@]}"
	paste all.time program.time | awk '{ print 100 * ($2 - $4) / $4 }'
}

# measure NAME FILE
measure() {
	local round

	real_program "$1"
	rm -f costs chains
	for ((round = 0; round < ROUNDS; round++)); do
		echo "$(cost) $(cost -g)" >>costs
		"$TOP/selftests/brtype/harness/whole_chains.py" "$2" >>chains
	done
	printf '%-8s %-22s %-22s %s\n' "$1" \
		"$(awk '{ whole += $1; all += $2 } END { printf "%.1f%% of %d", 100 * whole / all, all }' chains)" \
		"$(cut -d ' ' -f 1 costs | summarise %.1f)" "$(awk '{ print $2 - $1 }' costs | summarise %.2f)"
}

echo "Call chains at the defaults: medians of $ROUNDS rounds, with quartiles"
printf '%-8s %-22s %-22s %s\n' program 'whole chains' 'cost without -g, %' 'added by -g, points'
measure python /usr/bin/python3
measure cc1plus "$(g++ -print-prog-name=cc1plus)"
echo
