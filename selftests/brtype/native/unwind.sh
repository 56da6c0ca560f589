#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Call chains of programs that have no frame pointers. The true callers are known from the source.
# shellcheck source=selftests/brtype/harness/export.sh
. "$(dirname "$0")/../harness/export.sh"

# What calls leaves() in each mode of frames.c. LIBC stands for any functions of the C library.
# perf has no name for a return address that lies after the end of its function.
declare -A PATHS=(
	[leaves]='_start;LIBC;main'
	[large_frame]='_start;LIBC;main;large_frame;realigned'
	[no_return]='_start;LIBC;main;(no_return|\[unknown\]);leave'
	[recursion]='_start;LIBC;main;recursion(;descend){500}'
	[callback]='_start;LIBC;main;callback;LIBC;compare'
	[signalled]='_start;LIBC;main;signalled;LIBC;handler'
	[thread]='LIBC;in_thread'
)

# build_frames COMPILER [OPTION]...
build_frames() {
	"$@" -O2 -pthread -Wl,--build-id "$WORKLOADS/frames.c" -o frames
}

# ./paths: the chains that stock perf reads, outermost first, with one word for each run of libraries
make_paths() {
	perf script --max-stack 1024 --no-inline -F ip,sym,dso | awk -v RS= -F '\n' '{ path = last = ""
		for (i = NF; i; i--) {
			split($i, words, " ")
			name = $i ~ /\/frames\)$/ && words[2] !~ /^__libc/ ? words[2] : "LIBC"
			if (name != "LIBC" || last != name) path = path ";" name
			last = name
		}
		print substr(path, 2) }' >paths
}

# expect_paths_of MODE [OPTION]...: every sample in spin() has the one true path.
expect_paths_of() {
	sample -g --depth 16 "${@:2}" ./frames "$1" 100
	make_paths
	expect_match ';spin$' paths
	expect_empty "wrong paths in $*" "$(grep ';spin$\|^spin$' paths |
		{ grep -Ev "^${PATHS[$1]};leaves;(heavy|light);spin$" || true; } | sort | uniq -c | cut -c -300)"
}

each_kind_of_frame_is_unwound() {
	local mode source

	build_frames gcc
	for source in preload ptrace; do
		for mode in "${!PATHS[@]}"; do
			expect_paths_of "$mode" --source $source
		done
	done
}

each_kind_of_table_is_read() {
	local build

	for build in 'gcc -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer' 'gcc -static' \
		'gcc -g -gz -fno-asynchronous-unwind-tables' 'clang-19 -fuse-ld=lld-19'; do
		# shellcheck disable=SC2086
		build_frames $build
		expect_paths_of large_frame
	done
}

# As a JIT compiler's code is. The leaf has a frame only with clang.
code_without_tables_goes_by_frame_pointers() {
	build_frames clang-19 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
	readelf --debug-dump=frames frames >tables
	[ "$(grep -c FDE tables)" -lt 5 ]
	sample -g ./frames callback 100
	make_paths
	expect_match ';LIBC;compare;leaves;heavy;spin$' paths
}

a_deleted_program_is_unwound() {
	build_frames gcc
	cp frames kept
	exec 3<frames
	rm frames
	sample -g /dev/fd/3 leaves 100
	cp kept frames
	export_as folded
	expect_match ';main;leaves;heavy;spin [0-9]+$' folded
}

# The two builds take turns in one inode, and have their code at other offsets.
a_rewritten_program_is_read_again() {
	build_frames gcc -fno-omit-frame-pointer && mv frames first
	build_frames gcc -falign-functions=256 && mv frames second
	sample -g sh -c 'cp first frames; ./frames leaves 50; cp second frames; ./frames no_return 100'
	export_as folded -i perf.data frames
	expect_match ';main;no_return;leave;leaves;heavy;spin [0-9]+$' folded
}

# share REGEX: of ./folded, in percent
share() {
	awk -v wanted="$1" '{ all += $NF } $0 ~ wanted { some += $NF } END { print int(100 * some / all) }' folded
}

# expect_share REGEX LOW HIGH
expect_share() {
	(($(share "$1") >= $2 && $(share "$1") <= $3)) || fail "$1 has $(share "$1")%: $(cat folded)"
}

