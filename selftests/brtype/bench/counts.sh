#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How well the counts of a default recording agree with callgrind's exact ones.
# Documentation/reference/performance.md has the method.
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"
# shellcheck source=selftests/brtype/harness/real.sh
. "$TOP/selftests/brtype/harness/real.sh"

ENTRIES=${ENTRIES:-3000000}
# The baseline sees so little of a server that it would take an hour.
MAX_SECONDS=${MAX_SECONDS:-240}
# A folder that keeps callgrind's counts, which take most of the time, for the next run
EXACT=${EXACT:-$PWD}
read -ra options <<<"${RECORD_OPTIONS:-}"

export PYTHONHASHSEED=0 PERL_HASH_SEED=0

# serve SERVER...: one client keeps the requests of each turn of the event loop the same at any speed.
serve() {
	"$@" --port 0 --unixsocket "$PWD/socket" --save '' --hz 1 &
	until redis-cli -s socket ping >/dev/null 2>&1; do
		kill -0 $!
		sleep 0.1
	done
	redis-benchmark -s socket -c 1 -P 16 -n "$requests" -r 1000 -t set,get,lpush,lpop,hset,zadd
	redis-cli -s socket shutdown
	wait $!
}

# program NAME: set the array "command", and "job" to what runs it. Callgrind gets one round.
program() {
	job=(env)
	case $1 in
	sqlite) build_sqlite && command=("$PWD/sqlite" "$WORKLOADS/shop.sql" 3) ;;
	python) command=(/usr/bin/python3 "$WORKLOADS/documents.py" 4) ;;
	cc1plus)
		real_program cc1plus && g++ -E table.cc -o table.ii
		command=("$(g++ -print-prog-name=cc1plus)" -quiet -O2 -fpreprocessed table.ii -o table.s)
		;;
	perl) real_text 1 && command=(/usr/bin/perl "$WORKLOADS/words.pl" text) ;;
	redis) job=(serve) && command=("$(command -v redis-server)") ;;
	esac
}

# measure RECORDER...: record runs of the job until they have ENTRIES, and print their overlap.
measure() {
	local entries=0 run=0 end=$((SECONDS + MAX_SECONDS))

	rm -f ./*.data
	while ((entries < ENTRIES && SECONDS < end)); do
		quietly "${job[@]}" "$@" -N -o $((run++)).data -- "${command[@]}"
		entries=$((entries + $(entries_of quietly.log)))
	done
	python3 "$TOP/selftests/brtype/bench/counts.py" "$(realpath "${command[0]}")" \
		"$EXACT/$name.callgrind" ./*.data
}

row() {
	printf '%-8s %9s %11s %9s %11s\n' "$@"
}

build_baseline
echo "Overlap with callgrind's counts of taken jumps and calls"
row program entries 'overlap, %' baseline 'overlap, %'
for name in ${PROGRAMS:-sqlite python cc1plus redis perl}; do
	mkdir "$scratch/$name"
	cd "$scratch/$name" || exit
	program "$name"
	requests=40000
	[ -s "$EXACT/$name.callgrind" ] ||
		quietly "${job[@]}" valgrind --tool=callgrind --collect-jumps=yes --dump-instr=yes \
			--dump-line=no --compress-pos=no --compress-strings=no --skip-plt=no \
			--callgrind-out-file="$EXACT/$name.callgrind" "${command[@]}"
	requests=400000
	now=$(measure brtype record "${options[@]}")
	before=$(measure "$baseline" record)
	row "$name" "${now% *}" "${now#* }" "${before% *}" "${before#* }"
done
echo
