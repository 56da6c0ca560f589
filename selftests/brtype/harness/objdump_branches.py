# SPDX-License-Identifier: GPL-2.0
"""Usage: objdump_branches.py ELF

Print what brtype scan should, going by objdump's mnemonics alone. Addresses
that objdump cannot decode are written to ./undecoded.
"""
import re
import subprocess
import sys

X86_PREFIXES = r'^((rep\w*|bnd|notrack|data16|addr\d\d|[c-gs]s|rex\S*) )*'
S390_IF = '(o|h|nle|l|nhe|lh|ne|e|nlh|he|nl|le|nh|no)'
POWER_IF = '(c|lt|le|eq|ge|gt|ne|so|ns|dn?z[tf]?)'

# The first pattern that matches the whole text counts.
RULES = {
    'x86': [(r'l?jmp[lwq]? \*.*', 'IND'), (r'l?call[lwq]? \*.*', 'IND_CALL'),
            (r'jmp.*', 'UNCOND'), (r'call.*', 'CALL'), (r'(j|loop).*', 'COND'),
            (r'l?ret.*', 'RET'), (r'syscall|sysenter', 'SYSCALL'), (r'iret.*', 'ERET')],
    'aarch64': [(r'b(c?\.(al|nv))? .*', 'UNCOND'), (r'(bc?\.\w+|[ct]bn?z) .*', 'COND'),
                (r'bl .*', 'CALL'), (r'blr(a[ab]z?)? .*', 'IND_CALL'),
                (r'br(a[ab]z?)? .*', 'IND'), (r'ret(a[ab])?( .*)?', 'RET'),
                (r'(svc|hvc|smc) .*', 'SYSCALL'), (r'eret(a[ab])?', 'ERET')],
    'powerpc': [(r'(ba? |bca? 20,).*', 'UNCOND'), (r'(bla? |bcla? 20,).*', 'CALL'),
                (r'blr 1|bclr 20,.*,1', 'IND'), (r'blr( .)?|bclr 20,.*', 'RET'),
                (r'b(ctr|tar)( .)?|bc(ctr|tar) 20,.*', 'IND'),
                (r'b(lr|ctr|tar)l( .)?|bc(lr|ctr|tar)l 20,.*', 'IND_CALL'),
                (f'b{POWER_IF}lr[+-]? (.*,)?1', 'COND'), (f'b{POWER_IF}lr[+-]?( .*)?', 'COND_RET'),
                (f'b{POWER_IF}(a|ctr|tar)?[+-]?( .*)?', 'COND'),
                (f'b{POWER_IF}(lr|ctr|tar)?la?[+-]?( .*)?', 'COND_CALL'),
                (r'scv?( .*)?', 'SYSCALL'), (r'rfscv', 'SYSRET'),
                (r'([hu]?rfid|rfi|rfebb)( .*)?', 'ERET')],
    's390': [(r'(b\w*r|bsm|bassm) (.*,)?%r0|jg?nop .*|bic 0,.*', None),
             (r'cl?g?[ri][jb] \S+,\S+,[01],.*', None),
             (r'cl?g?[ri]j \S+,\S+,1[45],.*|jg? .*|bras %r13,.*', 'UNCOND'),
             (r'(br |bsm .*,)%r14', 'RET'), (f'b{S390_IF}r %r14', 'COND_RET'),
             (r'cl?g?[ri]b \S+,\S+,1[45],.*|(br|b|bi|bsm) .*', 'IND'), (r'brasl? .*', 'CALL'),
             (r'(ba[sl]r?|bassm) .*', 'IND_CALL'),
             (f'(jg?{S390_IF}|bi?{S390_IF}r?|cl?g?[ri][jb]{S390_IF}?) .*', 'COND'),
             (r'(br?ct[ghr]*|br?x[hl]e?g?) .*', 'COND'),
             (r'svc .*', 'SYSCALL'), (r'lpsw(ey?)? .*', 'ERET')],
}

dump = subprocess.run(['objdump', '-d', '--no-show-raw-insn', sys.argv[1]], check=True,
                      capture_output=True, text=True).stdout
format = re.search(r'file format (\S+)', dump)[1]
cpu = next((name for name in RULES if name in format), 'x86')
rules = re.compile('|'.join(f'(?P<r{i}>{rule[0]})' for i, rule in enumerate(RULES[cpu])))
width = 31 if format == 'elf32-s390' else 64

with open('undecoded', 'w') as undecoded:
    for address, text in re.findall(r'^ *([0-9a-f]+):\t(.*)', dump, re.M):
        text = ' '.join(text.split('//')[0].split())
        if re.match(r'\.\w+ |.*\(bad\)', text):
            for inside in (0, 2) if cpu == 's390' else (0,):
                print('%x' % (int(address, 16) + inside), file=undecoded)
        found = rules.fullmatch(re.sub(X86_PREFIXES, '', text) if cpu == 'x86' else text)
        type = found and RULES[cpu][int(found.lastgroup[1:])][1]
        target = type and '# ' not in text and re.search(r'([0-9a-f]+) <.*>$', text)
        if target:
            print(address, type, '%x' % (int(target[1], 16) % 2**width))
        elif type:
            print(address, type)
