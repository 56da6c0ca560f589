#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Real programs after clang's and GCC's PGO and after BOLT, with brtype's profile and with
# instrumentation's. Documentation/reference/performance.md has the method.
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"

PROGRAMS=${PROGRAMS:-orders images javascript}
TRAININGS=${TRAININGS:-3}
MIN_ROUNDS=${MIN_ROUNDS:-21}
MAX_ROUNDS=${MAX_ROUNDS:-201}
# In points of a saving, at 95% confidence
MAX_ERROR=1.5
read -ra RECORD <<<"brtype record ${RECORD_OPTIONS:-}"

BOLT_OPTIONS=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold)
VERSIONS=(clang clang-{exact,probes,unprofiled,lines} bolt-{exact,brtype} gcc gcc-{exact,brtype})

# choose PROGRAM: its compilers and sources, and the arguments of a training and of a timed run
choose() {
	clang=clang-19 gcc=${GCC:-gcc}
	case $1 in
	orders)
		clang=clang++-19 gcc=${gcc/%gcc/g++}
		sources=("$WORKLOADS/orders.cc") training=(700 1) run=(30 2)
		;;
	images) sources=("$WORKLOADS/images.c") training=(80 1) run=(3 2) ;;
	javascript)
		sources=("$WORKLOADS/javascript.c" /usr/share/duktape/duktape.c)
		training=(250 "$WORKLOADS/stock.js") run=(15 "$WORKLOADS/maze.js")
		;;
	esac
}

# compile COMPILER OUTPUT [OPTION]...: GCC names its counts for the output, so that is always one.
compile() {
	quietly "$1" -O2 -g -no-pie "${@:3}" "${sources[@]}" -lm -Wl,--emit-relocs -o linked
	mv linked "$2"
}

build_for_training() {
	compile "$clang" clang -fdebug-info-for-profiling
	compile "$clang" clang-probed -fpseudo-probe-for-profiling -fno-omit-frame-pointer \
		-mno-omit-leaf-frame-pointer
	compile "$clang" clang-instrumented -fprofile-generate="$PWD/raw"
	compile "$gcc" gcc
	compile "$gcc" gcc-instrumented -fprofile-generate
	quietly llvm-bolt clang -instrument --instrumentation-file="$PWD/exact.fdata" -o bolt-instrumented
}

# The cost includes the recorder's start and end, and the writing of each profile.
train() {
	local name

	for name in clang gcc; do
		quietly timed $name.cost ./$name "${training[@]}"
	done
	for name in clang gcc bolt; do
		quietly timed $name-exact.cost ./$name-instrumented "${training[@]}"
	done
	quietly timed clang-lines.cost "${RECORD[@]}" -o "clang.$1.data" -- ./clang "${training[@]}"
	quietly timed clang-probes.cost "${RECORD[@]}" -g -o "clang-probed.$1.data" -- ./clang-probed "${training[@]}"
	quietly timed gcc-brtype.cost "${RECORD[@]}" -o "gcc.$1.data" -- ./gcc "${training[@]}"
	cp clang-lines.cost bolt-brtype.cost
}

# export_all VERSION FORMAT BINARY: into VERSION.counts
export_all() {
	local recordings=("$3".*.data)

	quietly brtype export --format "$2" -o "$1.counts" "${recordings[@]/#/-i}" "$3"
	grep -Po 'wrote \K\d+' quietly.log >"$1.entries"
}

optimise() {
	export_all bolt-brtype bolt clang
	quietly perf2bolt -pa -p bolt-brtype.counts -o brtype.fdata clang
	quietly llvm-bolt clang -data brtype.fdata "${BOLT_OPTIONS[@]}" -o bolt-brtype
	quietly llvm-bolt clang -data exact.fdata "${BOLT_OPTIONS[@]}" -o bolt-exact

	export_all clang-lines llvm clang
	quietly llvm-profgen --unsymbolized-profile=clang-lines.counts --binary=clang --output=lines.prof
	compile "$clang" clang-lines -fdebug-info-for-profiling -fprofile-sample-use=lines.prof
	export_all clang-probes llvm clang-probed
	quietly llvm-profgen --perfscript=clang-probes.counts --binary=clang-probed --output=probes.prof
	compile "$clang" clang-probes -fpseudo-probe-for-profiling -fprofile-sample-use=probes.prof
	compile "$clang" clang-unprofiled -fpseudo-probe-for-profiling
	quietly llvm-profdata merge raw -o exact.prof
	compile "$clang" clang-exact -fprofile-use=exact.prof

	export_all gcc-brtype gcc gcc
	compile "$gcc" gcc-brtype -fauto-profile=gcc-brtype.counts -fdump-ipa-afdo-details-blocks-lineno
	compile "$gcc" gcc-exact -fprofile-use -Werror=missing-profile -fdump-ipa-profile-details-blocks-lineno
}

