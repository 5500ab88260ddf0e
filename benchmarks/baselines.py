"""Gram matrices beside pair-by-pair code: tk_lib.simple and, if it is at hand, the same in optimised C."""

import numpy as np
from workloads import Rows, Setup, duration, questions, random_tree, same_initial, timed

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
    VectorSimilarity,
    read_trees,
    simple,
)
from tk_lib.marking import mark

DECAY = 0.4
SAMPLE_NODES = 12_000  # tk_lib.simple gets a sample of about this size, and its time is scaled
KERNELS = {
    "subset": SubsetTreeKernel,
    "partial": PartialTreeKernel,
    "ordered": OrderedTreeKernel,
    "elastic": ElasticTreeKernel,
}


def table_for(trees: list[Tree]) -> SimilarityTable:
    labels = sorted({label for tree in trees for label in tree.labels})
    return SimilarityTable(labels, [[same_initial(a, b) for b in labels] for a in labels])


def kernel_for(name: str, trees: list[Tree]) -> Kernel:
    if name in KERNELS:
        return KERNELS[name](DECAY, normalize=False)
    similarity = same_initial if name == "mutation, function" else table_for(trees)
    return OrderedTreeKernel(DECAY, normalize=False, similarity=similarity)


def beside_simple(name: str, trees: list[Tree], values: np.ndarray, ours: float) -> dict[str, object]:
    if name == "partial":
        return {"simple.py": "", "Ratio": ""}
    step = sum(map(len, trees)) // SAMPLE_NODES + 1
    sample, kind, similarity = trees[::step], name, None
    if name.startswith("mutation"):
        kind, similarity = "ordered", same_initial
    simple.gram(sample[:1], kind, DECAY, similarity)  # compile it
    expected, seconds = timed(simple.gram, sample, kind, DECAY, similarity, runs=1)
    np.testing.assert_allclose(values[::step, ::step], expected, rtol=1e-6)  # it subtracts, and loses digits
    theirs = seconds * len(trees) * (len(trees) + 1) / (len(sample) * (len(sample) + 1))
    return {"simple.py": duration(theirs), "Ratio": f"{theirs / ours:.0f}×"}


def beside_c(
    setup: Setup, name: str, trees: list[Tree], values: np.ndarray, ours: float
) -> dict[str, object]:
    if not setup.baseline:
        return {}
    expected, theirs = setup.baseline.gram(list(map(str, trees)), name.split(",")[0], DECAY)
    np.testing.assert_allclose(values, expected, rtol=1e-9)
    return {"C": duration(theirs), "Ratio to C": f"{theirs / ours:.1f}×"}


def gram(setup: Setup) -> Rows:
    both = ["mutation, table", "mutation, function"]
    asked, sentences = questions(), tk_data.gum(".ptb")[:25]
    for workload, trees, names in [
        ("questions", asked, ["subset"]),
        ("questions", asked[:2000], ["partial", "ordered"]),
        ("questions", asked[:1000], ["elastic", *both]),
        ("questions", asked[:100], ["subset", "ordered"]),
        ("Apache pages", tk_data.apache()[0], ["ordered", "elastic", *both]),
        ("random", [random_tree(200, seed) for seed in range(300)], ["ordered", "elastic", *both]),
        ("INEX", tk_data.inex2005("test")[0][:3000], ["subset", "ordered", "elastic"]),
        ("GUM sentences", [tree for file in sentences for tree in read_trees(file.path)], list(KERNELS)),
        ("LibreOffice pages", tk_data.libreoffice()[0], ["partial", "elastic"]),
    ]:
        for name in names:
            values, ours = timed(kernel_for(name, trees).gram, trees)
            row: dict[str, object] = {
                "Trees": f"{len(trees)} {workload}",
                "Kernel": name,
                "tk_lib": duration(ours),
            }
            yield row | beside_simple(name, trees, values, ours) | beside_c(setup, name, trees, values, ours)


def marking(setup: Setup) -> Rows:
    pages, _ = tk_data.gimp()
    images = [(page, node) for page in pages for node, label in enumerate(page.labels) if label == "img"]
    marked = [mark(*image) for image in images]
    for name in "ordered", "elastic":
        kernel = KERNELS[name](DECAY, normalize=False)
        values, ours = timed(MarkedTreeKernel(kernel).gram, images)
        row: dict[str, object] = {"Kernel": f"{name}, {len(images)} GIMP images", "tk_lib": duration(ours)}
        anchored = duration(timed(AnchoredKernel(kernel).gram, images)[1])
        yield row | beside_simple(name, marked, values, ours) | {"Anchored": anchored}


def vectors(setup: Setup) -> Rows:
    """Random vectors cost what real ones do, and need no model."""
    trees = [record["lct"] for record in tk_data.questions_kelp()[0]]
    words = sorted({label for tree in trees for label in tree.labels if label.startswith("LEX##")})
    rows = np.random.default_rng(0).normal(size=(len(words), 384)).astype(np.float32)
    plain = timed(PartialTreeKernel().gram, trees)[1]
    for name, groups in ("by part of speech", [word.rpartition("::")[2] for word in words]), ("none", None):
        seconds = timed(
            lambda groups: PartialTreeKernel(similarity=VectorSimilarity(words, rows, groups)).gram(trees),
            groups,
        )[1]
        yield {
            f"Groups of the {len(words)} words": name,
            "Without vectors": duration(plain),
            "With them, set-up included": duration(seconds),
            "Ratio": f"{seconds / plain:.1f}×",
        }
