#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What the preload source costs beside the ptrace source, and how well it follows CPU time.
# Documentation/reference/performance.md has the method.
# shellcheck disable=SC2016 # the quoted scripts are for other shells
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"
# shellcheck source=selftests/brtype/harness/real.sh
. "$TOP/selftests/brtype/harness/real.sh"

ROUNDS=${ROUNDS:-7}

# under NAME OPTION...: run the program, and add a line each to NAME.time and NAME.count.
under() {
	brtype record -N "${@:2}" -- timed "$1.time" "${real_command[@]}" 2>&1 >/dev/null |
		awk '/ samples, / { print $4, $6 + 0 }' >>"$1.count"
}

# column FORMAT EXPRESSION: of each round's runs
column() {
	paste plain.time {default,fast,ptrace}.{time,count} | awk '{
		rate = 1e6 * $5 / $4; full = $6; cost = ($7 - $1) / $9; ptrace_cost = ($11 - $1) / $13
		print '"$2"'
	}' | summarise "$1"
}

row() {
	printf '%-8s %-24s %-21s %-27s %-21s %s\n' "$@"
}

measure_cost() {
	local name round

	echo "Cost: medians of $ROUNDS rounds, with quartiles"
	row '' 'us an entry' 'us an entry' 'entries a CPU-second' 'slowdown at the' 'full stacks, %'
	row program 'with preload' 'with ptrace' 'at the defaults' 'defaults, %, scaled' ''
	for name in ${PROGRAMS:-sqlite python cc1plus}; do
		real_program "$name"
		rm -f ./*.time ./*.count
		for ((round = 0; round < ROUNDS; round++)); do
			timed plain.time "${real_command[@]}" >/dev/null
			under fast --source preload -F 250
			under ptrace --source ptrace -F 400 --depth 512
			under default --source preload
		done
		row "$name" "$(column %.3f cost)" "$(column %.2f ptrace_cost)" "$(column %.0f rate)" \
			"$(column %.2f 'cost * rate / 1e4')" "$(column %.1f full)"
	done
}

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

measure_cost
echo
echo "What the samples stand for, in percent of the CPU time that was spent there"
phases 3000 3 -F 125
phases 300 40 -F 125
pool -F 125
echo
measure_start
measure_memory
echo
