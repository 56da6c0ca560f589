#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: optimisers.sh [GCC-VERSION]...
#
# What the optimisers make of an export, and what they need of a binary. With versions, run only
# the tests of GCC, with each of them.
# shellcheck source=selftests/brtype/harness/export.sh
. "$(dirname "$0")/../harness/export.sh"

GCC=gcc

# record_dispatch COMPILER [OPTION]...
record_dispatch() {
	"$@" "$WORKLOADS/dispatch.c" -o dispatch
	sample ./dispatch 20 >/dev/null
}

# percent_of FUNCTION: how often work() calls it, by the counts of the blocks in ./dump
percent_of() {
	awk -v call="$1" '/^;; Function/ { inside = $3 ~ /^work/ }
		inside && /^  <bb [0-9]+> \[count:/ { count = $4 + 0; entries = entries ? entries : count }
		inside && $1 == call { sum += count } END { printf "%.0f\n", 100 * sum / entries }' dump
}

# expect_percent FUNCTION LOWEST HIGHEST
expect_percent() {
	local percent

	percent=$(percent_of "$1")
	((percent >= $2 && percent <= $3)) || fail "GCC takes $1() to run in $percent% of the calls"
}

gcc_reads_the_profile() {
	local version language

	version=$("$GCC" -dumpversion | cut -d. -f1)
	for language in c c++; do
		record_dispatch "$GCC" -O2 -g -x $language
		export_as gcc
		expect_match "the profile is for GCC $version\$" stderr
		"$GCC" -O2 -g -x $language -fauto-profile=gcc -fopt-info-optimized=remarks \
			-fdump-tree-optimized=dump -c "$WORKLOADS/dispatch.c"
		expect_percent usual_path 80 97
		expect_percent rare_path 3 20
		expect_percent unused_path 0 0
		# An unrolled loop may be counted once for several of its trips.
		expect_percent loop_step 300 1000
		((version == 12)) || expect_percent same_line_path 15 35
		# No sample sees the entry of main().
		expect_match 'count: [0-9]{3}' <(sed -n '/^;; Function main/,/^}/p' dump)
		expect_match 'Indirect call -> direct call .*usual_target' remarks
		expect_match 'Inlined .*large.* into .*work' remarks
	done
	"$GCC" -O2 -fopt-info-optimized=plain -c "$WORKLOADS/dispatch.c"
	expect_no_match 'large|usual_target' plain
}

# A build that a profile has made has clones, cold parts and promoted calls.
gcc_takes_a_second_round() {
	record_dispatch "$GCC" -O2 -g
	export_as gcc
	mv gcc first
	record_dispatch "$GCC" -O2 -g -flto -fauto-profile=first
	export_as gcc
	"$GCC" -O2 -g -fauto-profile=gcc -fdump-tree-optimized=dump -c "$WORKLOADS/dispatch.c"
	expect_percent usual_path 80 97
	expect_percent unused_path 0 0
}

the_gcc_version_can_be_named() {
	record_dispatch gcc -O2 -g
	export_as gcc --gcc-version 15
	expect_eq version 2 "$(od -An -tu1 -j4 -N1 gcc | xargs)"
	export_as gcc --gcc-version 16
	expect_eq version 3 "$(od -An -tu1 -j4 -N1 gcc | xargs)"
	expect_status 2 brtype export --format gcc --gcc-version 11
	expect_status 2 brtype export --format llvm --gcc-version 12
}

missing_flags_are_named() {
	record_dispatch gcc -O2
	expect_status 1 brtype export --format gcc -o profile
	expect_match 'no debug information.* -g' stderr
	[ ! -e profile ]
	export_as bolt
	expect_match 'warning: .*-Wl,--emit-relocs' stderr
	strip dispatch
	export_as bolt dispatch
	expect_match 'warning: .* is stripped' stderr

	record_dispatch gcc -O2 -g -Wl,--emit-relocs
	export_as bolt
	expect_no_match warning stderr
	export_as llvm
	expect_match 'warning: .*--format gcc' stderr

	record_dispatch clang-19 -O2 -g
	export_as llvm
	expect_match 'warning: .*-fdebug-info-for-profiling' stderr
	expect_status 1 brtype export --format gcc -o profile
	expect_match 'built by .*clang.*--format llvm' stderr

	gcc -O2 -c "$WORKLOADS/quarters/leaf.c"
	gcc -O2 -g "$WORKLOADS/quarters/main.c" leaf.o -o quarters
	sample ./quarters 50
	brtype export --format gcc -o profile 2>stderr || true
	expect_match 'no debug information.* -g' stderr
}

bolt_is_told_of_computed_gotos() {
	local skip

	needs_x86
	cat >vm.c <<-'END'
		unsigned char code[] = { 0, 1, 0, 2 };
		#define INTERPRETER(name) __attribute__((noipa)) long name(long rounds) { \
			static void *const labels[] = { &&add, &&shift, &&again }; \
			unsigned char *at = code; long sum = 0; \
			add: sum += rounds; goto *labels[*at++]; \
			shift: sum ^= sum >> 3; goto *labels[*at++]; \
			again: at = code; if (--rounds) goto *labels[*at++]; \
			return sum; }
		INTERPRETER(first) INTERPRETER(second)
		int main(void) { return first(10000000) != second(10000000); }
	END
	gcc -O2 -pie -Wl,--emit-relocs vm.c -o vm
	sample ./vm
	export_as bolt
	skip=$(sed -n "s/.*computed gotos.*-no-pie.*--skip-funcs='\(.*\)'.*/\1/p" stderr)
	perf2bolt -pa -p bolt -o fdata vm >log 2>&1
	llvm-bolt vm -data fdata -o better -reorder-blocks=ext-tsp --skip-funcs="$skip" >log 2>&1 || fail "$(tail log)"
	./better
	expect_eq functions 'first second' "$(grep -Eo 'first|second' <<<"$skip" | sort | xargs)"

	gcc -O2 -no-pie -Wl,--emit-relocs vm.c -o vm
	sample ./vm
	export_as bolt
	expect_no_match warning stderr
}

