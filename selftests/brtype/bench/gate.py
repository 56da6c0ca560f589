# SPDX-License-Identifier: GPL-2.0
"""gate.py SOURCES PROGRAM...: plant regressions, record, and judge brtype diff by callgrind."""
import concurrent.futures
import itertools
import json
import os
import pathlib
import re
import resource
import statistics
import subprocess
import sys

SECONDS = 10
PLANTED = 0.02
NR_BASE, NR_CHANGED = 15, 4
UNIT = ("--per", "handle_request")

# For each program: its sources, the library file to edit, and the function to make slower
PROGRAMS = {
    "script": (["script.c", "duktape.c"], "/usr/share/duktape/duktape.c", "duktape.c",
               "duk_heap_strtable_intern"),
    "json": (["json.cc", "-lstdc++"], "/usr/include/nlohmann/detail/input/lexer.hpp",
             "nlohmann/detail/input/lexer.hpp", "scan_string"),
    "icons": (["icons.c"], "/usr/include/stb/stb_image.h", "stb/stb_image.h",
              "stbi__create_png_image_raw"),
}


def run(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def build(sources: str, name: str, output: str, *options: str, nops: int = 0) -> None:
    files, library, copy, function = PROGRAMS[name]
    if os.path.exists(output):
        return
    text, found = re.subn(rf"^([\w *]*\b{function}\([^;{{]*\{{)",
                          rf'__attribute__((noinline)) \1 __asm__(".rept {nops}; nop; .endr");',
                          pathlib.Path(library).read_text(encoding="utf-8"), flags=re.M)
    assert found == 1, function
    edited = pathlib.Path(f"{output}.edited", copy)
    edited.parent.mkdir(parents=True, exist_ok=True)
    edited.write_text(text, encoding="utf-8")
    paths = [str(edited) if file == copy else file if file[0] == "-" else f"{sources}/{file}"
             for file in ["main.c", *files]]
    run("gcc", "-O2", "-g", *options, f"-I{output}.edited", f"-I{os.path.dirname(library)}"
        if name == "script" else "-I.", *paths, "-lm", "-o", output)


def seconds_of(*command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def callgrind(program: str, checks: int = 16) -> tuple[float, float]:
    """Return the instructions and the seconds for each request, without those of the start."""
    results = []
    for requests in (640, 13440):
        seconds = seconds_of("valgrind", "--tool=callgrind", "--callgrind-out-file=counts",
                             program, str(requests), str(checks))
        total = re.search(r"^summary: (\d+)", pathlib.Path("counts").read_text(encoding="utf-8"), re.M)
        results.append((int(total[1]), seconds))
    return (results[1][0] - results[0][0]) / 12800, (results[1][1] - results[0][1]) / 12800


def record(path: str, *command: str) -> str:
    if not os.path.exists(path):
        run("brtype", "record", "-N", "-z", "-o", path, "--", *command)
    return path


def brtype(*arguments: str) -> tuple[int, dict]:
    result = subprocess.run(["brtype", *arguments, *UNIT, "--json"], stdout=subprocess.PIPE, check=False)
    return result.returncode, json.loads(result.stdout)


def row(*cells: object) -> None:
    print("{:<7} {:<14} {:>8} {:>13} {:>7} {:>7} {:>12}".format(*cells), flush=True)


def measure(pool: concurrent.futures.Executor, sources: str, name: str) -> str:
    base = f"./{name}"
    list(pool.map(lambda job: build(sources, name, *job[0], nops=job[1]),
                  [([base], 0), ([f"{base}-probe"], 10), ([f"{base}-all", "-fstack-protector-all"], 0)]))
    exact, slow_seconds = callgrind(base)
    build(sources, name, f"{base}-nops",
          nops=round(10 * PLANTED * exact / (callgrind(f"{base}-probe")[0] - exact)))
    checks = 16 + round(16 * PLANTED * exact / (callgrind(base, 32)[0] - exact))
    seconds = seconds_of(base, "100000") / 100000
    requests = str(round(SECONDS / seconds))

    def record_all(label: str, nr: int, program: str, nr_checks: int = 16) -> list[str]:
        return list(pool.map(lambda i: record(f"{name}.{label}.{i}.data", program, requests, str(nr_checks)),
                             range(nr)))

    def judge(label: str, pairs: list[tuple[str, str]], change: float, first: str) -> None:
        results = list(pool.map(lambda pair: brtype("diff", "--limit", "1", *pair), pairs))
        statuses = [status for status, _ in results]
        named = sum(first in str(diff["costs"][:1]) for _, diff in results)
        row(name, label, f"{100 * change:.1f}",
            f"{100 * statistics.median(diff['change'] for _, diff in results):.1f}",
            f"{statuses.count(3)}/{len(pairs)}", statuses.count(4), named if first else "")

    before = record_all("base", NR_BASE, base)
    judge("none", list(itertools.combinations(before, 2))[:100], 0, "")
    for label, program, nr_checks, first in (("one function", f"{base}-nops", 16, PROGRAMS[name][3]),
                                             ("all functions", f"{base}-all", 16, ""),
                                             ("more calls", base, checks, "checksum")):
        after = record_all(label.split()[0], NR_CHANGED, program, nr_checks)
        judge(label, [(before[i % NR_BASE], after[i % NR_CHANGED]) for i in range(20)],
              callgrind(program, nr_checks)[0] / exact - 1, first)

    totals = [report["per"] for _, report in pool.map(lambda path: brtype("report", "-i", path), before)]
    errors = [100 * (total["instructions"] / exact - 1) for total in totals]
    return (f"{name}: {exact:.0f} instructions a request; off by {min(errors):+.1f}% to {max(errors):+.1f}%;"
            f" a margin of {100 * statistics.median(total['margin'] for total in totals) / exact:.1f}% holds it in"
            f" {sum(abs(total['instructions'] - exact) <= total['margin'] for total in totals)} of {NR_BASE};"
            f" callgrind takes {slow_seconds / seconds:.0f} times as long")


def main(sources: str, *names: str) -> None:
    print(f"The gate at --limit 1, with {SECONDS} CPU-seconds a side")
    row("program", "regression", "true, %", "measured, %", "exit 3", "exit 4", "named first")
    # The recordings are each other's competing load.
    with concurrent.futures.ThreadPoolExecutor(2 * len(os.sched_getaffinity(0))) as pool:
        print("\n".join([measure(pool, sources, name) for name in names]))


if __name__ == "__main__":
    main(*sys.argv[1:])