# The versions take turns on one CPU, so that whatever else slows it slows them alike.
# Each round runs new copies, so that none keeps a lucky place in physical memory.
run_round() {
	local version

	mkdir copies
	cp "${VERSIONS[@]}" copies
	for version in $(shuf -e "${VERSIONS[@]}"); do
		taskset -c "$LAST_CPU" timed "$version.time" "copies/$version" "${run[@]}" >/dev/null &
	done
	wait
	rm -r copies
}

base_of() {
	[[ $1 == gcc* ]] && echo gcc || echo clang
}

# saving VERSION: the mean share of CPU time that it saves and the error of that, in percent
saving() {
	paste "$1.time" "$(base_of "$1").time" | awk '{ x = 100 * (1 - $2 / $4); sum += x; squares += x * x }
		END { printf "%.2f %.2f\n", sum / NR, 2.1 * sqrt((squares - sum * sum / NR) / (NR - 1) / NR) }'
}

is_precise() {
	local version

	for version in "${VERSIONS[@]}"; do
		saving "$version"
	done | awk -v limit=$MAX_ERROR '$2 >= limit { exit 1 }'
}

# print_row PROGRAM OPTIMISER PROFILE VERSION: a share is given only of a saving that is clear.
print_row() {
	printf '%-11s %-10s %-17s %-14s %-9s %-22s %s\n' "$1" "$2" "$3" \
		"$(saving "$4" | awk '{ printf "%.1f +- %.1f", $1, $2 }')" \
		"$({ saving "$4" && saving "${4%-*}-exact"; } | xargs | awk '$3 > 2 * $4 { printf "%.0f", 100 * $1 / $3 }')" \
		"$(paste "$4.cost" "$(base_of "$4").cost" | awk '{ print $1 / $3 }' | summarise %.2f)" \
		"$([ ! -e "$4.entries" ] || cat "$4.entries")"
}

# compare_profiles PROGRAM: first as machine code, and then as GCC has laid it on its own blocks
compare_profiles() {
	local benches=$TOP/selftests/brtype/bench in_code overlap wrong

	in_code=$(python3 "$benches/overlap.py" clang exact.fdata brtype.fdata)
	read -r overlap wrong < <(python3 "$benches/pgo.py" <(cat linked*i.profile) <(cat linked*i.afdo))
	printf '%-11s overlap with exact counts: %s%% in the machine code, and %s%% in GCC, which takes %s%% of the branches the wrong way\n' \
		"$1" "$in_code" "$overlap" "$wrong"
}

measure() {
	local round version

	choose "$1"
	build_for_training
	for ((round = 0; round < TRAININGS; round++)); do
		train $round
	done
	optimise
	for version in "${VERSIONS[@]}"; do
		cmp <("./$(base_of "$version")" 1 "${run[1]}") <("./$version" 1 "${run[1]}")
	done
	for ((round = 1; round <= MAX_ROUNDS; round++)); do
		run_round
		((round < MIN_ROUNDS)) || ! is_precise || break
	done
	print_row "$1" clang instrumentation clang-exact
	print_row "$1" clang 'brtype, probes' clang-probes
	print_row "$1" clang 'brtype, lines' clang-lines
	print_row "$1" GCC instrumentation gcc-exact
	print_row "$1" GCC brtype gcc-brtype
	print_row "$1" BOLT instrumentation bolt-exact
	print_row "$1" BOLT brtype bolt-brtype
	saving clang-unprofiled | xargs printf '%-11s clang with probes and no profile saves %.1f +- %.1f\n' "$1"
	compare_profiles "$1"
}

echo "PGO: CPU time saved on other input, its share of instrumentation's saving, and the training's wall time"
printf '%-11s %-10s %-17s %-14s %-9s %-22s %s\n' program optimiser profile 'saving, %' 'share, %' training entries
for program in $PROGRAMS; do
	mkdir "$scratch/$program"
	cd "$scratch/$program" || exit
	measure "$program"
done
echo
