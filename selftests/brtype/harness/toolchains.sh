# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Compilers that Debian 12 lacks. Each is unpacked into the cache on first use.
# Source this before HOME is changed.

TOOLCHAIN_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}

unpack_each() {
	local package

	for package in "${@:2}"; do
		unpack "$1" "$package"
	done
}

# use_toolchain NAME SUITE PACKAGE...: sets TOOLCHAIN.
use_toolchain() {
	command -v apt-get >/dev/null || skip "$1 comes from Debian's packages, and there is no apt-get"
	# shellcheck source=selftests/brtype/vm/debian.sh
	XDG_CACHE_HOME=$TOOLCHAIN_CACHE . "$TOP/selftests/brtype/vm/debian.sh"
	TOOLCHAIN=$CACHE/$1
	once "$TOOLCHAIN" "${*:2}" with_apt "$2" "$(dpkg --print-architecture)" \
		unpack_each "$TOOLCHAIN" "${@:3}"
}

# Debian 12's Go is older than its PGO. Nothing is fetched by Go itself.
use_go() {
	use_toolchain go trixie golang-1.24-go golang-1.24-src
	export GOROOT=$TOOLCHAIN/usr/lib/go-1.24 GOCACHE=$TOOLCHAIN/cache GOPATH=$PWD/go
	export GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-buildvcs=false CGO_ENABLED=0
	PATH=$GOROOT/bin:$PATH
}

# use_gcc VERSION: set GCC to Debian's gcc-VERSION if that is installed, or else to conda-forge's.
use_gcc() {
	local prefix=$TOOLCHAIN_CACHE/brtype/gcc-$1

	GCC=gcc-$1
	! command -v "g++-$1" >/dev/null || return 0
	GCC=$prefix/bin/x86_64-conda-linux-gnu-gcc
	[ ! -x "$GCC" ] || return 0
	command -v micromamba >/dev/null || skip "there is no g++-$1, and no micromamba to install it with"
	needs_x86
	HOME=$TOOLCHAIN_CACHE/brtype micromamba create -q -y -p "$prefix" -c conda-forge "gxx_impl_linux-64=$1"
}
