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
TEST_SRCS := $(wildcard $T/plugin/*.c) $(PRELOAD_SRCS) $(STRESS_SRCS) $(HARNESS_SRCS) $(UNIT_SRCS) $(PROGRAM_SRCS)

binaries = $(patsubst $T/%.c,$O/selftests/%,$1)

$O/libharness.a: $(call objects,$(HARNESS_SRCS))

$O/selftests/%: $O/obj/$T/%.o $O/libharness.a $(ARCHIVES)
	$(link)

$O/selftests/stress: $(call objects,$(STRESS_SRCS)) $O/libharness.a $(ARCHIVES)
	$(link)

# The test of the work counts instructions, so its interpreter is compiled as Debian's kernels are.
KERNEL_LIKE := -mgeneral-regs-only -fno-jump-tables -fno-strict-overflow -fconserve-stack \
	-fstack-protector-strong -ftrivial-auto-var-init=zero -fno-omit-frame-pointer \
	-fsanitize=bounds,shift -fsanitize-undefined-trap-on-error
KERNEL_LIKE_OBJS := $(patsubst %.c,$O/obj/kernel-like/%.o,$(filter lib/% arch/$(CPU)/%,$(CORE_SRCS)))

$O/obj/kernel-like/%.o: %.c
	$(call say,CC)
	@mkdir -p $(@D)
	$Q$(CC) $(ALL_CFLAGS) -g0 $(KERNEL_LIKE) -MMD -MP -c -o $@ $<

$O/selftests/programs/$(CPU)/work: $O/obj/$T/programs/$(CPU)/work.o $(KERNEL_LIKE_OBJS) \
		$O/libharness.a $(ARCHIVES)
	$(link)

-include $(KERNEL_LIKE_OBJS:.o=.d)

# preload/ holds libraries that the benchmarks load into other programs.
PRELOADS := $(addsuffix .so,$(call binaries,$(PRELOAD_SRCS)))

$O/selftests/%.so: LDFLAGS += -shared -Wl,--exclude-libs=ALL,-z,now
$O/selftests/%.so: $O/obj/$T/%.o $O/libharness.a $(ARCHIVES)
	$(link)

$O/selftests/unit/x86/%: LDLIBS += -lZydis
$O/selftests/unit/scheduler: LDLIBS += \
	$(addprefix -Xlinker --wrap=,clock_gettime close proc__open proc__reread proc__stat)

# That of the models takes as long as all the others together, so it starts first.
UNIT_TESTS := $(call binaries,$(filter %/models.c,$(UNIT_SRCS)) $(filter-out %/models.c,$(UNIT_SRCS)))
NATIVE_TESTS := $(UNIT_TESTS) $(wildcard $T/native/*.sh)
# "make check" has three minutes, so a script is in it only if it is named here. The longest come first.
QUICK_TESTS := $(patsubst %,$T/native/%.sh,preload record annotate binaries export gate read_formats \
	views inject diff check_file report browser manual release layers harness uapi) $(UNIT_TESTS)
SLOW_TESTS := $(filter-out $(QUICK_TESTS),$(NATIVE_TESTS))

# $(call module_tests,CPU,KERNELS)
module_tests = $(shell $T/run.sh --list --arch $1 $(addprefix --kernel ,$2) $3)
# These take minutes each, so "make test" runs them once for a source.
BRIEF := | grep -Ev 'kernel-mode.sh|recordings.sh|two-cpus.sh'
# It also leaves the repetitions on the oldest kernel to "make test-kernels".
REPEATS := on_5_10

# The longest come first, so that no CPU is idle at the end.
GUEST_TESTS = "env WITHOUT=$(REPEATS) $T/vm/install.sh" \
	"env TESTS=preload|agrees_with|bolt_on|tracing $T/vm/arm64.sh" \
	$(call module_tests,x86_64,newest) $(call module_tests,x86_64,5.10,$(BRIEF)) \
	$(call module_tests,x86_64,debug) $(call module_tests,ppc64le,newest) \
	$(call module_tests,arm64,newest,$(BRIEF)) "env WITHOUT=$(REPEATS) $T/vm/record.sh" \
	$T/vm/arm64-models.sh "$T/vm/work.sh x86_64" "$T/vm/work.sh arm64"

# Guests are made of Debian's packages. Without apt, guest.sh reports one skip for them all.
VM_PACKAGES := $(if $(shell command -v apt-get),vm)
ifeq ($(VM_PACKAGES),)
GUEST_TESTS = $T/vm/guest.sh
endif

suite = BUILD=$(abspath $O) $T/suite.sh

.PHONY: test-programs live-tests selftests unit check test test-native test-stubs test-kernels test-builds test-gcc soak stress bench
test-programs: tools $(UNIT_TESTS) $(call binaries,$(PROGRAM_SRCS))
live-tests: tools $(call binaries,$(call sources,$T/live) $T/programs/branchy.c)
selftests: test-programs fuzzers $(if $(STRESS_SRCS),$O/selftests/stress)

unit:
	+@$(call with_packages,build test,$(UNIT_TESTS))
	@$(suite) $(UNIT_TESTS)

check:
	+@$(call with_packages,build test,test-programs)
	@$(suite) $(QUICK_TESTS)

test:
	+@$(call with_packages,build test $(VM_PACKAGES),selftests)
	@$(suite) $(QUICK_TESTS) $(SLOW_TESTS) $(GUEST_TESTS)

test-native: selftests
	@$(suite) $(NATIVE_TESTS)

# $(call stub_tests,TOOL,SCRIPTS)
stub_tests = $(patsubst %,"$T/stubs.sh $1 %",$2)
WITHOUT_BRTYPE := $(patsubst %,$T/native/%.sh,check_file fuzz harness layers packages real uapi)

test-stubs: test-programs
	@$(suite) $(call stub_tests,brtype,$(filter-out $(WITHOUT_BRTYPE),$(wildcard $T/native/*.sh))) \
		$(call stub_tests,brtype-check,$(shell grep -lE 'brtype-check|expect_checked' $T/native/*.sh))

test-kernels:
	+@$(call with_packages,build test vm,live-tests)
	@$(suite) $(foreach cpu,x86_64 arm64 ppc64le s390x,$(call module_tests,$(cpu))) \
		$(patsubst %,"env TESTS=$(REPEATS) $T/vm/%.sh",install record) \
		$T/vm/arm64.sh $T/vm/stress.sh "$T/vm/kernel-autofdo.sh 6.12"

test-builds:
	+@$(call with_packages,build test,test-programs)
	@$(suite) "$T/native/builds.sh --all"

GCC_VERSIONS ?= 12 13 14 15 16
test-gcc:
	+@$(call with_packages,build test,test-programs)
	@$(suite) "$T/native/optimisers.sh $(GCC_VERSIONS)"

SOAK_SECONDS ?= 600
soak:
	+@$(call with_packages,build test soak,test-programs)
	@$(suite) "$T/native/real_programs.sh all" "$T/soak.sh $(SOAK_SECONDS)"

STRESS_SECONDS ?= 600
STRESS_KERNEL ?= debug
stress:
	+@$(call with_packages,build test vm,tools)
	@BUILD=$(abspath $O) $T/vm/stress.sh $(STRESS_SECONDS) $(STRESS_KERNEL)

# One at a time, so that each has the machine to itself.
BENCHES ?= $(basename $(notdir $(wildcard $T/bench/*.sh)))
bench:
	+@$(call with_packages,build test vm bench,selftests $(PRELOADS))
	@for name in $(BENCHES); do BUILD=$(abspath $O) $T/bench/$$name.sh || exit; done
