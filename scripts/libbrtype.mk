# SPDX-License-Identifier: GPL-2.0
#
# libbrtype, for the CPUs that have a look-ahead. The top Makefile includes this.

SONAME := libbrtype.so.0
LIBRARY_DIR := $O/preload

# What the dynamic linker may put for $PLATFORM. Each is a link to the library's own folder.
# So is the last, for which tools/record/preload/library.c has the reason.
PLATFORMS := $(if $(filter x86,$(CPU)),x86_64 haswell xeon_phi,aarch64) before-libasan.so

# For these it finds an empty library.
PLATFORMS_32 := $(if $(filter x86,$(CPU)),i586 i686)

LIBRARY_FILES := $(SONAME) $(addsuffix /$(SONAME),$(PLATFORMS_32))

ifneq ($(CPU),generic)
tools: $(addprefix $(LIBRARY_DIR)/,$(LIBRARY_FILES)) $O/brtype.pc
endif

# It goes into programs that are built in any way, and its wrappers must end in jumps.
$O/obj/tools/libbrtype/%.o: ALL_CFLAGS += -O2 -fno-sanitize=all -U_FORTIFY_SOURCE -fno-lto \
	-fno-stack-protector -foptimize-sibling-calls -fno-builtin
$O/obj/tools/libbrtype/string.o: ALL_CFLAGS += -ffreestanding

$(LIBRARY_DIR)/$(SONAME): $(call objects,$(LIBBRTYPE_SRCS)) tools/libbrtype/versions.map
	$(call say,LD)
	@mkdir -p $(@D)
	$Q$(CC) $(CFLAGS) $(LDFLAGS) -shared -nostartfiles -o $@ $(filter %.o,$^) \
		-Wl,--version-script=$(filter %.map,$^) \
		-Wl,-soname,$(SONAME),-z,now,-z,nodelete,-z,initfirst,-z,defs
	$Qln -sf $(SONAME) $(@D)/libbrtype.so
	$Q$(foreach name,$(PLATFORMS),ln -sfn . $(@D)/$(name) &&) true

$(LIBRARY_DIR)/%/$(SONAME):
	$(call say,LD)
	@mkdir -p $(@D)
	$Q$(CC) -m32 -shared -nostdlib -Wl,-z,noexecstack -x c /dev/null -o $@

# $(call pkg_config,INCLUDES,LIBRARY)
pkg_config = printf '%s\n' 'Name: brtype' 'Description: Record the branches of this process' \
	'Version: $(shell grep -o '[0-9][0-9.]*"' tools/base/version.h | tr -d '"')' \
	'Cflags: -I$1' 'Libs: -L$2 -Wl,-rpath,$2 -lbrtype'

$O/brtype.pc: tools/base/version.h
	@mkdir -p $(@D)
	$Q$(call pkg_config,$(CURDIR)/uapi,$(abspath $(LIBRARY_DIR))) >$@
