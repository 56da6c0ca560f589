# SPDX-License-Identifier: GPL-2.0
#
# Building and running the tests. The top Makefile includes this.

T := selftests/brtype

# unit/ holds KTAP programs, programs/ what the shell tests in native/ run,
# live/ the tests of a loaded module, vm/ the guests that run.sh boots for them,
# stress/ the jobs of vm/stress.sh, bench/ the benchmarks, and
# harness/ the code that they share.
HARNESS_SRCS := $(call sources,$T/harness)
UNIT_SRCS := $(call sources,$T/unit)
PROGRAM_SRCS := $(call sources,$T/programs $T/live $T/bench)
PRELOAD_SRCS := $(call sources,$T/preload)
STRESS_SRCS := $(call sources,$T/stress)
TEST_SRCS := $(PRELOAD_SRCS) $(STRESS_SRCS) $(HARNESS_SRCS) $(UNIT_SRCS) $(PROGRAM_SRCS)

binaries = $(patsubst $T/%.c,$O/selftests/%,$1)

$O/libharness.a: $(call objects,$(HARNESS_SRCS))

$O/selftests/%: $O/obj/$T/%.o $O/libharness.a $(ARCHIVES)
	$(link)

$O/selftests/stress: $(call objects,$(STRESS_SRCS)) $O/libharness.a $(ARCHIVES)
	$(link)

# preload/ holds libraries that the benchmarks load into other programs.
PRELOADS := $(addsuffix .so,$(call binaries,$(PRELOAD_SRCS)))

$O/selftests/%.so: LDFLAGS += -shared -Wl,--exclude-libs=ALL,-z,now
$O/selftests/%.so: $O/obj/$T/%.o $O/libharness.a $(ARCHIVES)
	$(link)

$O/selftests/unit/x86/%: LDLIBS += -lZydis

NATIVE_TESTS := $(call binaries,$(UNIT_SRCS)) $(wildcard $T/native/*.sh)
GUEST_TESTS := $T/run.sh "$T/run.sh --arch ppc64le" "$T/run.sh --arch s390x"
GUEST_TESTS += "$T/run.sh --arch arm64 --kernel 6.12" $T/vm/arm64.sh $T/vm/arm64-models.sh
GUEST_TESTS += $T/vm/record.sh $T/vm/install.sh $T/vm/stress.sh

.PHONY: selftests test test-native stress bench
selftests: tools fuzzers $(call binaries,$(UNIT_SRCS) $(PROGRAM_SRCS))
selftests: $(if $(STRESS_SRCS),$O/selftests/stress)

test:
	+@$(call with_packages,build test,selftests)
	@BUILD=$(abspath $O) $T/suite.sh $(GUEST_TESTS) $(NATIVE_TESTS)

test-native: selftests
	@BUILD=$(abspath $O) $T/suite.sh $(NATIVE_TESTS)

STRESS_SECONDS ?= 600
stress:
	+@$(call with_packages,build test,tools)
	@BUILD=$(abspath $O) $T/vm/stress.sh $(STRESS_SECONDS)

# One at a time, so that each has the machine to itself.
BENCHES ?= $(basename $(notdir $(wildcard $T/bench/*.sh)))
bench:
	+@$(call with_packages,build test bench,selftests $(PRELOADS))
	@for name in $(BENCHES); do BUILD=$(abspath $O) $T/bench/$$name.sh || exit; done
