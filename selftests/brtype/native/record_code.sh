#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype record knows the code that is mapped, whatever its path names by then.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"
# shellcheck source=selftests/brtype/harness/workloads.sh
. "$(dirname "$0")/../harness/workloads.sh"

export PERF_BUILDID_DIR=cache

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# library FILE FUNCTION [OPTION]...
library() {
	gcc -shared -fPIC -O1 -x c -o "$1" - "${@:3}" <<-END
		__attribute__((noipa)) static void $2(void) { for (volatile int i = 0; i < 9999; i++); }
		void entry(void) { $2(); }
		const char name[] = "$2";
	END
}

# Few samples, so that the first comes late, and without root's way to a mapped file
record_late() {
	as_user brtype record -q --source ptrace -F 50 --depth 8 "$@"
}

# expect_named BUILD-ID FUNCTION: by brtype and by stock perf
expect_named() {
	expect_match "^$1 " <(perf buildid-list -f)
	expect_match " $2\+0x" <(brtype report --top 1)
	expect_match " $2\$" <(perf --buildid-dir cache script -f -F ip,sym)
}

a_replaced_program() {
	cp "$(command -v mapper)" job
	cp "$(command -v recorded)" new
	record_late ./job replace-self job new
	expect_named "$(build_id bin/mapper)" 'busy_[a-z]+'
}

a_deleted_library() {
	local linker

	for linker in bfd lld; do
		library kept.so "by_$linker" -fuse-ld=$linker -Wl,--build-id
		cp kept.so gone.so
		record_late mapper delete-library ./gone.so
		cp kept.so gone.so
		expect_named "$(build_id kept.so)" "by_$linker"
		rm gone.so
	done
}

code_in_a_memfd() {
	library work.so in_memory
	record_late mapper memfd-library work.so
	expect_named "$(build_id work.so)" in_memory
	record_late mapper memfd-program bin/recorded spin 200
	expect_named "$(build_id bin/recorded)" 'busy_[a-z]+'
}

a_library_that_is_rebuilt_and_loaded_again() {
	local rebuild

	library first.so first
	library later.so later
	for rebuild in 'cp later.so work.so' 'rm work.so; cp later.so work.so'; do
		cp first.so work.so
		record -q mapper reload ./work.so "$rebuild"
		expect_match "^$(build_id first.so) .*/work.so" <(perf buildid-list)
		perf script --show-mmap-events -F comm >maps
		expect_match "<$(build_id later.so)>.*/work.so" maps
	done
}

text_that_is_copied_to_anonymous_memory() {
	local wrapper

	library work.so copied
	for wrapper in env "deny map-query"; do
		$wrapper brtype record -q --source ptrace -F 50 mapper copy-own-text
		expect_named "$(build_id "$(command -v mapper)")" 'busy_[a-z]+'
		$wrapper brtype record -q --source ptrace -F 50 mapper copy-library-text ./work.so
		expect_named "$(build_id work.so)" copied
	done
}

text_that_bolt_puts_on_huge_pages() {
	needs_x86
	gcc -O2 -I"$TOP" -D_GNU_SOURCE -Wl,-q -o plain \
		"$TOP"/selftests/brtype/{programs/recorded,harness/modes}.c
	record -q --depth 64 ./plain spin 200
	perf2bolt -p perf.data -o profile plain >log 2>&1
	llvm-bolt plain -o huge -data profile \
		-reorder-functions=hfsort -hugify >log 2>&1 || fail "$(cat log)"
	record -q -F 50 ./huge spin 300
	expect_named "$(build_id huge)" 'busy_[a-z]+'
}

jit_code_in_a_memfd_and_in_a_child() {
	local source

	needs_x86
	mkdir -p root/tmp
	for source in preload ptrace; do
		brtype record -q -N -F 200 --source $source mapper jitdump-of-memfd
		expect_match ' made\+0x7 \(jit-' <(brtype report --top 1)
		brtype record -q -N -F 200 --source $source mapper map-and-fork root/tmp
		expect_match ' made\+0x7 \(perf-' <(brtype report --top 1 --symfs root 2>stderr)
	done
}

ktap_run a_replaced_program a_deleted_library code_in_a_memfd \
	a_library_that_is_rebuilt_and_loaded_again text_that_is_copied_to_anonymous_memory \
	text_that_bolt_puts_on_huge_pages jit_code_in_a_memfd_and_in_a_child
