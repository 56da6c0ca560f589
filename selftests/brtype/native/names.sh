#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and source text that are easy to get wrong. builds.sh has the ways to build a program.
# shellcheck source=selftests/brtype/harness/export.sh
. "$(dirname "$0")/../harness/export.sh"

# sample_all PROGRAM REGEX: a sample at each byte of the functions that match
sample_all() {
	synthesize <<-END
		rec = Recording()
		rec.map_elf('$PWD/$1', 0x100000000)
		for start, size, name in re.findall(r'^(\w+) (\w+) [tTW] (.+)$', output('nm', '-S', '$1'), re.M):
		    for offset in range(int(size, 16) if re.search('$2', name) else 0):
		        rec.sample(ip=0x100000000 + int(start, 16) + offset)
		rec.save('perf.data')
	END
}

# build_quarters COMPILER [OPTION]...: from a copy of the source, with samples in leaf()
build_quarters() {
	cp "$WORKLOADS"/quarters/*.[ch] .
	"$@" -O2 -g main.c leaf.c -o quarters
	sample_all quarters '^leaf'
}

local_functions_keep_their_scopes() {
	cat >p.cc <<-'END'
		#define INLINE __attribute__((always_inline))
		volatile int sink;
		namespace {
		struct Reader { __attribute__((noinline)) void run() { sink = 1; } INLINE void step() { sink = 2; } };
		struct Writer { __attribute__((noinline)) void run() { sink = 3; } INLINE void step() { sink = 4; } };
		}
		namespace outer {
		static inline INLINE void step() { sink = 5; }
		extern "C" inline INLINE void plain() { sink = 6; }
		__attribute__((noinline)) void run() {
			[]() INLINE { sink = 7; }();
			[]() INLINE { sink = 8; }();
			Reader().step(), Writer().step(), step(), plain();
		}
		}
		int main() { Reader().run(), Writer().run(), outer::run(); }
	END
	cat >expected <<-'END'
		(anonymous namespace)::Reader::run
		(anonymous namespace)::Writer::run
		outer::run
		outer::run;(anonymous namespace)::Reader::step
		outer::run;(anonymous namespace)::Writer::step
		outer::run;outer::run::{lambda#1}::operator()
		outer::run;outer::run::{lambda#2}::operator()
		outer::run;outer::step
		outer::run;plain
	END
	for option in -O2 -flto -gsplit-dwarf; do
		g++ -O2 -g $option p.cc -o p
		sample_all p run
		export_as folded
		sed 's/ [0-9]*$//' folded | sort | diff expected -
	done
}

split_units_move_with_the_binary() {
	mkdir built
	(cd built && build_quarters clang-19 -gsplit-dwarf)
	mv built moved
	sample_all moved/quarters '^leaf'
	export_as folded
	expect_match '^leaf;step;mix ' folded

	# Those of another build must not be taken for them.
	(cd moved && clang-19 -O1 -g -gsplit-dwarf main.c leaf.c -o other && cp other-leaf.dwo quarters-leaf.dwo)
	export_as folded
	expect_match '^leaf [0-9]+$' folded
	expect_no_match step folded
	expect_match 'warning: the split debug information quarters-leaf.dwo of .* was not found' stderr
	brtype annotate --stdio leaf >listing
	expect_match 'leaf\.c:10' listing
}

a_damaged_section_is_named() {
	build_quarters clang-19 -fuse-ld=lld-19 -Wl,--compress-debug-sections=zstd
	python3 -c 'import sys; b = open("quarters", "rb").read()
open("quarters", "wb").write(b.replace(bytes.fromhex("28b52ffd"), b"none"))'
	export_as folded
	expect_match 'warning: .debug_info of .*quarters is damaged' stderr
	expect_match '^leaf [0-9]+$' folded
}

# shows REGEX: for line 10, in annotate and in the page
shows() {
	brtype annotate --stdio leaf >listing
	expect_match "leaf\.c:10  $1" listing
	brtype report --html page.html 2>stderr
	expect_match "leaf\.c:10  $1" page.html
}

an_edited_source_is_told_by_its_checksum() {
	build_quarters clang-19
	touch -d tomorrow leaf.c
	shows 'sink = sink'
	sed -i '1i // one more line' leaf.c
	touch -d yesterday leaf.c
	shows '\(not shown: the file has changed since the build\)'
}

an_edited_source_is_told_by_its_time() {
	build_quarters gcc
	shows 'sink = sink'
	sed -i '1i // one more line' leaf.c
	touch -r quarters -d '+1 second' leaf.c
	shows '\(not shown: the file is newer than the binary\)'
}

a_forked_child_inherits_jit_names() {
	mkdir -p root/tmp
	printf '%s\n' '1000 10 inherited' '1010 10 replaced' >root/tmp/perf-1.map
	echo '1010 10 own' >root/tmp/perf-2.map
	synthesize <<-END
		rec = Recording()
		def run(pid, times):
		    rec.add('mmap', pid, start=0x1000, size=4096, offset=0, path='//anon')
		    for _ in range(times):
		        rec.sample([entry(0x1000, 0x1010)], pid=pid)
		run(1, 1)
		rec.add('fork', pid=2, parent=1); run(2, 2)
		rec.add('fork', pid=3, parent=2); run(3, 4)
		rec.add('exec', pid=3); run(3, 8)
		rec.save('perf.data')
	END
	expect_eq branches '8:None>None 6:inherited>own 1:inherited>replaced' "$(hottest --symfs root 2>stderr)"
}

damaged_debug_information_does_no_harm() {
	build_quarters clang-19 -gsplit-dwarf
	llvm-dwp ./*.dwo -o mutant.dwp
	g++ -O2 -g -x c++ main.c leaf.c -o whole
	mutate "${BRTYPE_MUTATIONS:-400}" . quarters whole 2>stderr >stdout || fail "$(tail -n 40 stderr)"
	export_as folded
}

ktap_run local_functions_keep_their_scopes split_units_move_with_the_binary a_damaged_section_is_named \
	an_edited_source_is_told_by_its_checksum an_edited_source_is_told_by_its_time \
	a_forked_child_inherits_jit_names damaged_debug_information_does_no_harm
