"""Measure TreeClassifier, and print the tables of docs/classifier.md and docs/scale.md.

    python benchmarks/classifier.py [accuracy] [speed] [parts] [large] [--released FOLDER]

It needs the downloaded data. `--released` names a checkout of an earlier version to time beside this one.
"""

import argparse
import ast
import os
import random
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.svm import SVC
from workloads import Rows, duration

import tk_data
import tk_lib
from tk_lib import OrderedTreeKernel, Tree, TreeClassifier, read_trees

Split = tuple[list[Tree], list[Any], list[Tree], list[Any], list[Any] | None]  # train, test, training groups
PLAIN = ["Subset", "Subtree", "Partial", "Ordered", "Elastic"]
PACKAGES = "IPython PIL fontTools jedi joblib matplotlib numba numpy pandas pygments scipy sklearn tornado"
GIVEN = {"kernel": "ordered", "decay": 0.4, "C": 10}
SEARCH = """
import time, tk_data
from tk_lib import TreeClassifier
TreeClassifier().fit(*tk_data.planted_trees())  # compiles
train, wall, cpu = tk_data.questions("train"), time.perf_counter(), time.process_time()
model = TreeClassifier().fit(*train)
print(time.perf_counter() - wall, time.process_time() - cpu, model.score(*tk_data.questions("test")))
"""


def statements(count: int, held: int = 5_000) -> Split:
    """Statements of 8 to 30 nodes, names included, labelled by package. The test ones are drawn alike."""
    found, draw = [], random.Random(0)
    for package in PACKAGES.split():
        files, own = sorted(Path(find_spec(package).origin).parent.rglob("*.py")), []
        draw.shuffle(files)
        for file in files:
            with warnings.catch_warnings(action="ignore"):
                nodes = ast.walk(ast.parse(file.read_bytes()))
            short = [n for n in nodes if isinstance(n, ast.stmt) and n.end_lineno - n.lineno < 6]
            trees = [Tree.from_ast(node, values=True) for node in short]
            own += [(tree, package) for tree in trees if 8 <= len(tree) <= 30][:500]
            if len(own) > 1.2 * (count + held) / len(PACKAGES.split()):
                break
        found += own
    trees, labels = map(list, zip(*draw.sample(found, count + held), strict=True))
    return trees[:count], labels[:count], trees[count:], labels[count:], None


def folds(trees: list[Tree], labels: list[Any], groups: Any = None, shuffles: int = 1) -> Iterator[Split]:
    for seed in range(shuffles):
        splitter = (StratifiedKFold if groups is None else StratifiedGroupKFold)(
            5, shuffle=True, random_state=seed
        )
        for train, test in splitter.split(trees, labels, groups):
            parts = [[column[k] for k in rows] for rows in (train, test) for column in (trees, labels)]
            yield *parts, groups and [groups[k] for k in train]


def gum_sentences() -> list[Split]:
    rows = [(tree, file.label, file.group) for file in tk_data.gum(".ptb") for tree in read_trees(file.path)]
    return list(folds(*map(list, zip(*rows[::3], strict=True))))


def given_split(load: Callable[..., Any], field: str | None = None, **options: Any) -> list[Split]:
    (train, labels), (test, truth) = load("train", **options), load("test", **options)
    if field:
        train, test = ([record[field] for record in records] for records in (train, test))
    return [(train, labels, test, truth, None)]


DATA: dict[str, Callable[[], Any]] = {
    "Questions, 6 classes": lambda: given_split(tk_data.questions),
    "Questions, 50 classes": lambda: given_split(tk_data.questions, fine=True),
    "Questions, dependency trees": lambda: given_split(tk_data.questions_kelp, "grct"),
    "Questions, word-centred trees": lambda: given_split(tk_data.questions_kelp, "lct"),
    "INEX 2005": lambda: given_split(tk_data.inex2005),
    "Python statements, by package": lambda: [statements(6_000)],
    "GUM sentences, by genre": gum_sentences,
    "LibreOffice guides": lambda: folds(*tk_data.libreoffice(), shuffles=10),
    "Apache pages, by language": lambda: folds(*tk_data.apache()),
    "Planted patterns": lambda: [
        (*tk_data.planted_trees(seed), *tk_data.planted_trees(seed + 10, 100), None) for seed in range(10)
    ],
}


