# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running the fuzz targets, in the current folder.
# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../harness/ktap.sh"

FUZZ=$TOP/selftests/brtype/fuzz
TARGETS=$BUILD/fuzz/targets

make_seeds() {
	PYTHONPATH=$TOP/selftests/brtype/harness python3 -B "$FUZZ/seeds.py"
}

# run_target TARGET FLAG...: what it learns goes to corpus/TARGET, and an input that fails to ./.
run_target() {
	local target=$1 limit=8192

	[ "$target" != classify ] || limit=48
	mkdir -p "corpus/$target" "seeds/$target"
	UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=handle_sigill=1:quarantine_size_mb=32 \
		"$TARGETS/$target" -max_len=$limit -timeout=60 -close_fd_mask=3 -print_funcs=0 \
		-artifact_prefix="${target//\//-}-" "${@:2}" "corpus/$target" "seeds/$target"
}
