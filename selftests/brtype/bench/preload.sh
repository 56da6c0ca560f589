#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How well the preload source follows CPU time, and what it adds to the start and size of a process.
# Documentation/reference/performance.md has the method.
# shellcheck disable=SC2016 # the quoted scripts are for other shells
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"
# shellcheck source=selftests/brtype/harness/real.sh
. "$TOP/selftests/brtype/harness/real.sh"

ROUNDS=${ROUNDS:-7}

# shares FILE: for each function of "NAME NANOSECONDS" lines, what its samples stand for, in percent.
shares() {
	perf script -F period,ip,sym | awk 'NR == FNR { spent[$1] += $2; all += $2; next }
		$3 in spent { sampled[$3] += $1; both += $1 }
		END {
			printf "%.0f in all;", 100 * both / all
			for (name in spent) printf " %s %.0f", name, 100 * sampled[name] / spent[name]
			print ""
		}' "$1" -
}

# phases COUNT MILLISECONDS OPTION...
phases() {
	brtype record -q -N --depth 32 "${@:3}" \
		sh -c 'for _ in $(seq "$0"); do phases "$1"; done' "$1" "$2" >spent
	printf '%-42s %s\n' "$1 processes of $2 ms, ${*:3}" "$(shares spent)"
}

pool() {
	local light heavy

	rm -f 'done' out
	brtype record -q -N --depth 32 "$@" server 200 >out &
	sleep 6
	pkill -USR1 -o -x server
	sleep 0.2
	touch 'done'
	wait $!
	read -r light heavy < <(tail -n 1 out)
	printf '%s\n' "light_request $light" "heavy_request $heavy" >spent
	printf '%-42s %s\n' "200 threads, $*" "$(shares spent)"
}

measure_start() {
	local round loop='for _ in $(seq 500); do /bin/true; done'

	rm -f ./*.time
	for ((round = 0; round < ROUNDS; round++)); do
		timed plain.time sh -c "$loop"
		brtype record -q -N timed loaded.time sh -c "$loop" 2>/dev/null
	done
	echo "Start of a process, with the fork of its shell, in added ms:" \
		"$(paste plain.time loaded.time | awk '{ print ($3 - $1) / 500e3 }' | summarise %.2f)"
}

# peak_kb WRAPPER...: the most memory that the program has had
peak_kb() {
	"$@" /usr/bin/time -f %M -o peak "${real_command[@]}" >/dev/null 2>&1
	cat peak
}

measure_memory() {
	real_program cc1plus
	echo "Memory of cc1plus, in added KB: $(($(peak_kb brtype record -N) - $(peak_kb env)))"
	real_command=(unaware credentials)
	echo "Memory of two busy threads, in added KB: $(($(peak_kb brtype record -N) - $(peak_kb env)))"
}

echo "What the samples stand for, in percent of the CPU time that was spent there"
phases 3000 3 -F 125
phases 300 40 -F 125
pool -F 125
echo
measure_start
measure_memory
echo
