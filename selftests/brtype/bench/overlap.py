# SPDX-License-Identifier: GPL-2.0
"""overlap.py ELF EXACT.fdata SAMPLED.fdata...: print how alike two BOLT profiles are, in percent.

That is the sum, over taken jumps and calls, of the smaller of the edge's two shares.
Returns are left out, because instrumentation does not count them.
"""
import collections
import re
import subprocess
import sys


def find_branches(elf):
    """Map each jump and call, as (function, offset), to the place of the next instruction."""
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", elf], text=True)
    branches, previous = {}, None
    for line in listing.splitlines():
        if label := re.match(r"([0-9a-f]+) <(.*)>:", line):
            start, function = int(label[1], 16), label[2]
        elif insn := re.match(r" +([0-9a-f]+):\t(?:notrack |bnd )?(j|call)?", line):
            place = function, int(insn[1], 16) - start
            if previous:
                branches[previous] = place
            previous = place if insn[2] else None
    return branches


def read_shares(path, branches):
    counts = collections.Counter()
    with open(path, encoding="utf-8") as file:
        for fields in map(str.split, file):
            if len(fields) != 8 or fields[0] != "1" or fields[3] != "1":
                continue
            source, target = ((fields[i].split("/")[0], int(fields[i + 1], 16)) for i in (1, 4))
            if branches.get(source, target) != target:
                counts[source, target] += int(fields[7])
    total = counts.total()
    return {edge: count / total for edge, count in counts.items()}


def main(elf, exact_path, *sampled_paths):
    branches = find_branches(elf)
    exact = read_shares(exact_path, branches)
    for path in sampled_paths:
        sampled = read_shares(path, branches)
        print(f"{100 * sum(min(share, sampled.get(edge, 0)) for edge, share in exact.items()):.1f}")


main(*sys.argv[1:])
