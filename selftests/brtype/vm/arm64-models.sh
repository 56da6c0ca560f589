#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The A64 models against QEMU's execution, on a CPU with every extension and on one with few.
# WORDS is how many encodings to try of each table line.
set -eu

# shellcheck source=selftests/brtype/vm/target.sh
. "$(dirname "$0")/target.sh"

UNIT=selftests/unit/arm64

select_target arm64
build_tools $UNIT/{models,sequences}
prepare_qemu_user

cd "$TOOLS_DIR"
# This makes nproc say 1, so that they run one after the other.
OMP_NUM_THREADS=1 exec "$VM/../suite.sh" \
	"${QEMU_USER[*]} -cpu max $UNIT/models ${WORDS:-60}" \
	"${QEMU_USER[*]} -cpu neoverse-n1 $UNIT/models 10" \
	"${QEMU_USER[*]} -cpu max $UNIT/sequences" \
	"${QEMU_USER[*]} -cpu max,sve-default-vector-length=16 $UNIT/sequences"
