"""Prints the misses and false alarms of `catalog diff`: `python -m benchmarks.review --edits 300`."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.review.cases import MODES, Case, build_missing
from benchmarks.review.edits import edited_projects
from benchmarks.review.project import Project
from benchmarks.review.verdicts import verdicts

_MOST_FALSE_ALARMS = 0.03


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="Keep dbt's artifacts here, to judge them again without dbt.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = (arguments.cache or Path(scratch)).resolve()
        cache.mkdir(parents=True, exist_ok=True)
        unedited = Case("no edit", Project(), MODES, cache)
        cases = [Case(*edit, MODES, cache) for edit in edited_projects(arguments.edits, arguments.seed)]
        build_missing([unedited, *cases])
        found = [verdict for case in cases for verdict in verdicts(case, unedited.outcome())]
    for one in found:
        if one.is_miss or one.is_false_alarm:
            why = [*one.must_break, *(f"{id_} is not listed" for id_ in one.unlisted)]
            print(f"{'Miss' if one.is_miss else 'False alarm'} ({one.mode}): {one.case.description}.", *why, sep="\n  ")
    print("| Artifacts | Edits | Must break | Misses | Harmless | False alarms |\n|---|--:|--:|--:|--:|--:|")
    has_passed = True
    for mode in MODES:
        own = [one for one in found if one.mode == mode]
        counts = [(bool(one.must_break), one.is_miss, one.is_harmless, one.is_false_alarm) for one in own]
        breaking, misses, harmless, alarms = map(sum, zip(*counts, strict=True))
        print(f"| {mode} | {len(own)} | {breaking} | {misses} | {harmless} | {alarms} |")
        has_passed &= not misses and alarms <= harmless * _MOST_FALSE_ALARMS
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
