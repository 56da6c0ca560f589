#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

usage() {
	cat <<'END'
Usage: run.sh [--arch CPU] [--kernel NAME]...
       run.sh --host

Test brtype.ko, and report in KTAP. By default, build it for Debian's stock
kernels and test it in guests under QEMU's software emulation.

  --arch CPU     x86_64, ppc64le, arm64 or s390x (default: this machine's)
  --kernel NAME  6.1, 6.12, or debug: x86_64 with KUnit, KASAN and lockdep
                 (default: all that the CPU has)
  --host         test the module that is loaded on this machine, and change nothing

Exit status: 0 passed, 1 failed, 2 bad usage, 4 skipped.
END
}

# shellcheck source=selftests/brtype/vm/target.sh
. "$(dirname "$0")/vm/target.sh"

T=selftests/brtype
PROGRAMS=(tools selftests/programs/branchy selftests/live/{events,pages,ticks})

arch=$(uname -m) kernels=() host=no

parse_options() {
	local options

	options=$(getopt -n run.sh -o h -l arch:,kernel:,host,help -- "$@") || exit 2
	eval set -- "$options"
	while [ "$1" != -- ]; do
		case $1 in
		--arch) arch=$2 && shift ;;
		--kernel) kernels+=("$2") && shift ;;
		--host) host=yes ;;
		*) usage && exit ;;
		esac
		shift
	done
	[ $# = 1 ] || die "unexpected argument '$2'. See --help."
}

test_host() {
	if [ ! -d /sys/bus/event_source/devices/brtype ]; then
		printf 'KTAP version 1\n1..0 # SKIP %s\n' \
			"the module is not loaded; run: make module && sudo insmod brtype.ko"
		exit 4
	fi
	# A read-only tree must have been built already.
	[ ! -w "$TOP" ] || make_programs "${PROGRAMS[@]}" >&2
	exec $T/live/all.sh $T/live/recordings.sh
}

has_source() {
	[ -d "kernel/$KERNEL_ARCH" ]
}

test_guests() {
	local guest="$T/vm/guest.sh --arch $arch --module" kernel tests=()

	"$TOP/scripts/install-packages.sh" build test >&2
	! has_source || build_tools "${PROGRAMS[@]}"
	prepare_qemu
	for kernel in "${kernels[@]}"; do
		build_module "$kernel"
		if ! has_source; then
			tests+=("$guest --kernel $kernel --no-load $T/vm/no-source.sh")
		elif [ "$kernel" = debug ]; then
			tests+=("$guest --kernel debug --steady $T/live/all.sh $T/vm/checked.sh")
		else
			tests+=("$guest --kernel $kernel --steady $T/live/all.sh $T/vm/machine.sh"
				"$T/live/recordings.sh $arch $kernel")
		fi
		# QEMU cannot keep a steady clock for two CPUs.
		[ "$arch-$kernel" != x86_64-6.12 ] ||
			tests+=("$guest --kernel $kernel --cpus 2 --no-load $T/vm/two-cpus.sh")
	done
	exec $T/suite.sh "${tests[@]}"
}

parse_options "$@"
export BUILD
cd "$TOP"
[ $host = no ] || test_host

select_target "$arch"
if [ ${#kernels[@]} = 0 ]; then
	case $arch in
	x86_64) kernels=(6.1 6.12 debug) ;;
	s390x) kernels=(6.1) ;;
	*) kernels=(6.1 6.12) ;;
	esac
fi
test_guests
