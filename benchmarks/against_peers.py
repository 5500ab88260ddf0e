"""Ratios to the C baseline and to SVM-Light-TK. Each also checks that the values agree."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from workloads import Rows, Setup, duration, questions, same_initial, timed

import tk_data
from tk_lib import (
    AnchoredKernel,
    ElasticTreeKernel,
    Kernel,
    MarkedTreeKernel,
    OrderedTreeKernel,
    PartialTreeKernel,
    SimilarityTable,
    SubsetTreeKernel,
    Tree,
    read_trees,
    write_trees,
)
from tk_lib.marking import mark

DECAY = 0.4
KERNELS = {
    "subset": SubsetTreeKernel,
    "partial": PartialTreeKernel,
    "ordered": OrderedTreeKernel,
    "elastic": ElasticTreeKernel,
}
CLASSIFY = """
import sys
from tk_lib import TreeClassifier, read_labeled
model = TreeClassifier("subset", decay=0.4, C=10).fit(*read_labeled(sys.argv[1]))
print(model.score(*read_labeled(sys.argv[2])))
"""


def kernel_for(name: str, trees: list[Tree]) -> Kernel:
    if name in KERNELS:
        return KERNELS[name](DECAY, normalize=False)
    if name == "mutation, function":
        return OrderedTreeKernel(DECAY, normalize=False, similarity=same_initial)
    labels = sorted({label for tree in trees for label in tree.labels})  # the baseline is given a table too
    table = SimilarityTable(labels, [[same_initial(a, b) for b in labels] for a in labels])
    return OrderedTreeKernel(DECAY, normalize=False, similarity=table)


def gram(setup: Setup) -> Rows:
    if not setup.baseline:
        return
    both = ["mutation, table", "mutation, function"]
    asked, sentences = setup.reference_trees("questions_train"), tk_data.gum(".ptb")[:25]
    for workload, trees, names in [
        ("questions", asked, ["subset"]),
        ("questions", asked[:2000], ["partial", "ordered"]),
        ("questions", asked[:1000], ["elastic", *both]),
        ("questions", asked[:100], ["subset", "ordered"]),
        ("Apache pages", setup.reference_trees("apache"), ["ordered", "elastic", *both]),
        ("random", setup.reference_trees("random"), ["ordered", "elastic", *both]),
        ("INEX", setup.reference_trees("inex2005_test")[:3000], ["subset", "ordered", "elastic"]),
        ("GUM sentences", [tree for file in sentences for tree in read_trees(file.path)], list(KERNELS)),
        ("LibreOffice pages", tk_data.libreoffice()[0], ["partial", "elastic"]),
    ]:
        for name in names:
            expected, theirs = setup.baseline.gram(list(map(str, trees)), name.split(",")[0], DECAY)
            values, ours = timed(kernel_for(name, trees).gram, trees)
            np.testing.assert_allclose(values, expected, rtol=1e-9)
            yield {
                "Trees": f"{len(trees)} {workload}",
                "Kernel": name,
                "Baseline": duration(theirs),
                "tk_lib": duration(ours),
                "Ratio": f"{theirs / ours:.1f}×",
            }


def marking(setup: Setup) -> Rows:
    if not setup.baseline:
        return
    pages, _ = tk_data.gimp()
    images = [(page, node) for page in pages for node, label in enumerate(page.labels) if label == "img"]
    sample = np.random.default_rng(0).choice(len(images), 150, replace=False)
    for name in "ordered", "elastic":
        kernel = KERNELS[name](DECAY, normalize=False)
        expected, seconds = setup.baseline.gram([str(mark(*images[k])) for k in sample], name, DECAY)
        theirs = seconds * len(images) * (len(images) + 1) / (len(sample) * (len(sample) + 1))
        values, ours = timed(MarkedTreeKernel(kernel).gram, images)
        np.testing.assert_allclose(values[np.ix_(sample, sample)], expected, rtol=1e-9)
        yield {
            "Kernel": f"{name}, {len(images)} GIMP images",
            "Baseline, from a sample": duration(theirs),
            "tk_lib": duration(ours),
            "Ratio": f"{theirs / ours:.0f}×",
            "Anchored": duration(timed(AnchoredKernel(kernel).gram, images)[1]),
        }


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
