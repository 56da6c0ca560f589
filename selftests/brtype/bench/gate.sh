#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How well brtype diff --limit finds regressions that were planted in real libraries.
# Documentation/reference/performance.md has the method.
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"

# A folder that keeps the programs and their recordings for the next run
cd "${KEEP:-.}" || exit
# shellcheck disable=SC2086
python3 "$TOP/selftests/brtype/bench/gate.py" "$WORKLOADS/requests" ${PROGRAMS:-script json icons}
echo
