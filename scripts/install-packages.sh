#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: install-packages.sh LIST...
#
# Install the Debian packages that are named in scripts/packages/LIST and missing.
set -euo pipefail

cd "$(dirname "$0")/packages"
mapfile -t wanted < <(sort -u "$@")

if ! command -v apt-get >/dev/null; then
	echo "No apt-get here. If a step fails, install the equivalents of: ${wanted[*]}" >&2
	exit 0
fi

missing=()
for package in "${wanted[@]}"; do
	dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
		missing+=("$package")
done
[ ${#missing[@]} != 0 ] || exit 0

as_root=()
if [ "$(id -u)" != 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
		exit 1
	fi
	as_root=(sudo)
fi

echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get -qq update
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
	install --no-install-recommends "${missing[@]}" >/dev/null
