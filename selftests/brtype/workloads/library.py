# SPDX-License-Identifier: GPL-2.0
"""library.py ROUNDS: put the standard library to work on its own source."""
import ast
import collections
import difflib
import io
import json
import pprint
import re
import sys
import textwrap
import tokenize

with open(textwrap.__file__, encoding="utf-8") as file:
    SOURCE = file.read()


def work():
    tree = ast.parse(SOURCE)
    compile(tree, "textwrap", "exec")
    again = ast.unparse(tree)
    changes = list(difflib.unified_diff(SOURCE.splitlines(), again.splitlines()))
    tokens = [token.string for token in tokenize.generate_tokens(io.StringIO(SOURCE).readline)]
    words = collections.Counter(re.findall(r"\w+", SOURCE))
    table = json.loads(json.dumps({"words": words, "tokens": tokens}, indent=1))
    return len(changes), len(pprint.pformat(table)), len(textwrap.fill(SOURCE, 60))


for _ in range(int(sys.argv[1])):
    result = work()
print(result)
