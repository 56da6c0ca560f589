#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: copy-help.py BUILD DOCUMENTATION

Copy each command's --help into its man page, and into each block of the manual that begins with
"$ COMMAND --help". The results are kept in git, because a cross build cannot run the tools.
"""

import re
import subprocess
import sys
from pathlib import Path

BEGIN = '.\\" "make docs" writes the next lines from --help.\n'
END = '.\\" End of the lines from --help.\n'

OPTION = re.compile(r' {2,6}((?:-\w, )?--?[-\w]+(?:\[=[A-Z]+\]| [A-Z]+\b)?) *(.*)')
CHOICE = re.compile(r'(\S+)  +(.*)')


def help_of(build: Path, command: str) -> str:
    program, *words = command.split()
    return subprocess.check_output([build / program, *words, '--help'], text=True)


def escaped(text: str) -> str:
    return re.sub(r"^(?=[.'])", r'\\&', text.replace('\\', r'\e').replace('-', r'\-'))


def with_fonts(usage: str) -> str:
    """What is typed is bold, and what stands for a value is in italics."""
    words = re.split(r'(-{0,2}\b\w[-\w]*)', usage)
    return ''.join(
        escaped(word) if index % 2 == 0
        else r'\f%s%s\fR' % ('I' if re.fullmatch('[A-Z]+', word) else 'B', escaped(word))
        for index, word in enumerate(words))


def man_section(command: str, text: str) -> list[str]:
    usage, *paragraphs = text.strip().split('\n\n')
    lines = [f'.SS {escaped(command)}', '.nf']
    lines += [with_fonts(line.removeprefix('Usage:').strip()) for line in usage.splitlines()]
    lines.append('.fi')
    for paragraph in paragraphs:
        if not paragraph.startswith(' '):
            lines.append('.PP')
        for line in paragraph.splitlines():
            option = OPTION.fullmatch(line)
            if option:
                lines += ['.TP', with_fonts(option[1])]
                line = option[2]
            choice = CHOICE.fullmatch(line.strip())
            if choice:
                lines += [] if option else ['.br']
                lines += [rf'\fB{escaped(choice[1])}\fR:', escaped(choice[2])]
            elif line:
                lines.append(escaped(line.strip()))
    return lines


def update_man_page(build: Path, page: Path, commands: list[str]) -> None:
    head, rest = page.read_text().split(BEGIN)
    _, tail = rest.split(END)
    lines = [line for command in commands for line in man_section(command, help_of(build, command))]
    page.write_text(head + BEGIN + '\n'.join(lines) + '\n' + END + tail)


def update_manual_page(build: Path, page: Path) -> None:
    old = page.read_text()
    new = re.sub(r'^```\n\$ (brtype[-\w ]*) --help\n.*?^```$',
                 lambda block: f'```\n$ {block[1]} --help\n{help_of(build, block[1])}```',
                 old, flags=re.MULTILINE | re.DOTALL)
    if new != old:
        page.write_text(new)


def main(build: Path, documentation: Path) -> None:
    names = re.findall(r'^  (\w+) ', help_of(build, 'brtype').split('Commands:')[1], re.MULTILINE)
    update_man_page(build, documentation / 'man/brtype.1',
                    [f'brtype {name}' for name in names if name != 'help'])
    update_man_page(build, documentation / 'man/brtype-check.1',
                    ['brtype-check', 'brtype-check --verify'])
    for page in documentation.glob('*/*.md'):
        update_manual_page(build, page)


if __name__ == '__main__':
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