def plain_pipelines(splits: list[Split]) -> dict[str, float]:
    """The accuracy of each tree kernel, with its defaults, under `SVC` at three values of C."""
    scores: dict[str, list[float]] = {}
    for train, labels, test, truth, _ in splits:
        for name in PLAIN:
            kernel = getattr(tk_lib, f"{name}{'' if name == 'Subtree' else 'Tree'}Kernel")()
            known, new = kernel.gram(train), kernel.gram(test, train)
            for C in 1, 10, 100:
                score = SVC(kernel="precomputed", C=C).fit(known, labels).score(new, truth)
                scores.setdefault(f"{name.lower()}, C = {C}", []).append(score)
    return {name: float(np.mean(values)) for name, values in scores.items()}


def own_accuracy(splits: list[Split]) -> float:
    return float(np.mean([TreeClassifier().fit(*s[:2], groups=s[4]).score(*s[2:4]) for s in splits]))


def accuracy(_: argparse.Namespace) -> Rows:
    for name, load in DATA.items():
        splits = list(load())
        plain = plain_pipelines(splits)
        best = max(plain, key=plain.__getitem__)  # on the test items, which flatters the rival
        yield {
            "Data": name,
            "TreeClassifier()": f"{own_accuracy(splits):.1%}",
            "Best plain SVC": f"{plain[best]:.1%} ({best})",
        }


def speed(arguments: argparse.Namespace) -> Rows:
    first = None
    for folder in filter(None, [arguments.released, Path(__file__).resolve().parents[1]]):
        paths = os.pathsep.join(str(path.resolve()) for path in (folder, folder / "data"))
        command = [sys.executable, "-c", SEARCH]
        output = subprocess.check_output(command, cwd=folder, env=os.environ | {"PYTHONPATH": paths})
        wall, cpu, score = map(float, output.split())
        first = first or (wall, cpu)
        yield {
            "TreeClassifier() on the questions": "released"
            if folder is arguments.released
            else "this version",
            "Time": f"{duration(wall)} ({first[0] / wall:.1f}×)",
            "CPU time": f"{duration(cpu)} ({first[1] / cpu:.1f}×)",
            "Accuracy": f"{score:.1%}",
        }


def measured(call: Callable[..., Any], *arguments: Any) -> tuple[Any, dict[str, str]]:
    """The result, and the time and the whole process's highest memory."""
    memory, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            memory.append(psutil.Process().memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    wall, cpu = time.perf_counter(), time.process_time()
    result = call(*arguments)
    times = {"Time": duration(time.perf_counter() - wall), "CPU time": duration(time.process_time() - cpu)}
    done.set()
    return result, times | {"Memory": f"{max(memory) / 1e9:.2f} GB"}


def fits(split: Split, models: dict[str, TreeClassifier]) -> Rows:
    TreeClassifier(**GIVEN).fit(split[0][:100], split[1][:100])  # compiles
    for name, model in models.items():
        _, costs = measured(model.fit, *split[:2])
        yield {f"{len(split[0]):,} statements": name, **costs, "Accuracy": f"{model.score(*split[2:4]):.1%}"}


def parts(_: argparse.Namespace) -> Rows:
    budgets = {"In parts, max_memory=1e7": 1e7, "In parts, max_memory=4e7": 4e7, "One matrix": 1e9}
    return fits(statements(12_000), {k: TreeClassifier(**GIVEN, max_memory=b) for k, b in budgets.items()})


def large(_: argparse.Namespace) -> Rows:
    split = statements(50_000)
    yield from fits(split, {"Training": TreeClassifier(**GIVEN)})
    trees, kernel = split[0], OrderedTreeKernel(GIVEN["decay"]).fit(split[0])

    def all_values() -> None:
        for start in range(0, len(trees), 2_000):
            kernel.transform(trees[start : start + 2_000])

    yield {"": "All kernel values once", **measured(all_values)[1], "Accuracy": ""}


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    sections = {section.__name__: section for section in (accuracy, speed, parts, large)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--released", type=Path, help="a checkout of an earlier version")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    for name in arguments.sections or sections:
        print(f"\n## {name}\n")
        for number, row in enumerate(sections[name](arguments)):
            if not number:
                print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
            print("| " + " | ".join(map(str, row.values())) + " |", flush=True)
