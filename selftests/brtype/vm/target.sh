# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What a guest is made of, for each CPU: compiler, root file system, kernel and
# emulator. Each prepare_* function fetches or builds its part on first use.

VM=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOP=$(cd "$VM/../../.." && pwd)
BUILD=$(realpath -m "${BUILD:-$TOP/build}")
TOOLS_DIR=$BUILD

# shellcheck source=selftests/brtype/vm/debian.sh
. "$VM/debian.sh"

SUITE=bookworm
# Bookworm's QEMU has no BHRB that works.
QEMU_SUITE=trixie
# Those of them that are not built in are loaded in this order.
BOOT_MODULES=(virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci
	netfs fscache 9pnet 9pnet_virtio 9p)

# select_target ARCH: ARCH is as uname -m prints it, or arm64.
select_target() {
	VIRTIO_BUS=pci
	case $1 in
	x86_64)
		TRIPLE=x86_64-linux-gnu DEB_ARCH=amd64 FLAVOUR=amd64 KERNEL_ARCH=x86
		QEMU_NAME=x86_64 MACHINE=pc CPU_MODEL=max CONSOLE=ttyS0
		;;
	arm64 | aarch64)
		TRIPLE=aarch64-linux-gnu DEB_ARCH=arm64 FLAVOUR=arm64 KERNEL_ARCH=arm64
		QEMU_NAME=aarch64 MACHINE=virt CPU_MODEL=neoverse-n1 CONSOLE=ttyAMA0
		;;
	ppc64le)
		TRIPLE=powerpc64le-linux-gnu DEB_ARCH=ppc64el FLAVOUR=powerpc64le KERNEL_ARCH=powerpc
		QEMU_NAME=ppc64 MACHINE=pseries,x-vof=on CPU_MODEL=power10 CONSOLE=hvc0
		;;
	s390x)
		TRIPLE=s390x-linux-gnu DEB_ARCH=s390x FLAVOUR=s390x KERNEL_ARCH=s390
		QEMU_NAME=s390x MACHINE=s390-ccw-virtio CPU_MODEL=max CONSOLE=ttysclp0 VIRTIO_BUS=ccw
		;;
	*) die "unknown CPU '$1'. Choose x86_64, arm64, ppc64le or s390x." ;;
	esac
	HOST_ARCH=$(dpkg --print-architecture)
	mkdir -p "$BUILD"
	TARGET_BUILD=$BUILD/guest/$DEB_ARCH
	is_native || TOOLS_DIR=$TARGET_BUILD
}

is_native() {
	[ "$DEB_ARCH" = "$HOST_ARCH" ]
}

fetch_root() {
	unpack_with_dependencies "$SYSROOT" "$@"
	ln -sf mawk "$SYSROOT/usr/bin/awk"
	cp "$SYSROOT/usr/share/base-passwd/passwd.master" "$SYSROOT/etc/passwd"
	cp "$SYSROOT/usr/share/base-passwd/group.master" "$SYSROOT/etc/group"
}

# Sets SYSROOT, which is empty where the guest runs this machine's own programs.
prepare_root() {
	local packages

	SYSROOT=
	! is_native || return 0
	SYSROOT=$CACHE/root-$DEB_ARCH
	mapfile -t packages < <(cd "$TOP/scripts/packages" && cat guest && grep -e '-dev$' build)
	once "$SYSROOT" "${packages[*]}" with_apt $SUITE "$DEB_ARCH" fetch_root "${packages[@]}"
}

