# SPDX-License-Identifier: GPL-2.0
"""pgo.py EXACT-DUMP SAMPLED-DUMP: compare what GCC has made of two profiles, branch by branch.

The dumps are those of its passes "profile" and "afdo", with the options details, blocks and lineno.
Print the overlap of the conditions' counts, and the share of their runs for which the sampled
profile has the wrong way as the likely one. Both are in percent.
"""
import collections
import dataclasses
import re
import sys

# A branch that is less one-sided than this has no wrong way.
CLEAR_BIAS = 0.2


@dataclasses.dataclass
class Condition:
    """All inlined copies of one place in the source"""

    runs: float = 0
    true_runs: float = 0

    def bias(self) -> float:
        return self.true_runs / self.runs - 0.5 if self.runs else 0


def read_dump(path: str) -> dict[str, Condition]:
    """A count that GCC calls local is a guess, for a function that has no profile."""
    conditions: dict[str, Condition] = collections.defaultdict(Condition)
    place, runs = None, 0
    with open(path, encoding="utf-8", errors="replace") as file:
        for line in file:
            if block := re.match(r";; +basic block \d+, loop depth \d+(?:, count (\d+) \((.*?)\))?", line):
                place, runs = None, int(block[1]) if block[1] and "local" not in block[2] else 0
            elif test := re.match(r" +\[([^]]*)\] if \(", line):
                place = test[1]
            elif place and (jump := re.search(r"goto <bb \d+>; \[([\d.]+)%\]", line)):
                conditions[place].runs += runs
                conditions[place].true_runs += runs * float(jump[1]) / 100
                place = None
    return conditions


def main(exact_path: str, sampled_path: str) -> None:
    exact, sampled = read_dump(exact_path), read_dump(sampled_path)
    exact_runs = sum(condition.runs for condition in exact.values())
    sampled_runs = sum(condition.runs for condition in sampled.values())
    overlap = wrong = 0.0
    for place, truth in exact.items():
        share = truth.runs / exact_runs
        overlap += min(share, sampled[place].runs / sampled_runs)
        if abs(truth.bias()) > CLEAR_BIAS and truth.bias() * sampled[place].bias() <= 0:
            wrong += share
    print(f"{100 * overlap:.1f} {100 * wrong:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
