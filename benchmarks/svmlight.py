"""Ratios to SVM-Light-TK. Each also checks that the values agree."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from baselines import kernel_for
from workloads import Rows, Setup, duration, questions, timed

import tk_data
from tk_lib import Tree, write_trees

CLASSIFY = """
import sys
from tk_lib import TreeClassifier, read_labeled
model = TreeClassifier("subset", decay=0.4, C=10).fit(*read_labeled(sys.argv[1]))
print(model.score(*read_labeled(sys.argv[2])))
"""


def svmlight(setup: Setup) -> Rows:
    if not setup.svmlight:
        return
    with TemporaryDirectory() as folder:
        peer = SvmLight(setup.svmlight, Path(folder))
        for name, flag, trees in ("subset", "1", questions()), ("partial", "3", questions()[:2000]):
            sums, seconds_a_pair = peer.row_sums(flag, trees[:500], trees)
            values, ours = timed(kernel_for(name, trees).gram, trees)
            # It cuts a partial tree's sequences at five children, so those agree only nearly.
            np.testing.assert_allclose(
                sums, values[:500].sum(axis=1), rtol=1e-5 if name == "subset" else 1e-3
            )
            theirs = seconds_a_pair * len(trees) * (len(trees) + 1) / 2
            yield _beside_svmlight(f"{name} Gram matrix of {len(trees)} questions", theirs, ours)

        train, test = tk_data.questions("train"), tk_data.questions("test")
        their_accuracy, theirs = peer.classify(train, test)
        files = [str(Path(folder) / name) for name in ("train.trees", "test.trees")]
        for file, (trees, labels) in zip(files, (train, test), strict=True):
            write_trees(file, trees, labels)
        accuracy, ours = timed(subprocess.check_output, [sys.executable, "-c", CLASSIFY, *files])
        task = f"questions from files to predictions ({their_accuracy:.1%} and {float(accuracy):.1%} right)"
        yield _beside_svmlight(task, theirs, ours)


def _beside_svmlight(task: str, theirs: float, ours: float) -> dict[str, object]:
    return {
        "Task": task,
        "SVM-Light-TK": duration(theirs),
        "tk_lib": duration(ours),
        "Ratio": f"{theirs / ours:.0f}×",
    }


class SvmLight:
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs, self.folder = programs.resolve(), folder

    def run(self, program: str, *arguments: str) -> float:
        command = [str(self.programs / program), *arguments]
        return timed(
            lambda: subprocess.run(command, cwd=self.folder, check=True, capture_output=True), runs=1
        )[1]

    def write(self, name: str, trees: list[Tree], signs: list[int], header: str = "") -> None:
        texts = (re.sub(r" ([^ ()]+)", r" (\1)", str(tree)).replace(") (", ")(") for tree in trees)
        lines = (f"{sign} |BT| {text} |ET| \n" for sign, text in zip(signs, texts, strict=True))
        (self.folder / name).write_text(header + "".join(lines), encoding="utf-8")

    def row_sums(self, flag: str, rows: list[Tree], columns: list[Tree]) -> tuple[np.ndarray, float]:
        """A model in which every column has weight 1 makes svm_classify compute each pair once."""
        self.write("few", rows[:10], [1, -1] * 5)
        self.run("svm_learn", "-t", "5", "-F", flag, "-N", "0", "few", "model")
        settings = (self.folder / "model").read_text(encoding="utf-8").partition("# number of support")[0]
        header = "\n".join(
            [*settings.splitlines()[:-1], f"{len(columns) + 1} # vectors", "0 # threshold", ""]
        )
        self.write("model", columns, [1] * len(columns), header)
        self.write("rows", rows, [1] * len(rows))
        loading, seconds = (self.run("svm_classify", name, "model", "scores") for name in ("few", "rows"))
        return np.loadtxt(self.folder / "scores"), (seconds - loading) / ((len(rows) - 10) * len(columns))

    def classify(
        self, train: tuple[list[Tree], list[str]], test: tuple[list[Tree], list[str]]
    ) -> tuple[float, float]:
        classes, scores, seconds = sorted(set(train[1])), [], 0.0
        for wanted in classes:
            for name, (trees, labels) in ("train", train), ("test", test):
                self.write(name, trees, [1 if label == wanted else -1 for label in labels])
            seconds += self.run("svm_learn", "-t", "5", "-F", "1", "-c", "10", "-m", "1000", "train", "model")
            seconds += self.run("svm_classify", "test", "model", "scores")
            scores.append(np.loadtxt(self.folder / "scores"))
        return float(np.mean(np.array(classes)[np.argmax(scores, axis=0)] == test[1])), seconds
