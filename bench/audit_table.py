"""Prints a table by app from reports of `forge audit --out APP`, one for each app.

Exits 1 unless every task passed, and 95% of the mutants that apply did.
"""

import collections
import json
import pathlib
import sys

LEAST_SHARE = 0.95


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |")


def main() -> int:
    row("App", "Tasks", "Mutants that apply", "Passed", "Fewest passed for a task")
    print("|---|--:|--:|--:|--:|")
    tasks = unfair_tasks = applied = passed = 0
    for path in map(pathlib.Path, sys.argv[1:]):
        pairs = json.loads(path.read_text())["pairs"]
        clean = [pair for pair in pairs if pair["mutation"] == "none"]
        mutants = [pair for pair in pairs if pair["mutation"] != "none" and pair["status"] != "not-applicable"]
        fair = collections.Counter(pair["task"] for pair in mutants if pair["status"] == "passed")
        fewest = min(fair[pair["task"]] for pair in clean)
        row(path.parent.name, len(clean), len(mutants), sum(fair.values()), fewest)
        tasks += len(clean)
        unfair_tasks += sum(pair["status"] != "passed" for pair in clean)
        applied += len(mutants)
        passed += sum(fair.values())
    share = passed / applied if applied else 0
    row("All", tasks, applied, f"{passed} ({share:.1%})", "")
    return 0 if share >= LEAST_SHARE and not unfair_tasks else 1


if __name__ == "__main__":
    sys.exit(main())