# Two recordings of three processes, each at another address
probes_keep_each_callers_path() {
	build_callers -fno-debug-info-for-profiling -fpseudo-probe-for-profiling
	sample -g -o one.data sh -c './callers both 40; ./callers recursion 40'
	sample -g -o two.data ./callers callback 40
	export_as llvm -i one.data -i two.data callers
	expect_match 'next: llvm-profgen --perfscript=llvm --binary=callers ' stderr
	llvm-profgen --perfscript=llvm --binary=callers --output=profile --format=text \
		--gen-cs-nested-profile=0 --csspgo-preinliner=0 --compress-recursion=-1 2>log
	sed -n 's/^\[\(.*\)\]:[1-9].*/\1/p' profile | sed -E 's/:[0-9.]+ @//g; s/_ZL7inlined[^ ]*/inlined/' >contexts
	expect_match '^main both left inlined shared even_path$' contexts
	expect_match '^main both right shared odd_path$' contexts
	expect_match '^main recursion( descend)+ both right shared odd_path$' contexts
	expect_match '^compare left inlined shared even_path$' contexts
	expect_no_match 'left .*odd_path|right .*even_path|^(inlined|shared|even_path|odd_path)' contexts

	# The counts are those that llvm-profgen finds in the recording itself.
	brtype export --format llvm -i two.data -o two callers 2>stderr
	llvm-profgen --perfscript=two --binary=callers --ignore-stack-samples --skip-symbolization --output=ours 2>log
	llvm-profgen --perfdata=two.data --binary=callers --ignore-stack-samples --skip-symbolization \
		--output=theirs 2>log
	diff <(grep -v '>' ours | grep :) <(grep -v '>' theirs | grep :)
}

tests=(gcc_reads_the_profile gcc_takes_a_second_round the_gcc_version_can_be_named
	missing_flags_are_named bolt_is_told_of_computed_gotos probes_keep_each_callers_path)
[ $# = 0 ] || tests=()
for version; do
	for name in gcc_reads_the_profile gcc_takes_a_second_round; do
		eval "${name}_$version() { use_gcc $version; $name; }"
		tests+=("${name}_$version")
	done
done
ktap_run "${tests[@]}"