time_is_that_at_the_tick() {
	local plain

	build_frames gcc -g
	sample -g --depth 16 ./frames leaves 600
	export_as folded
	expect_share ';main;leaves;heavy;spin ' 62 88
	expect_share ';main;leaves;light;spin ' 12 38

	sample --depth 16 ./frames inlined 600
	export_as folded
	plain=$(share ';divide ')
	[ "$plain" -gt 30 ]
	sample -g --depth 16 ./frames inlined 600
	export_as folded
	expect_share ';main;inlined;quotient;divide ' $((plain - 18)) $((plain + 18))
}

libraries_are_unwound_around_system_calls() {
	build_frames gcc
	sample -g ./frames library 400
	export_as folded
	grep ';library;' folded >below
	expect_match ';main;library;[^;]*write [0-9]+$' below
	expect_match ';main;library;[^;]*clock_gettime[^;]*;' below
	expect_no_match 'write;([^ ]*;)?[^;]*(write|library)[ ;]|library;library' folded
	expect_empty "chains that end early" "$(grep -E 'write|vdso|gettime' folded | grep -v '^_start;' || true)"
}

# GCC inlines the test of guarded() into main(), and makes a function of the rest.
a_split_function_does_not_call_itself() {
	cat >split.c <<-'END'
		volatile unsigned long sink, wanted = 1;
		#define STEP for (unsigned long i = 0; i < 500; i++) sink += i % 7 ? sink >> 3 : i;
		void guarded(void)
		{
			if (__builtin_expect(!wanted, 1))
				return;
			STEP STEP STEP STEP STEP STEP STEP STEP
		}
		int main(void)
		{
			for (int i = 0; i < 10000; i++)
				guarded();
		}
	END
	gcc -O2 -g split.c -o split
	objdump -d --disassemble=main split >code
	expect_match 'call.*<guarded\.part\.' code
	sample -g --depth 16 ./split
	export_as folded
	expect_match ';main;guarded [0-9]+$' folded
	expect_no_match 'guarded;guarded' folded
}

expect_whole() {
	local whole all

	read -r whole all < <("$TOP/selftests/brtype/harness/whole_chains.py" "$1")
	((all >= 50 && 100 * whole >= 95 * all)) || fail "$whole of $all chains in $1 are whole"
}

debians_programs_have_whole_chains() {
	sample -g --depth 16 /usr/bin/python3 "$WORKLOADS/library.py" 10 >/dev/null
	expect_whole /usr/bin/python3
	echo '#include <regex>' >regex.cc
	sample -g --depth 16 g++ -fsyntax-only regex.cc
	expect_whole "$(g++ -print-prog-name=cc1plus)"
}

# Go gives a leaf no frame, and a stripped program has only its own table.
go_leaves_keep_their_callers() {
	use_go
	cat >leaves.go <<-'END'
		package main
		//go:noinline
		func spin(x, n uint64) uint64 { for ; n > 0; n-- { x = x*6364136223846793005 + 1 }; return x }
		//go:noinline
		func heavy(x uint64) uint64 { return spin(x, 300000) + 1 }
		func main() { x := uint64(1); for i := 0; i < 700; i++ { x = heavy(x) }; println(x) }
	END
	go build -ldflags='-s -w' -o leaves leaves.go
	sample -g --depth 16 ./leaves
	export_as folded
	grep -o '.*main.spin' folded >spins
	expect_eq paths 'runtime.main;main.main;main.heavy;main.spin' "$(sed 's/^runtime.goexit[^;]*;//' spins | sort -u)"
}

perfs_copies_of_stacks_are_unwound() {
	local mode

	needs_perf_events
	build_frames gcc
	for mode in callback recursion; do
		perf record -q -N --no-bpf-event -e cpu-clock:u -F 1000 --call-graph dwarf,16384 ./frames $mode 100
		export_as folded
		expect_empty advice "$(grep 'call chain' stderr || true)"
		grep 'spin ' folded >spins
		expect_empty "wrong paths" "$(grep -Ev "^${PATHS[$mode]//LIBC/.*};leaves;(heavy|light);spin " spins | cut -c -300 || true)"
	done
}

ktap_run each_kind_of_frame_is_unwound each_kind_of_table_is_read code_without_tables_goes_by_frame_pointers \
	a_deleted_program_is_unwound a_rewritten_program_is_read_again time_is_that_at_the_tick \
	libraries_are_unwound_around_system_calls a_split_function_does_not_call_itself \
	debians_programs_have_whole_chains go_leaves_keep_their_callers perfs_copies_of_stacks_are_unwound
