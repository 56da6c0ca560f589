#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest with two CPUs; $MODULE is not loaded.
set -u

# shellcheck source=selftests/brtype/live/common.sh
. "$(dirname "$0")/../live/common.sh"

[ -d /.boot ] || fail "two-cpus.sh runs only in a guest. Use run.sh."

a_cpu_that_comes_online_later_gets_stacks() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	insmod "$MODULE"
	echo 1 >/sys/devices/system/cpu/cpu1/online

	perf_record -a --sample-cpu -e brtype//u -j any,u,save_type -F 200 -- "$BRANCHY" 500 4
	perf script -F cpu,brstack >stacks
	expect_match '\[000\].*/RET' stacks
	expect_match '\[001\].*/RET' stacks
}

the_module_unloads_and_the_log_is_clean() {
	expect_no_references
	rmmod brtype
	"$TOP/selftests/brtype/vm/kernel-log.sh"
}

ktap_run a_cpu_that_comes_online_later_gets_stacks the_module_unloads_and_the_log_is_clean
