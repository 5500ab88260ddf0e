"""Time tk_lib through each way in, and print the tables of docs/performance.md.

    python benchmarks/run.py [SECTION ...] [--reference FOLDER] [--svmlight FOLDER]

The trees come from tk_data, and the baseline is tk_lib.simple. If the reference folder holds the C baseline,
that gets columns too. The section `svmlight` runs only if its programs are given.
"""

import argparse
import os
import platform
from pathlib import Path

import baselines
import extraction
import growth
import numba
import svmlight
import ways_in
from workloads import Setup

from tk_lib.common.jobs import thread_count

SECTIONS = {
    "gram": baselines.gram,
    "marking": baselines.marking,
    "vectors": baselines.vectors,
    "svmlight": svmlight.svmlight,
    "calls": ways_in.calls,
    "combined": ways_in.combined,
    "readers": ways_in.readers,
    "classifier": ways_in.classifier,
    "marker": ways_in.marker,
    "extraction": extraction.extraction,
    "lists": extraction.lists,
    "start": ways_in.start,
    "growth": growth.growth,
    "nystroem": growth.nystroem,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--reference", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--svmlight", type=Path, help="the folder of svm_learn and svm_classify")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    setup = Setup(arguments.reference, arguments.svmlight)
    print(f"{thread_count(None)} threads, {platform.machine()}, Python {platform.python_version()}, ", end="")
    print(f"numba {numba.__version__}")
    for name in arguments.sections or SECTIONS:
        print(f"\n## {name}\n")
        for number, row in enumerate(SECTIONS[name](setup)):
            if not number:
                print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
            print("| " + " | ".join(map(str, row.values())) + " |", flush=True)


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    main()
