#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""source_judge.py PROGRAM REFERENCE REGEX

Compare brtype's names, lines and inlined calls with nm's and llvm-symbolizer's, at each instruction
of the functions whose symbols match. The judges read REFERENCE, which is PROGRAM before any of its
code or debug information was moved or dropped.
"""
import collections
import gzip
import json
import os
import re
import subprocess
import sys

from recording import Recording, code_segment, output


def fields(message):
    """Those of a protocol buffer, as lists by number."""
    found, data = collections.defaultdict(list), iter(message)

    def varint(byte):
        return byte if byte < 128 else byte - 128 + 128 * varint(next(data))

    for first in data:
        key, value = varint(first), varint(next(data))
        found[key >> 3].append(bytes(next(data) for _ in range(value)) if key & 7 == 2 else value)
    return found


def exported_frames(path):
    """By address, (name, file, line) from the innermost function outwards."""
    with gzip.open(path) as file:
        profile = fields(file.read())
    strings = [string.decode() for string in profile[6]]
    functions = {f[1][0]: (strings[f[3][0]], strings[sum(f[4])]) for f in map(fields, profile[5])}
    return {place[3][0]: [(*functions[line[1][0]], sum(line[2])) for line in map(fields, place[4])]
            for place in map(fields, profile[4])}


def instructions(reference, pattern):
    """The symbol of each, by address."""
    found = {}
    for start, size, name in re.findall(r'^(\w+) (\w+) [tTwW] (.+)$', output('nm', '-S', reference), re.M):
        if re.search(pattern, name):
            listing = output('objdump', '-d', '--no-show-raw-insn', f'--start-address=0x{start}',
                             f'--stop-address={int(start, 16) + int(size, 16)}', reference)
            found.update((int(address, 16), name)
                         for address in re.findall(r'^ *(\w+):\t(?!nop|int3|cs nop|data16)', listing, re.M))
    return found


def starts(path):
    listed = subprocess.run(['nm', path], capture_output=True, text=True, check=False).stdout
    return {name: int(start, 16) for start, name in re.findall(r'^(\w+) [tTwW] (.+)$', listed, re.M)}


def record(program, addresses):
    recording = Recording()
    offset, address, size = code_segment(program)
    recording.add('mmap', start=address, size=size, offset=offset, path=os.path.abspath(program))
    for address in addresses:
        recording.sample(ip=address)
    recording.save('judged.data')


def same_function(ours, theirs):
    """With no linkage name, llvm-symbolizer has the bare name, or the symbol with its suffix."""
    return (ours == theirs or ours.endswith('::' + theirs) or ours.split('.')[0] == theirs.split('.')[0] != 'main'
            or ours.startswith('_Z') and f'{len(theirs)}{theirs}' in ours)


def same_frame(ours, theirs):
    name, file, line = ours
    return (same_function(name, theirs['FunctionName']) and line == theirs['Line'] and
            (not line or os.path.normpath(file) == os.path.normpath(theirs['FileName'])))


def main(program, reference, pattern):
    symbols = instructions(reference, pattern)
    before, after = starts(reference), starts(program)
    moved = {address: address + after.get(name, before[name]) - before[name] for address, name in symbols.items()}
    record(program, moved.values())
    output('brtype', 'export', '--format', 'pprof', '-i', 'judged.data', '-o', 'judged.pprof')
    ours = exported_frames('judged.pprof')
    answers = output('llvm-symbolizer', '--no-demangle', '--output-style=JSON', '-e', reference, *map(hex, symbols))
    theirs = {int(answer['Address'], 16): answer['Symbol'] for answer in json.loads(answers)}
    assert max(map(len, theirs.values())) >= 3, 'the judge sees no nested inlined calls'
    for address, frames in theirs.items():
        found = ours[moved[address]]
        assert len(found) == len(frames) and all(map(same_frame, found, frames)), \
            f'{address:#x}: {found}, and not {frames}'

    listed = json.loads(output('brtype', 'annotate', '--json', '--top', '0', '-i', 'judged.data'))['functions']
    lines = {int(i['address'], 16): (f['symbol'], i.get('line', 0)) for f in listed for i in f['instructions']}
    names = {name: output('c++filt', '-p', '-i', name).strip() for name in set(symbols.values())}
    for address, symbol in symbols.items():
        found, expected = lines[moved[address]], (names[symbol], theirs[address][0]['Line'])
        assert found == expected, f'{address:#x}: annotate has {found}, and not {expected}'
    print(f'{len(symbols)} instructions of {len(names)} functions agree')


main(*sys.argv[1:])
