"""Runs the benchmarks of speed and of intervals; or those that are named; or, with `all`, every one."""

import sys
from importlib import import_module

from benchmarks.measuring import machine, telling_of_steal

USUAL = [
    "in_memory",
    "over_http",
    "many_rows",
    "many_groups",
    "command_line",
    "inline_memory",
    "latency",
    "history",
    "manifold",
    "workers",
    "coverage",
    "small_groups",
    "adjusted",
    "persons",
    "choosing",
    "serving",
]
OTHERS = ["upload_memory", "windows", "report", "subgroups", "alerts", "faults"]

names, sys.argv[1:] = USUAL + OTHERS if sys.argv[1:] == ["all"] else sys.argv[1:] or USUAL, []
if unknown := set(names) - {*USUAL, *OTHERS}:
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: all, {', '.join(USUAL + OTHERS)}.")
print(f"On {machine()}.")
missed = []
for name in names:
    print(f"\n## {name}\n", flush=True)
    with telling_of_steal():
        if not import_module(f"benchmarks.{name}").main():
            missed.append(name)
sys.exit(f"\nTargets were missed in: {', '.join(missed)}." if missed else 0)
