# SPDX-License-Identifier: GPL-2.0
"""Usage: report.py RECORDING...: the measuring half of report.sh. Times are CPU times."""
import json
import os
import statistics
import struct
import subprocess
import sys

PAIRS = 5
GIGABYTE = 1 << 30


def cost(*command):
    """Seconds, and peak megabytes."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def ours(path):
    return cost('brtype', 'report', '-i', path)


def spread(values):
    return f'{statistics.median(values):.1f} ({min(values):.1f} to {max(values):.1f})'


def repeat(path, times, copy):
    """Write the records TIMES times over. They are not held, since children inherit our peak."""
    with open(path, 'rb') as source, open(copy, 'wb') as out:
        header = bytearray(source.read(104))
        start, size = struct.unpack_from('QQ', header, 40)
        struct.pack_into('Q', header, 48, size * times)
        out.write(header + source.read(start - 104))
        for _ in range(times):
            source.seek(start)
            for at in range(0, size, 1 << 20):
                out.write(source.read(min(1 << 20, size - at)))
        for _ in range(sum(bin(byte).count('1') for byte in header[72:])):
            offset, length = struct.unpack('QQ', source.read(16))
            out.write(struct.pack('QQ', offset + size * (times - 1), length))
        out.write(source.read())


for path in sys.argv[1:]:
    entries = json.loads(subprocess.check_output(['brtype', 'report', '--json', '-i', path]))['entries']
    repeat(path, -(-10**6 // entries), 'million.data')
    pairs = [(cost('perf', 'report', '-b', '--stdio', '-i', 'million.data')[0], ours('million.data')[0])
             for _ in range(PAIRS)]
    print(f'report, {path}: {-(-10**6 // entries) * entries} entries in',
          spread([1000 * b for _, b in pairs]), 'ms; perf report -b takes',
          spread([a / b for a, b in pairs]), 'times as long (target: 10 or more)')

times = -(-GIGABYTE // 10 // os.path.getsize(sys.argv[1]))
repeat(sys.argv[1], times, 'tenth.data')
repeat(sys.argv[1], 10 * times, 'large.data')
pairs = [(ours('tenth.data'), ours('large.data')) for _ in range(PAIRS)]
print(f'report, {os.path.getsize("large.data") / GIGABYTE:.2f} GiB: peak of',
      spread([large[1] for _, large in pairs]), 'MB (target: under 100);',
      spread([large[0] / tenth[0] for tenth, large in pairs]),
      'times the time of a tenth of it (target: 11 or less)')
