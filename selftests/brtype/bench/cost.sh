#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# All the CPU time that a recording of a command adds, beside that of an earlier commit.
# Documentation/reference/performance.md has the method.
# shellcheck disable=SC2016 # the quoted expressions are for awk
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"
# shellcheck source=selftests/brtype/harness/real.sh
. "$TOP/selftests/brtype/harness/real.sh"

ROUNDS=${ROUNDS:-5}
read -ra options <<<"${RECORD_OPTIONS:-}"

program() {
	case $1 in
	sqlite) build_sqlite && command=("$PWD/sqlite" "$WORKLOADS/shop.sql" 20) ;;
	python) command=(/usr/bin/python3 "$WORKLOADS/documents.py" 12) ;;
	cc1plus) real_program cc1plus && command=(sh -c '"$@" && "$@"' - "${real_command[@]}") ;;
	xz-threads) real_text 2 && command=(xz -T4 --block-size=1MiB -c text) ;;
	esac
}

# The two runs take turns on one CPU, so that whatever else slows it slows them alike.
run_pair() {
	taskset -c "$LAST_CPU" timed plain.time "${command[@]}" >/dev/null &
	taskset -c "$LAST_CPU" timed recorded.time "$@" -N -- "${command[@]}" >/dev/null 2>log
	wait $!
	entries_of log >>entries
}

# column FORMAT EXPRESSION: the mean of the rounds, and its standard error
column() {
	paste plain.time recorded.time entries | awk -v f="$1" '{
		cpu = $2; added = $4 - $2; entries = $5; x = '"$2"'; sum += x; squares += x * x
	} END { printf f " +- " f, sum / NR, sqrt((squares - sum * sum / NR) / (NR - 1) / NR) }'
}

row() {
	printf '%-11s %-20s %-15s %-15s %s\n' "$@"
}

# measure LABEL RECORDER...
measure() {
	local round

	rm -f ./*.time entries
	for ((round = 0; round < ROUNDS; round++)); do
		run_pair "${@:2}"
	done
	row "$name" "$1" "$(column %.2f 'added / entries')" "$(column %.1f '100 * added / cpu')" \
		"$(column %.0f '1e6 * entries / cpu')"
}

build_baseline
echo "Cost: means of $ROUNDS rounds, with standard errors"
row program recorder 'us an entry' 'added CPU, %' 'entries a CPU-second'
for name in ${PROGRAMS:-sqlite python cc1plus xz-threads}; do
	program "$name"
	for source in ${SOURCES:-preload ptrace}; do
		measure "$source" brtype record --source "$source" "${options[@]}"
		measure "$source, baseline" "$baseline" record --source "$source"
	done
done
echo
