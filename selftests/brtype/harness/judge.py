#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Judge a recording's branch stacks with stock perf and objdump, and no code of brtype's.

Each entry must come from a branch of the entry's type. A direct one must go to its
target. Between two entries the code must run straight, past conditional branches only.
The exit status is 1 if an entry is wrong or there are too few.
"""
import argparse
import collections
import functools
import os
import re
import subprocess
import sys

Insn = collections.namedtuple("Insn", "type target next")
MAY_FALL_THROUGH = {None, "COND", "COND_CALL", "COND_RET", "SYSCALL"}


def direct(kind, operands):
    return kind, int(re.search(r"(?:0x)?([0-9a-f]+)(?: <.*)?$", operands)[1], 16)


def x86(mnemonic, operands):
    if mnemonic in ("notrack", "bnd", "repz", "addr32", "data16", "cs", "ds", "rex.W"):
        return x86(*(operands.split(None, 1) + ["", ""])[:2])
    if mnemonic in ("call", "jmp"):
        if operands.startswith("*"):
            return "IND_CALL" if mnemonic == "call" else "IND", None
        return direct("CALL" if mnemonic == "call" else "UNCOND", operands)
    if mnemonic.startswith(("j", "loop")):
        return direct("COND", operands)
    return {"ret": "RET", "syscall": "SYSCALL"}.get(mnemonic), None


def arm64(mnemonic, operands):
    if re.fullmatch(r"bl?|bc?\..*|[ct]bn?z", mnemonic):
        kind = {"b": "UNCOND", "bl": "CALL"}.get(mnemonic, "COND")
        return direct(kind, operands.split("//")[0].strip())
    match = re.fullmatch(r"(blr|br|ret|svc)(a[ab]z?)?", mnemonic)
    kinds = {"blr": "IND_CALL", "br": "IND", "ret": "RET", "svc": "SYSCALL"}
    return match and kinds[match[1]], None


def powerpc(mnemonic, operands):
    """With -M raw, every branch shows its BO field rather than one of 200 names."""
    match = re.fullmatch(r"b(c(lr|ctr|tar)?)?(l?)a?", mnemonic)
    if not match:
        return "SYSCALL" if mnemonic in ("sc", "scv") else None, None
    _, register, link = match.groups()
    fields = operands.split(",")
    always = not match[1] or int(fields[0]) & 0x14 == 0x14
    if link:
        kind = ("IND_CALL" if register else "CALL") if always else "COND_CALL"
    elif register == "lr" and fields[2] != "1":
        kind = "RET" if always else "COND_RET"
    else:
        kind = ("IND" if register else "UNCOND") if always else "COND"
    return (kind, None) if register else direct(kind, operands)


CPUS = {"i386": (x86, []), "aarch64": (arm64, []), "powerpc": (powerpc, ["-M", "raw"])}


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, errors="replace").stdout


class Image:
    """An ELF file, disassembled from the addresses at which control is seen to arrive."""

    def __init__(self, objdump, path):
        headers = output(objdump, "-fp", path)
        self.classify, options = CPUS[re.search(r"architecture: (\w+)", headers)[1]]
        self.command = [objdump, "-dwz", "--no-show-raw-insn", *options, path]
        self.segments = [
            [int(number, 16) for number in segment]
            for segment in re.findall(r"LOAD off +(\S+) vaddr (\S+).*\n +filesz (\S+)", headers)
        ]
        self.lines = {}

    def address(self, offset):
        for start, vaddr, size in self.segments:
            if start <= offset < start + size:
                return offset - start + vaddr
        return None

    def disassemble(self, start):
        text = output(*self.command, f"--start-address={start}", f"--stop-address={start + 32768}")
        lines = re.findall(r"^ *([0-9a-f]+):\t(\S+)[ \t]*(.*)", text, re.M)
        addresses = [int(line[0], 16) for line in lines]
        # The limit may cut the last instruction into pieces; a section's end does not.
        if addresses and addresses[-1] > start + 32700:
            del lines[-16:]
        for address, following, line in zip(addresses, addresses[1:] + [None], lines):
            self.lines.setdefault(address, (*line[1:], following))

    @functools.cache
    def insn(self, address):
        if address not in self.lines:
            self.disassemble(address)
        mnemonic, operands, following = self.lines.get(address, ("", "", None))
        return Insn(*self.classify(mnemonic, operands), following)

    @functools.cache
    def runs_straight(self, start, end):
        while start is not None and start < end and self.insn(start).type in MAY_FALL_THROUGH:
            start = self.insn(start).next
        return start == end


class Judge:
    def __init__(self, args):
        self.args = args
        self.counts = collections.Counter()
        self.types = collections.Counter()

    @functools.cache
    def image(self, name):
        paths = [self.args.vdso] if name == "[vdso]" else [self.args.symfs + name, name]
        return next((Image(self.args.objdump, p) for p in paths if os.path.isfile(p)), None)

    def locate(self, maps, address):
        for start, size, offset, name in reversed(maps):
            if start <= address < start + size:
                image = self.image(name)
                return image, image and image.address(address - start + offset)
        return None, None

    def wrong(self, what, detail):
        self.counts[what] += 1
        if self.counts[what] <= 5:
            print(f"wrong {what}: {detail}")

    def check_gap(self, maps, start, end):
        (first, low), (last, high) = self.locate(maps, start), self.locate(maps, end)
        if first and last and (first is not last or not first.runs_straight(low, high)):
            self.wrong("gap", f"{start:#x} ({low:#x} in {first.command[-1]}) to {end:#x}")

    def check_entry(self, maps, source, target, kind):
        image, address = self.locate(maps, source)
        if address is None or not target or (self.args.observed and not kind):
            self.counts["unjudged"] += 1
            return
        insn = image.insn(address)
        place = f"{address:#x} in {image.command[-1]}"
        self.counts["entries"] += 1
        self.types[insn.type] += 1
        if not insn.type or kind != ("" if self.args.untyped else insn.type):
            self.wrong("type", f"{place} is {insn.type}, not '{kind}'")
        if insn.target is not None and insn.target - address != target - source:
            self.wrong("target", f"{place} goes to {insn.target:#x}")

    def check_stack(self, maps, ip, entries):
        self.counts["samples"] += 1
        self.counts["empty"] += not entries
        position = ip if self.args.ahead else None
        for fields in reversed(entries):
            source, target = int(fields[0], 16), int(fields[1], 16)
            if position and source and not self.args.filtered:
                self.check_gap(maps, position, source)
            self.check_entry(maps, source, target, fields[6])
            position = target

    def read(self, path):
        spaces = collections.defaultdict(list)
        script = output("perf", "script", "-f", "-G", "-i", path, "-F", "pid,ip,brstack",
                        "--show-mmap-events", "--show-task-events")
        for line in script.splitlines():
            if match := re.search(r"MMAP2? (-?\d+)/\S+ \[(\w+)\((\w+)\) @ (\w+).*?\]: \S+ (.*)", line):
                spaces[match[1]].append((*(int(n, 16) for n in match.group(2, 3, 4)), match[5]))
            elif match := re.search(r"FORK\((\d+):\d+\):\((\d+):", line):
                spaces[match[1]] = list(spaces[match[2]])
            elif match := re.search(r"COMM exec: .*:(\d+)/\d+$", line):
                spaces[match[1]] = []
            elif "PERF_RECORD" not in line and (words := line.split()):
                ip = next(word for word in words[1:] + ["0"] if "/" not in word)
                self.check_stack(spaces[words[0]], int(ip, 16),
                                 [word.split("/") for word in words if "/" in word])

    def passed(self):
        counts, wanted = self.counts, self.args.types
        faults = {what: counts[what] for what in ("type", "target", "gap")}
        print(f"{counts['entries']} entries judged and {counts['unjudged']} not, in",
              f"{counts['samples']} samples of which {counts['empty']} are empty; wrong: {faults}")
        print("types:", dict(self.types.most_common()))
        if wanted and set(self.types) != set(wanted.split(",")):
            print(f"the types should be {wanted}")
            return False
        unjudged = 100 * counts["unjudged"] / (counts["entries"] + counts["unjudged"] or 1)
        if counts["entries"] < self.args.min_entries or unjudged > self.args.max_unjudged:
            print("too few entries were judged")
            return False
        allowed_gaps = counts["entries"] // 500 if self.args.observed else 0
        return not faults["type"] and not faults["target"] and faults["gap"] <= allowed_gaps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objdump", default="objdump", help="one that knows the CPU")
    parser.add_argument("--symfs", default="", help="look for files here first")
    parser.add_argument("--vdso", default="", help="a copy of the recording machine's vDSO")
    parser.add_argument("--ahead", action="store_true", help="stacks start at the sample's ip")
    parser.add_argument("--observed", action="store_true",
                        help="hardware may keep another process's entries: leave untyped ones "
                        "unjudged, and allow a gap in 500")
    parser.add_argument("--max-unjudged", type=int, default=5, metavar="PERCENT")
    parser.add_argument("--untyped", action="store_true", help="entries must have no type")
    parser.add_argument("--filtered", action="store_true", help="gaps are in order")
    parser.add_argument("--types", help="exactly these must occur, such as CALL,RET")
    parser.add_argument("--min-entries", type=int, default=1)
    parser.add_argument("recordings", nargs="+")
    judge = Judge(parser.parse_args())
    for path in judge.args.recordings:
        judge.read(path)
    return not judge.passed()


if __name__ == "__main__":
    sys.exit(main())
