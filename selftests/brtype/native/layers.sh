#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/lint-layers.sh refuses an include that goes the wrong way.
# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "$0")/../harness/ktap.sh"

# lint STATUS FILE INCLUDE: in a tree that has only this file
lint() {
	rm -rf tree
	mkdir -p tree/{uapi,lib,arch,kernel,tools,"${2%/*}"}
	printf '/* A comment */\n#include %s\n' "$3" >"tree/$2"
	expect_status "$1" "$TOP/scripts/lint-layers.sh" tree
}

refused() {
	lint 1 "$@"
	expect_match "^$1:2: .* may not include ${2:1:-1}; see scripts/layers" stdout
}

the_tree_keeps_to_its_layers() {
	"$TOP/scripts/lint-layers.sh"
}

a_lower_layer_may_be_included() {
	lint 0 tools/binary/a.c '"tools/base/b.h"'
	lint 0 tools/views/html/a.c '"tools/views/b.h"'
	lint 0 tools/cmd/a.c '"lib/b.h"'
	lint 0 tools/record/a.c '"tools/libbrtype/channel.h"'
	lint 0 kernel/a.c '<linux/perf_event.h>'
}

a_higher_layer_is_refused() {
	refused tools/base/a.c '"tools/binary/b.h"'
	refused lib/a.h '"arch/x86/b.h"'
	refused tools/base/a.c '<tools/cmd/b.h>'
}

a_layer_beside_it_is_refused() {
	refused tools/export/a.c '"tools/views/b.h"'
	refused kernel/a.c '"tools/base/b.h"'
	refused tools/record/a.c '"tools/libbrtype/b.h"'
}

a_relative_path_is_refused() {
	refused tools/base/a.c '"tools/base/../cmd/b.h"'
	refused tools/base/a.c '"b.h"'
}

a_new_folder_needs_a_layer() {
	lint 1 tools/util/a.c '<stdio.h>'
	expect_match 'is in no layer' stdout
}

the_manual_has_every_layer() {
	local layer

	sed -n '/^## The layers/,/^## Choices/p' "$TOP/Documentation/internals/architecture.md" >section
	awk '/^```/ { inside = !inside } inside' section >picture
	grep -Po '^[a-z][^ ]*' "$TOP/scripts/layers" >layers
	while read -r layer; do
		expect_match "(^| )${layer##*/}/?( |$)" picture
	done <layers
}

ktap_run the_tree_keeps_to_its_layers a_lower_layer_may_be_included a_higher_layer_is_refused \
	a_layer_beside_it_is_refused a_relative_path_is_refused a_new_folder_needs_a_layer \
	the_manual_has_every_layer
