#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Compile the user-space code that only arm64 builds with -Werror, and run clang-tidy on it.
set -euo pipefail

BUILD=${BUILD:-$(dirname "$0")/../build}/lint
# shellcheck source=selftests/brtype/vm/target.sh
. "$(dirname "$0")/../selftests/brtype/vm/target.sh"

select_target arm64
prepare_root
mapfile -t stamps < <(cd "$TOP" && find arch selftests tools -path '*/arm64/*.c' | sed 's|\(.*\)c$|tidy/\1ok|')
WERROR=1 TIDY_FLAGS="--target=$TRIPLE --sysroot=${SYSROOT:-/}" build_tools "${stamps[@]}"
