# SPDX-License-Identifier: GPL-2.0
#
# Installing the tools and the module. The top Makefile includes this.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/brtype
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
PKGCONFIGDIR ?= $(PREFIX)/lib/pkgconfig
DEPMOD ?= depmod

# brtype and its library find each other by their places.
PRIVATE_DIR := $(abspath $(BINDIR)/../lib/brtype)

# $(call for_each_folder,ACTION): ACTION takes a folder, a mode and the files that belong there.
define for_each_folder
$(call $1,$(DESTDIR)$(BINDIR),755,$O/brtype $O/brtype-check)
$(call $1,$(DESTDIR)$(INCLUDEDIR),644,$(wildcard uapi/*.h))
$(call $1,$(DESTDIR)$(MANDIR)/man1,644,$(wildcard Documentation/man/*.1))
$(call $1,$(DESTDIR)$(MANDIR)/man7,644,$(wildcard Documentation/man/*.7))
$(call $1,$(DESTDIR)$(DOCDIR),644,Documentation/README.md)
$(call $1,$(DESTDIR)$(DOCDIR)/guide,644,$(wildcard Documentation/guide/*.md))
$(call $1,$(DESTDIR)$(DOCDIR)/reference,644,$(wildcard Documentation/reference/*.md))
$(call $1,$(DESTDIR)$(DOCDIR)/internals,644,$(wildcard Documentation/internals/*.md))
$(call $1,$(DESTDIR)$(COMPLETIONDIR),644,$(wildcard scripts/completion/*))
endef

install_files = install -D -m $2 -t "$1" $3
remove_files = rm -f $(foreach file,$(notdir $3),"$1/$(file)")

.PHONY: install uninstall modules_install
install: tools
	$(call for_each_folder,install_files)
ifneq ($(CPU),generic)
	$(foreach file,$(LIBRARY_FILES),install -D -m 644 $(LIBRARY_DIR)/$(file) "$(DESTDIR)$(PRIVATE_DIR)/$(file)" &&) \
		ln -sf $(SONAME) "$(DESTDIR)$(PRIVATE_DIR)/libbrtype.so"
	$(foreach name,$(PLATFORMS),ln -sfn . "$(DESTDIR)$(PRIVATE_DIR)/$(name)" &&) true
	install -d "$(DESTDIR)$(PKGCONFIGDIR)"
	$(call pkg_config,$(INCLUDEDIR),$(PRIVATE_DIR)) >"$(DESTDIR)$(PKGCONFIGDIR)/brtype.pc"
endif

uninstall:
	$(call for_each_folder,remove_files)
	rm -rf "$(DESTDIR)$(PRIVATE_DIR)" "$(DESTDIR)$(PKGCONFIGDIR)/brtype.pc"
	for folder in "$(DESTDIR)$(DOCDIR)"/guide "$(DESTDIR)$(DOCDIR)"/reference \
		"$(DESTDIR)$(DOCDIR)"/internals "$(DESTDIR)$(DOCDIR)"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder" || exit; \
	done

# Kbuild leaves out depmod where the headers have no System.map, as on Debian.
modules_install: module
	$(MAKE) -C $(KDIR) M=$(CURDIR) $(if $(DESTDIR),INSTALL_MOD_PATH="$(DESTDIR)") modules_install
	$(if $(DESTDIR)$(INSTALL_MOD_PATH),,$(DEPMOD) $$(modinfo -F vermagic brtype.ko | cut -d ' ' -f 1))
