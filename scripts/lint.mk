# SPDX-License-Identifier: GPL-2.0
#
# The linters. The top Makefile includes this.

tracked = $(wildcard $(shell git ls-files --cached --others --exclude-standard $1))

.PHONY: lint lint-all lint-arm64 lint-format lint-layers lint-module lint-shell \
	lint-tidy lint-warnings format
lint:
	+@$(call with_packages,build test vm lint,lint-all)

lint-all: lint-arm64 lint-format lint-layers lint-module lint-shell lint-tidy lint-warnings

lint-arm64:
	$QBUILD=$(abspath $O) scripts/lint-arm64.sh

lint-format:
	$Qclang-format --dry-run --Werror $(call tracked,'*.c' '*.h')

format:
	$Qclang-format -i $(call tracked,'*.c' '*.h')

lint-layers:
	$Qscripts/lint-layers.sh

# Debian's sparse cannot read the newest headers.
lint-module:
	$QBUILD=$(abspath $O) scripts/lint-module.sh x86_64 5.10
	$QBUILD=$(abspath $O) scripts/lint-module.sh x86_64 6.12
	$QBUILD=$(abspath $O) scripts/lint-module.sh arm64 6.12
	$QBUILD=$(abspath $O) scripts/lint-module.sh ppc64le 6.12
	$QBUILD=$(abspath $O) scripts/lint-module.sh x86_64 newest C=0
	$QBUILD=$(abspath $O) scripts/lint-module.sh arm64 6.1 C=0
	$QBUILD=$(abspath $O) scripts/lint-module.sh arm64 newest C=0

lint-shell:
	$Qshellcheck $(call tracked,'*.sh' .ci/run debian/dkms-try 'debian/*.p*' scripts/completion/brtype)

lint-tidy: $(patsubst %.c,$O/tidy/%.ok,$(PRODUCT_SRCS) $(TEST_SRCS))

# The object stands for the source and every header that it includes.
$O/tidy/%.ok: $O/obj/%.o .clang-tidy
	$(call say,TIDY)
	@mkdir -p $(@D)
	$Qclang-tidy --quiet $*.c -- $(TIDY_FLAGS) $(ALL_CFLAGS) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

lint-warnings:
	$Q$(MAKE) --no-print-directory O=$O/werror WERROR=1 tools