# Installing a cross compiler would remove gcc-multilib, so it goes into the cache too.
fetch_compiler() {
	local dir=$1 package tool

	for package in "gcc-12-$TRIPLE" "cpp-12-$TRIPLE" "binutils-$TRIPLE" \
		{libgcc-12-dev,libgcc-s1}"-$DEB_ARCH-cross"; do
		unpack "$dir" "$package"
	done
	mkdir -p "$dir/bin"
	ln -sf "$TRIPLE-gcc-12" "$dir/usr/bin/$TRIPLE-gcc"
	for tool in "$dir/usr/bin/$TRIPLE"-*; do
		cat >"$dir/bin/${tool##*/}" <<-END
			#!/bin/sh
			LD_LIBRARY_PATH='$dir/usr/lib/$(gcc -dumpmachine)' exec '$tool' \\
				$([[ ${tool##*/} != *-gcc ]] || echo "--sysroot='$SYSROOT'") "\$@"
		END
	done
	chmod +x "$dir"/bin/*
}

# Sets SYSROOT, and CROSS_COMPILE, the prefix of gcc and the binutils.
prepare_compiler() {
	local dir=$CACHE/cross-$DEB_ARCH

	prepare_root
	CROSS_COMPILE=
	! is_native || return 0
	CROSS_COMPILE=$dir/bin/$TRIPLE-
	once "$dir" "$dir" with_apt $SUITE "$HOST_ARCH" fetch_compiler "$dir"
}

# Exact kernel packages leave the archive, so go by the meta-packages.
fetch_kernel_packages() {
	local dir=$1 series=$2 image headers common module

	image=$(dependency "linux-image$series-$FLAVOUR" linux-image)
	headers=$(dependency "linux-headers$series-$FLAVOUR" linux-headers)
	common=$(dependency "$headers" linux-headers)
	dependency "$headers" linux-kbuild >"$dir/kbuild-package"
	unpack "$dir" "$image" '*/vmlinu[xz]*' '*/kernel/drivers/virtio' '*/kernel/fs' '*/kernel/net'
	unpack "$dir" "$headers"
	unpack "$dir" "$common"

	mv "$(find "$dir" -type f -name 'vmlinu[xz]-*')" "$dir/image"
	for module in "${BOOT_MODULES[@]}"; do
		find "$dir" -path '*/kernel/*' -name "$module.ko*" -exec mv {} "$dir" \;
	done
	find "$dir" -maxdepth 1 -name '*.ko.xz' -exec xz -df {} +
	rm -rf "${dir:?}"/{boot,lib,usr/lib/modules}
	sed -i "s|/usr/src/|$dir&|" "$dir/usr/src/$headers/Makefile"
	ln -sfn "usr/src/$headers" "$dir/build"
}

fetch_kernel() {
	rm -rf "${1:?}"/*
	with_apt $SUITE "$DEB_ARCH" fetch_kernel_packages "$@"
	with_apt $SUITE "$HOST_ARCH" unpack "$1" "$(cat "$1/kbuild-package")"
}

build_debug_kernel() {
	local dir=$1

	if [ ! -d "$dir/build" ]; then
		with_apt $SUITE "$HOST_ARCH" unpack "$dir" linux-source-6.12 '*/linux-source-*.tar.xz'
		tar -xf "$dir"/usr/src/linux-source-*.tar.xz -C "$dir/usr"
		mv "$dir"/usr/linux-source-* "$dir/build"
		rm -r "${dir:?}/usr"
	fi
	cd "$dir/build" || exit
	sub_make tinyconfig >/dev/null
	scripts/kconfig/merge_config.sh -m .config "$VM/debug.config" >/dev/null
	sub_make olddefconfig
	sub_make bzImage modules
	cp arch/x86/boot/bzImage "$dir/image"
}

# prepare_kernel 6.1|6.12|debug: sets KERNEL_DIR, which holds image, build/ and the boot modules.
prepare_kernel() {
	KERNEL_DIR=$CACHE/linux-$1-$DEB_ARCH
	case $1-$DEB_ARCH in
	6.1-*) once "$KERNEL_DIR" "$KERNEL_DIR" fetch_kernel "$KERNEL_DIR" "" ;;
	6.12-*) once "$KERNEL_DIR" "$KERNEL_DIR" fetch_kernel "$KERNEL_DIR" -6.12 ;;
	debug-amd64) once "$KERNEL_DIR" "$(cat "$VM/debug.config")" build_debug_kernel "$KERNEL_DIR" ;;
	*) die "no kernel '$1' for $DEB_ARCH. Choose 6.1, 6.12 or, on x86_64, debug." ;;
	esac
}

