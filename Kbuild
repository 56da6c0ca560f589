# SPDX-License-Identifier: GPL-2.0

brtype-wildcard = $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/$1/*.c)))

# What each CPU adds for a source. It has the source if the list is not empty.
brtype-lookahead-$(CONFIG_X86_64) += kernel/x86/thread.o kernel/x86/kernel_mode.o \
	arch/x86/decode.o arch/x86/classify.o \
	$(call brtype-wildcard,arch/x86/exec)
ifndef CONFIG_CPU_BIG_ENDIAN
brtype-lookahead-$(CONFIG_ARM64) += kernel/arm64/thread.o kernel/arm64/kernel_mode.o \
	arch/arm64/classify.o \
	$(call brtype-wildcard,arch/arm64/exec)
endif
brtype-hardware-$(CONFIG_X86_64) += kernel/x86/branch.o arch/x86/lbr.o
brtype-hardware-$(CONFIG_PPC_BOOK3S_64) += kernel/powerpc/branch.o arch/powerpc/bhrb.o \
	arch/powerpc/classify.o

obj-m := brtype.o
brtype-y := kernel/main.o kernel/config.o kernel/event.o kernel/selfcheck.o kernel/sysfs.o \
	lib/filter.o
brtype-pages := kernel/page.o kernel/page_refs.o
ccflags-y := -I$(obj) -I$(src)

ifneq ($(filter -std=gnu89,$(KBUILD_CFLAGS)),)
ccflags-y += -std=gnu11
endif

ifneq ($(brtype-lookahead-y),)
ccflags-y += -DBRT_HAVE_LOOKAHEAD
brtype-y += kernel/lookahead.o kernel/reader.o kernel/kernel_mode.o kernel/stops.o \
	$(brtype-pages) $(brtype-lookahead-y) \
	$(filter-out lib/entry.o lib/names.o,$(call brtype-wildcard,lib))
endif

ifneq ($(brtype-hardware-y),)
ccflags-y += -DBRT_HAVE_HARDWARE
brtype-y += kernel/hardware.o kernel/retype.o lib/entry.o $(brtype-pages) $(brtype-hardware-y)
endif

# The suites run when the module loads. They need x86-64, Linux 6.10 or later and CONFIG_KUNIT.
brtype-$(CONFIG_BRTYPE_KUNIT_TEST) += $(call brtype-wildcard,kernel/tests)

# Further modules, for test guests only.
obj-$(CONFIG_BRTYPE_MOCK_LBR) += kernel/tests/mock/mock_lbr.o kernel/tests/mock/mock_work.o

# The probes run in every build, since the last one may have been for another kernel. If the
# file does not compile with no probe in it, every answer would be a false no: the build fails.
brtype-probe = $(CC) $(c_flags) -w -fsyntax-only $(src)/kernel/probes.c

define filechk_brtype_features
	$(brtype-probe);								\
	for name in $$(sed -n 's/^.ifdef PROBE_\([A-Z0-9_]*\).*/\1/p' $(src)/kernel/probes.c); do \
		if $(brtype-probe) -DPROBE_$$name 2>/dev/null; then			\
			echo "$(pound)define BRT_HAVE_$$name";				\
		fi;									\
	done
endef

$(obj)/kernel/features.h: FORCE
	$(call filechk,brtype_features)

$(addprefix $(obj)/,$(filter kernel/%,$(brtype-y) $(obj-m))): $(obj)/kernel/features.h
clean-files := kernel/features.h
