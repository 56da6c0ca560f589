#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run the recipes of Documentation/guide/optimise.md, and check what they make.
USERS_PATH=$PATH
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"
# shellcheck source=selftests/brtype/harness/toolchains.sh
. "$(dirname "$0")/../harness/toolchains.sh"
# shellcheck source=selftests/brtype/harness/workloads.sh
. "$(dirname "$0")/../harness/workloads.sh"

# Run ./commands where perf events are denied, and perf only fails. The output is in ./log.
run_commands() {
	mkdir -p bin
	ln -sf /bin/false bin/perf
	deny perf env PATH="$PWD/bin:$BUILD:${GOROOT:+$GOROOT/bin:}$USERS_PATH" sh -e commands >log 2>&1 ||
		fail "$(tail log)"
}

# follow HEADING WORKLOAD ARGUMENT: run the block under the heading.
follow() {
	awk -v heading="## $1" '/^#/ && !inside { wanted = $0 == heading }
		/^```/ { inside = !inside; next }
		inside && wanted' "$TOP/Documentation/guide/optimise.md" >commands
	cp "$WORKLOADS/$2" "app.${2##*.}"
	ARGS=$3 run_commands
	expect_no_match 'brtype: warning: .*(build|link) it' log
}

# Hot functions move to a section of their own.
expect_same_work_in_another_layout() {
	expect_eq output "$(./app 1)" "$(./app.optimised 1)"
	nm -n app | cut -c18- >before
	nm -n app.optimised | cut -c18- >after
	expect_status 1 cmp before after
}

bolt() {
	follow BOLT images.c 20
	expect_match 'read [1-9][0-9]{2,} aggregated LBR entries' log
	expect_match 'traces mismatching disassembled function contents: [0-9]+ \([0-4]\.' log
	expect_match 'basic block reordering modified layout of [1-9][0-9]* functions' log
	expect_same_work_in_another_layout
}

clang_csspgo() {
	follow Clang images.c 20
	llvm-profdata show --sample --show-sec-info-only app.prof >sections
	expect_match 'Flags: \{.*(context|preInlined)' sections
	expect_match 'Flags: \{.*probe' sections
	llvm-profdata show --sample app.prof >profile
	expect_match 'stbi_zlib_compress' profile
	expect_same_work_in_another_layout
}

gcc_autofdo() {
	follow GCC images.c 20
	expect_same_work_in_another_layout
	gcc -O2 -fauto-profile=app.afdo -S app.c
	awk '$1 == ".section" || $1 == ".text" { section = $2 } /^[a-z_]+:/ { print $1, section }' app.s >sections
	expect_match '^stbi_zlib_compress: .text.hot' sections
	expect_no_match '^stbi_write_bmp: .text.hot' sections
}

rust() {
	local counted='function_entry_count", i64 [1-9][0-9]{2,}'

	# Debian's, rather than one that the user's own set-up chooses
	mkdir bin
	[ ! -x /usr/bin/rustc ] || ln -s /usr/bin/rustc bin
	follow Rust tokens.rs 2000
	expect_match "$counted" optimised/app.ll
	expect_eq output "$(./app 1)" "$(optimised/app 1)"

	# The guide's check tells when the names differ.
	sed -i -e '/^brtype\|^llvm-profgen\|app.rs$/d' -e 's/^rustc /&-Cmetadata=other /' commands
	run_commands
	expect_no_match "$counted" optimised/app.ll
}

go_pgo() {
	local promoted='PGO devirtualizing interface call s.area to \(\*polygon\).area'

	use_go
	follow Go shapes.go 100000
	expect_match "$promoted" log
	expect_eq output "$(./app 1)" "$(./app.optimised 1)"

	sed -i 's/^go build -o/go build -ldflags="-s -w" -o/' commands
	ARGS=100000 run_commands
	expect_match "$promoted" log
}

through_perf() {
	clang-19 -O2 -g -Wl,--emit-relocs "$WORKLOADS/callers.c" -o callers
	deny perf brtype record -q -F 250 -- ./callers both 300
	perf2bolt -p perf.data -o callers.fdata callers >log 2>&1
	expect_bolt_agrees log
	llvm-profgen --perfdata=perf.data --binary=callers --output=callers.prof 2>log
	llvm-profdata show --sample callers.prof >profile
	expect_match '^Function: shared: [1-9]' profile
}

ktap_run bolt clang_csspgo gcc_autofdo rust go_pgo through_perf
