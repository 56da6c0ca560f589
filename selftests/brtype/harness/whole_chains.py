#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: whole_chains.py PROGRAM

Print how many of the program's ticks in ./perf.data have a whole call chain, and how many there are.
A chain is whole if its outermost caller is the code at the program's entry point.
"""
import os
import re
import subprocess
import sys

START_SIZE = 64


def output_of(*command):
    return subprocess.check_output(command, text=True)


program = os.path.realpath(sys.argv[1])
headers = output_of('readelf', '-hlW', program)
entry = int(re.search(r'Entry point address: +(\w+)', headers)[1], 16)
offset, address = (int(word, 16) for word in re.search(r'LOAD +(\w+) (\w+) .* E ', headers).groups())
samples = output_of('perf', 'script', '--max-stack', '1024', '--no-inline', '--comms',
                    os.path.basename(sys.argv[1]), '-F', 'period,ip,dso').split('\n\n')
ends = [words[-2:] for words in map(str.split, samples) if words and words[0] != '0']
# perf prints either the address or the offset in the file.
print(sum(file == f'({program})' and any(0 < int(ip, 16) - at < START_SIZE for at in (entry, entry - address + offset))
          for ip, file in ends), len(ends))
