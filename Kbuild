# SPDX-License-Identifier: GPL-2.0

brtype-wildcard = $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/$1/*.c)))

# What each CPU adds for a source. It has the source if the list is not empty.
brtype-lookahead-$(CONFIG_X86_64) += kernel/x86/thread.o arch/x86/decode.o arch/x86/classify.o \
	$(call brtype-wildcard,arch/x86/exec)
ifndef CONFIG_CPU_BIG_ENDIAN
brtype-lookahead-$(CONFIG_ARM64) += kernel/arm64/thread.o arch/arm64/classify.o \
	$(call brtype-wildcard,arch/arm64/exec)
endif
brtype-hardware-$(CONFIG_X86_64) += kernel/x86/branch.o arch/x86/lbr.o
brtype-hardware-$(CONFIG_PPC_BOOK3S_64) += kernel/powerpc/branch.o arch/powerpc/bhrb.o \
	arch/powerpc/classify.o

obj-m := brtype.o
brtype-y := kernel/main.o kernel/config.o kernel/event.o kernel/sysfs.o lib/abi.o lib/filter.o
ccflags-y := -I$(src)

ifneq ($(brtype-lookahead-y),)
ccflags-y += -DBRT_HAVE_LOOKAHEAD
brtype-y += kernel/lookahead.o kernel/page.o kernel/reader.o kernel/stops.o $(brtype-lookahead-y) \
	$(filter-out lib/entry.o lib/names.o,$(call brtype-wildcard,lib))
endif

ifneq ($(brtype-hardware-y),)
ccflags-y += -DBRT_HAVE_HARDWARE
brtype-y += kernel/hardware.o kernel/page.o kernel/retype.o lib/entry.o $(brtype-hardware-y)
endif

# The suites run when the module loads. They need x86-64, Linux 6.12 and CONFIG_KUNIT.
brtype-$(CONFIG_BRTYPE_KUNIT_TEST) += $(call brtype-wildcard,kernel/tests)