# Sets QEMU, an array.
prepare_qemu() {
	local dir=$CACHE/qemu lib

	QEMU=("qemu-system-$QEMU_NAME")
	[ "$DEB_ARCH" != amd64 ] || return 0
	once "$dir" "$QEMU_NAME" with_apt $QEMU_SUITE "$HOST_ARCH" \
		unpack_with_dependencies "$dir" "qemu-system-$QEMU_NAME"
	lib=$dir/usr/lib/$(gcc -dumpmachine)
	QEMU=(env QEMU_MODULE_DIR="$lib/qemu" "$lib"/ld-linux-*.so.? --library-path "$lib"
		"$dir/usr/bin/qemu-system-$QEMU_NAME" -L "$dir/usr/share/qemu")
}

# Sets QEMU_USER, which runs one of the guest's programs without a guest.
prepare_qemu_user() {
	local dir=$CACHE/qemu-user-$QEMU_NAME

	once "$dir" "$QEMU_NAME" with_apt $QEMU_SUITE "$HOST_ARCH" \
		unpack "$dir" qemu-user "*/bin/qemu-$QEMU_NAME"
	QEMU_USER=("$dir/usr/bin/qemu-$QEMU_NAME" -L "${SYSROOT:-/}")
}

# A calling make's variables and job server are not meant for these builds.
sub_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u O -u CC -u CFLAGS make -s -j"$(nproc)" "$@"
}

# make_programs TARGET...: "tools", or files under TOOLS_DIR.
make_programs() {
	# Dependency files name their objects as the first build did.
	local out=${TOOLS_DIR#"$TOP"/} target targets=()

	for target; do
		[ "$target" = tools ] || target=$out/$target
		targets+=("$target")
	done
	sub_make -C "$TOP" O="$out" CROSS_COMPILE="${CROSS_COMPILE:-}" "${targets[@]}"
}

# build_tools TARGET...: the same, for the guest.
build_tools() {
	prepare_compiler
	(
		if ! is_native; then
			export PKG_CONFIG_SYSROOT_DIR=$SYSROOT
			export PKG_CONFIG_LIBDIR=$SYSROOT/usr/lib/$TRIPLE/pkgconfig:$SYSROOT/usr/share/pkgconfig
		fi
		locked "$TARGET_BUILD" make_programs "$@"
	)
}

# Kbuild writes beside the sources, so each kernel gets its own tree of links to them.
link_and_make() {
	mkdir -p "$MODULE_DIR"
	find "$MODULE_DIR" -type l -delete
	(cd "$TOP" && find Kbuild arch kernel lib uapi -name Kbuild -o -name '*.[ch]' |
		while read -r file; do
			mkdir -p "$MODULE_DIR/$(dirname "$file")"
			ln -s "$TOP/$file" "$MODULE_DIR/$file"
		done)
	# Debian's newer headers insist on the plain prefix.
	is_native || PATH=${CROSS_COMPILE%/*}:$PATH
	sub_make -C "$KERNEL_DIR/build" M="$MODULE_DIR" ARCH="$KERNEL_ARCH" \
		CROSS_COMPILE="${CROSS_COMPILE##*/}" CONFIG_DEBUG_INFO_BTF_MODULES= "$@" modules
}

# build_module KERNEL [MAKE-ARGUMENT...]: sets MODULE_DIR, which holds brtype.ko.
build_module() {
	prepare_compiler
	prepare_kernel "$1"
	MODULE_DIR=$TARGET_BUILD/module-$1
	[ "$1" != debug ] || set -- "$@" CONFIG_BRTYPE_KUNIT_TEST=y
	locked "$MODULE_DIR" link_and_make "${@:2}"
}
