#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: lint-layers.sh [TREE]
#
# Fail if a source file is in no layer of scripts/layers, or includes what its layer may not.
set -euo pipefail

layers=$(realpath "$(dirname "$0")/layers")
cd "${1:-$(dirname "$0")/..}"

# shellcheck disable=SC2016 # the dollars are awk's
find uapi lib arch kernel tools -name '*.[ch]' -print0 | sort -z | xargs -0 awk '
	function layer_of(path) {
		while (!(path in below) && sub(/\/[^\/]*$/, "", path))
			;
		return path in below ? path : ""
	}
	function complain(text) {
		print FILENAME ":" FNR ": " text
		status = 1
	}
	FNR == NR {
		if (!NF || /^#/)
			next
		reach = " " $1 " "
		for (i = 2; i <= NF; i++)
			if ($i in below)
				reach = reach below[$i]
			else
				complain($i " is not above this line")
		below[$1] = reach
		next
	}
	FNR == 1 && !(own = layer_of(FILENAME)) {
		complain("this file is in no layer of scripts/layers")
	}
	own && /^[ \t]*#[ \t]*include[ \t]*("|<(arch|kernel|lib|selftests|tools)\/)/ {
		split($0, words, /["<>]/)
		other = words[2] ~ /\.\./ ? "" : layer_of(words[2])
		if (!other || !index(below[own], " " other " "))
			complain(own " may not include " words[2] "; see scripts/layers")
	}
	END { exit status }' "$layers" || exit 1
