"""Kernel values that were found elsewhere: by exact enumeration, by the peers, and in closed form."""

import csv
import math
from pathlib import Path

import pytest

from tk_lib import (
    ElasticTreeKernel,
    OrderedTreeKernel,
    PartialTreeKernel,
    SubsetTreeKernel,
    SubtreeKernel,
    Tree,
)

KERNELS = {
    "subset": SubsetTreeKernel,
    "subtree": SubtreeKernel,
    "partial": PartialTreeKernel,
    "ordered": OrderedTreeKernel,
    "elastic": ElasticTreeKernel,
}


def same_initial(a, b):
    return 0.1 + 0.3 * (a[0] == b[0]) + 0.6 * (a == b)


@pytest.mark.parametrize("name, count, tolerance", [("enumerated", 240, 1e-12), ("peers", 450, 1e-5)])
def test_every_golden_row(name, count, tolerance):
    lines = (Path(__file__).with_name("golden") / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(rows) == count
    for row in rows:
        kernel = KERNELS[row["kernel"]](decay=float(row["decay"]), normalize=False)
        if row.get("gap"):
            kernel.set_params(gap=float(row["gap"]))
        if row.get("similarity"):
            kernel.set_params(similarity=same_initial)
        a, b = Tree.parse(row["tree1"]), Tree.parse(row["tree2"])
        values = kernel(a, b), kernel.gram([a], [b])[0, 0], kernel.node_values(a, b).sum()
        assert values == pytest.approx([float(row["value"])] * 3, rel=tolerance), row


def test_collins_and_duffy_example():
    tree = Tree.parse("(VP (V brought) (NP (D a) (N cat)))")
    assert SubsetTreeKernel(decay=1, normalize=False)(tree, tree) == 17


@pytest.mark.parametrize(
    "leaves, log_value, cosine",
    [(600, 828.6978934556371, 0.9995839400693157), (2000, 2768.9087408413593, 0.999875054662551)],
)
def test_values_past_float64(leaves, log_value, cosine):
    a, b = Tree("ul", ["li"] * leaves), Tree("ul", ["li"] * (leaves + 1))
    assert log_value == pytest.approx(math.log(math.comb(2 * leaves + 1, leaves)), abs=1e-9)
    for kind in OrderedTreeKernel, ElasticTreeKernel:
        assert kind(decay=1, normalize=False).log_gram([a, b])[0, 1] == pytest.approx(log_value, abs=1e-9)
        assert kind(decay=1)(a, b) == pytest.approx(cosine, abs=1e-12)
