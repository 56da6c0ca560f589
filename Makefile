# SPDX-License-Identifier: GPL-2.0
#
# The tools, the tests and the front end for the module, whose own rules are in Kbuild.

O ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
PKG_CONFIG ?= pkg-config
PROTOC_C ?= protoc-c
CFLAGS ?= -O2 -g

LIBRARIES := libdw libelf libzstd json-c libprotobuf-c ncursesw zlib

WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wshadow -Wmissing-prototypes -Wstrict-prototypes
ALL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D__SANE_USERSPACE_TYPES__ \
	-I. -isystem $O/gen -fno-strict-aliasing -fPIC -fvisibility=hidden \
	$(WARNINGS) $(if $(WERROR),-Werror) $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS)
ALL_LDLIBS = -Wl,--as-needed $(LIBRARY_LIBS) -liberty -lm -pthread $(LDLIBS)
LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null)

# Every build has all the classifiers. arch/CPU/exec/, and any other folder
# that is named for a CPU, is built only for that CPU.
TARGET := $(shell $(CC) -dumpmachine 2>/dev/null)
CPU := $(if $(filter x86_64-%,$(TARGET)),x86)$(if $(filter aarch64-%,$(TARGET)),arm64)
CPU := $(or $(CPU),generic)
sources = $(wildcard $(addsuffix /*.c,$1) $(addsuffix /$(CPU)/*.c,$1))
objects = $(patsubst %.c,$O/obj/%.o,$1)

CORE_SRCS := $(wildcard lib/*.c arch/*/*.c arch/$(CPU)/exec/*.c arch/$(CPU)/exec/*/*.c)
BRTYPE_SRCS := $(call sources,tools/cmd)
CHECK_SRCS := $(call sources,tools/check)
LIBBRTYPE_SRCS := $(if $(filter-out generic,$(CPU)),$(call sources,tools/libbrtype))
TOOLS_SRCS := $(filter-out $(BRTYPE_SRCS) $(CHECK_SRCS) tools/libbrtype/%, \
	$(call sources,tools/* tools/*/*))
PRODUCT_SRCS := $(CORE_SRCS) $(TOOLS_SRCS) $(BRTYPE_SRCS) $(CHECK_SRCS) $(LIBBRTYPE_SRCS)
ARCHIVES := $O/libtools.a $O/libcore.a

# Installs packages first, and then starts again so that they are found.
with_packages = scripts/install-packages.sh $1 && $(MAKE) --no-print-directory -j$$(nproc) $2

Q := $(if $V,,@)
say = $(if $V,,@printf '  %-7s %s\n' $1 $@)

.PHONY: demo docs tools module clean
tools: $O/brtype $O/brtype-check

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

demo:
	+@$(call with_packages,build demo,tools)
	@scripts/demo.sh $O

docs: tools
	scripts/copy-help.py $O Documentation

clean:
	rm -rf $O Module.symvers modules.order kernel/features.h
	find . \( -name '*.o' -o -name '*.ko' -o -name '*.mod' -o -name '*.mod.c' \
		-o -name '.*.cmd' \) -type f -delete

$O/obj/%.o: %.c
	$(call say,CC)
	@mkdir -p $(@D)
	$Q$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The code that packs pprof's messages is generated.
PPROF := $O/gen/tools/export/profile.pb-c

$O/gen/%.pb-c.c $O/gen/%.pb-c.h: %.proto
	$(call say,PROTOC)
	@mkdir -p $O/gen
	$Q$(PROTOC_C) --c_out=$O/gen $<

$(PPROF).o: $(PPROF).c
	$(call say,CC)
	$Q$(CC) $(ALL_CFLAGS) -c -o $@ $<

$O/obj/tools/export/pprof.o: $(PPROF).h

# The assembler builds these in, so the compiler does not list them.
$O/obj/tools/views/html/file.o: $(wildcard tools/views/html/*.css tools/views/html/*.js)

$O/%.a:
	$(call say,AR)
	$Qrm -f $@ && $(AR) rcs $@ $^

$O/libcore.a: $(call objects,$(CORE_SRCS))
$O/libtools.a: $(call objects,$(TOOLS_SRCS)) $(PPROF).o

define link
$(call say,LD)
@mkdir -p $(@D)
$Q$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)
endef

$O/brtype: $(call objects,$(BRTYPE_SRCS)) $(ARCHIVES)
	$(link)

$O/brtype-check: $(call objects,$(CHECK_SRCS)) $(ARCHIVES)
	$(link)

include scripts/libbrtype.mk
include selftests/brtype/rules.mk
include selftests/brtype/fuzz/rules.mk
include scripts/install.mk
include scripts/lint.mk

-include $(patsubst %.c,$O/obj/%.d,$(PRODUCT_SRCS) $(TEST_SRCS))
.SECONDARY:
