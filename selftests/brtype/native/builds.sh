#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: builds.sh [--all]
#
# One program, built in the ways that people build theirs. A test's name is COMPILER+WAY+WAY...
# shellcheck source=selftests/brtype/harness/export.sh
. "$(dirname "$0")/../harness/export.sh"

SOURCES=$WORKLOADS/quarters
FUNCTIONS='(^|[45.])(heavy|light|leaf)($|[1iv]|[.][a-z][a-z])|^main$|^main[.]main$|^runtime[.]gcStart$'

# is WAY: of the current test
is() {
	[[ $KTAP_TEST+ == *+$1+* ]]
}

# with WAY WORD...: add the words to $options if the test has that way.
with() {
	! is "$1" || options+=("${@:2}")
}

# Each of these makes ./quarters.
build_c() {
	local options=(-O2 -g)

	with lto -flto
	with frames -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
	with dwarf4 -gdwarf-4
	with split -gsplit-dwarf
	with packed -gsplit-dwarf
	with gc -ffunction-sections
	with probes -fpseudo-probe-for-profiling
	with lines -gline-tables-only
	"$@" "${options[@]}" -c "$SOURCES/main.c" "$SOURCES/leaf.c"
	[[ $1 != clang* ]] || options+=(-fuse-ld=lld-19)
	with gold -fuse-ld=gold
	with static -static
	# llvm-symbolizer itself gives the lines of dropped code to live code.
	! is gc || "$1" "${options[@]}" main.o leaf.o -o reference
	with gc -Wl,--gc-sections
	"$1" "${options[@]}" main.o leaf.o -o quarters
}

build_rust() {
	local options=(-O -g)

	with lto -Clto
	with frames -Cforce-frame-pointers=yes
	with split -Csplit-debuginfo=unpacked -Zunstable-options
	with packed -Csplit-debuginfo=packed -Zunstable-options
	with static -Ctarget-feature=+crt-static
	RUSTC_BOOTSTRAP=1 PATH=/usr/bin:$PATH rustc "${options[@]}" "$SOURCES/main.rs" -o quarters
}

build_go() {
	local options=() flags=

	use_go
	with pie -buildmode=pie
	! is external || flags=-linkmode=external CGO_ENABLED=1
	go build "${options[@]}" -ldflags="$flags" -o reference "$SOURCES/main.go"
	! is stripped || flags+=' -s -w'
	go build "${options[@]}" -ldflags="$flags" -o quarters "$SOURCES/main.go"
}

# What a packager does after the link. The judges get ./reference, as the linker wrote it.
package() {
	[ -e reference ] || cp quarters reference
	if is packed && [ ! -e quarters.dwp ]; then
		llvm-dwp ./*.dwo -o quarters.dwp
		rm ./*.dwo
	fi
	! is packed || cp quarters.dwp reference.dwp
	! is zlib || objcopy --compress-debug-sections=zlib quarters
	! is zdebug || objcopy --compress-debug-sections=zlib-gnu quarters
	! is zstd || objcopy --compress-debug-sections=zstd quarters
	if is dwz; then
		cp quarters twin
		dwz -m common.debug -M common.debug quarters twin
	fi
	if is separate; then
		objcopy --only-keep-debug quarters symbols
		objcopy --strip-all --add-gnu-debuglink=symbols quarters
	fi
	! is stripped || [[ $KTAP_TEST == go* ]] || strip quarters
}

# With no names, each function is still one of its own, and a message names the cause.
expect_functions_apart() {
	synthesize <<-END
		rec = Recording()
		at = rec.map_elf('$PWD/reference', 0x100000000, name='$PWD/quarters')
		hot = {address - 0x100000000 for name, address in at.items() if re.search('$FUNCTIONS', name)}
		for address in hot:
		    rec.sample(ip=0x100000000 + address)
		    rec.sample(ip=0x100000000 + address + 1)
		print(*sorted(f'{address:#x}:2' for address in hot), file=open('expected', 'w'))
		rec.save('perf.data')
	END
	expect_eq functions "$(cat expected)" \
		"$(report_value '*sorted("%s:%d" % (f["symbol"], f["samples"]) for f in r["functions"])' \
			--view functions)"
	export_as pprof
	expect_match 'quarters has no debug information' stderr
}

# Each sample in leaf() has the callers that the source gives it. The reference names a stripped file.
expect_callers() {
	local name='[^;]*\b'

	sample -g --depth 8 ./quarters 400
	! is stripped || [[ $KTAP_TEST == go* ]] || cp reference quarters
	export_as folded quarters
	grep -E '\bleaf\b' folded >leaves
	expect_match '\bheavy\b' leaves
	expect_no_match ";${name}main${name};${name}(heavy|light)${name};${name}leaf\\b" leaves -vE
}

check_build() {
	case $KTAP_TEST+ in
	gcc+*) build_c gcc ;;
	g++*) build_c g++ -x c++ ;;
	clang+*) build_c clang-19 ;;
	rustc+*) build_rust ;;
	go+*) build_go ;;
	esac
	package
	if is stripped && [[ $KTAP_TEST != go* ]]; then
		expect_functions_apart
	else
		"$HARNESS/source_judge.py" quarters reference "$FUNCTIONS"
	fi
	expect_callers
}

builds=(gcc+O2 g+++lto gcc+gc gcc+dwarf4+split gcc+dwz+separate gcc+static+stripped clang+zstd+separate
	clang+packed clang+probes rustc+packed go+stripped)
# llvm-dwp hangs on the DWARF 5 of GCC 12.
[ "${1:-}" != --all ] || builds=(
	{gcc,g++,clang,rustc}{+O2,+lto}{,+frames}{,+zlib,+zstd,+separate,+static,+stripped,+static+stripped}
	{gcc,g++,clang}{,+dwarf4}{+gc,+gc+gold,+split,+zdebug,+zstd+separate}
	{gcc+dwarf4,g+++dwarf4,clang,clang+dwarf4}{+packed,+gc+packed}
	{gcc,g++}{,+dwarf4}+dwz{,+separate} clang+{probes,lines} rustc+{split,packed}
	go{+exe,+pie}{,+external}{,+stripped})
for name in "${builds[@]}"; do
	eval "$name() { check_build; }"
done
ktap_run "${builds[@]}"
