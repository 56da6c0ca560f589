# SPDX-License-Identifier: GPL-2.0
"""counts.py ELF CALLGRIND.OUT PERF.DATA...: compare recordings' counts with callgrind's.

Print the number of entries, and the overlap in percent. That is the sum, over the taken jumps and
calls within ELF, of the smaller of the edge's two shares. Stock perf reads the recordings.
"""
import collections
import os
import re
import subprocess
import sys
from collections.abc import Iterator

Edges = collections.Counter[tuple[int, int]]


def output_of(*command: str) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield from process.stdout
    if process.returncode:
        sys.exit(f"{command[0]} failed")


def find_branches(elf: str) -> tuple[dict[int, int], int]:
    """Return the address after each jump and call of .text, and an address less its file offset."""
    branches, previous, bias = {}, None, 0
    for line in output_of("objdump", "-dF", "-j", ".text", "--no-show-raw-insn", elf):
        if insn := re.match(r" +([0-9a-f]+):\t(?:notrack |bnd |addr32 )?(j|call)?", line):
            address = int(insn[1], 16)
            if previous:
                branches[previous] = address
            previous = address if insn[2] else None
        elif label := re.match(r"([0-9a-f]+) <.*File Offset: (0x[0-9a-f]+)", line):
            bias = int(label[1], 16) - int(label[2], 16)
    return branches, bias


def read_exact(path: str, elf: str) -> Edges:
    """A line with a count and a target is followed by one with the source."""
    edges: Edges = collections.Counter()
    here = callee = None
    name = os.path.basename(elf)
    with open(path, encoding="utf-8") as file:
        for line in file:
            key, _, value = line.rstrip().partition("=")
            if key == "ob":
                here = os.path.basename(value)
            elif key == "cob":
                callee = os.path.basename(value)
            elif key in ("jump", "jcnd", "calls"):
                count, target = value.split()
                source = next(file).split()[0]
                if here == name and callee in (None, name):
                    edges[int(source, 0), int(target, 0)] += int(count.split("/")[0])
                callee = None
    return edges


def read_sampled(paths: tuple[str, ...], elf: str, bias: int) -> tuple[Edges, int]:
    """Each recording is of one process."""
    edges: Edges = collections.Counter()
    entries = 0
    for path in paths:
        texts: collections.Counter[str] = collections.Counter()
        start = size = offset = 0
        for line in output_of("perf", "script", "-i", path, "-F", "brstack", "--show-mmap-events"):
            if "PERF_RECORD" not in line:
                texts.update(line.split())
            elif mapping := re.search(rf"\[(\w+)\((\w+)\) @ (\w+) .* {re.escape(elf)}$", line):
                start, size, offset = (int(number, 0) for number in mapping.groups())
        for text, count in texts.items():
            source, target = (int(address, 16) - start for address in text.split("/")[:2])
            entries += count
            if 0 <= source < size and 0 <= target < size:
                edges[source + offset + bias, target + offset + bias] += count
    return edges, entries


def shares(edges: Edges, branches: dict[int, int]) -> dict[tuple[int, int], float]:
    """Leave out what only one side has: returns, calls of the PLT, and jumps that go straight on."""
    first, last = min(branches), max(branches)
    kept = {(source, target): count for (source, target), count in edges.items()
            if branches.get(source, target) != target and first <= target <= last}
    total = sum(kept.values())
    return {edge: count / total for edge, count in kept.items()}


def main(elf: str, exact_path: str, *sampled_paths: str) -> None:
    branches, bias = find_branches(elf)
    exact = shares(read_exact(exact_path, elf), branches)
    edges, entries = read_sampled(sampled_paths, elf, bias)
    sampled = shares(edges, branches)
    overlap = sum(min(share, sampled.get(edge, 0)) for edge, share in exact.items())
    print(entries, f"{100 * overlap:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
