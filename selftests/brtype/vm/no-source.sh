#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest whose CPU has no source of branch stacks; $MODULE is not loaded.
set -u

# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "$0")/../harness/ktap.sh"

the_module_says_so_and_does_not_load() {
	! insmod "$MODULE" || fail "the module loaded"
	dmesg >log
	expect_match 'brtype: no source' log
	"$TOP/selftests/brtype/vm/kernel-log.sh"
}

ktap_run the_module_says_so_and_does_not_load
