"""Time tk_lib through each way in, and print the tables of docs/performance.md.

    python benchmarks/run.py [SECTION ...] [--reference FOLDER] [--svmlight FOLDER]

The reference folder holds the C baseline and its workloads. Without it, the sections that compare with
the baseline are left out, and the others use the course's downloads.
"""

import argparse
import os
import platform
from pathlib import Path

import against_peers
import growth
import numba
import ways_in
from workloads import Setup

from tk_lib.common.jobs import thread_count

SECTIONS = {
    "gram": against_peers.gram,
    "marking": against_peers.marking,
    "svmlight": against_peers.svmlight,
    "calls": ways_in.calls,
    "readers": ways_in.readers,
    "classifier": ways_in.classifier,
    "marker": ways_in.marker,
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
