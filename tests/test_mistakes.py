"""Slips that would otherwise give a wrong result without a word."""

import numpy as np
import pandas as pd
import pytest

import tk_data
from tk_lib import (
    NodeMarker,
    Nystroem,
    SimilarityTable,
    SubsetTreeKernel,
    Tree,
    TreeClassifier,
    VotedPerceptron,
    read_conllu,
    read_labeled,
    read_trees,
    text,
    write_trees,
)

TREES, LABELS = tk_data.planted_trees(0, per_class=3)
MARKED, MARKS = tk_data.planted_marks(0, n_trees=6)
GAPPY = [1, 1, np.nan, 2, 2, 3]
FRAME = pd.DataFrame([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]], list("abc"), list("abc"))
[PARAGRAPH] = text.parse_conllu("1\tOwls\towl\tNOUN\t_\t_\t0\troot\t_\t_\n")


@pytest.mark.parametrize(
    "slip, message",
    [
        (lambda: TreeClassifier().fit(set(TREES), LABELS), "no order"),
        (
            lambda: TreeClassifier().fit(TREES, pd.Series([*"ababa", None], dtype="string")),
            "labels are missing",
        ),
        (lambda: TreeClassifier().fit(TREES, LABELS, groups=GAPPY), "groups are missing"),
        (lambda: VotedPerceptron().leave_one_out(TREES, LABELS, GAPPY), "groups are missing"),
        (lambda: NodeMarker().leave_one_out(MARKED, MARKS, GAPPY), "groups are missing"),
        (lambda: NodeMarker().fit(MARKED, [[k == 3 for k in range(len(t))] for t in MARKED]), "indices"),
        (lambda: SubsetTreeKernel(0.4, 0.4).gram(TREES), "normalize must be"),
        (lambda: SimilarityTable(list("cba"), FRAME), "order of the labels"),
        (lambda: SimilarityTable(set("abc"), FRAME.to_numpy()), "no order"),
        (lambda: SimilarityTable([1, 2], np.eye(2)), "strings"),
        (lambda: Tree.from_ast("code/x.py"), "name of a file"),
        (lambda: text.agreement([PARAGRAPH], [PARAGRAPH], "corf"), "no arc is of the kind"),
        (lambda: text.link([PARAGRAPH]), "one Paragraph"),
    ],
)
def test_refused(slip, message):
    with pytest.raises(ValueError, match=message):
        slip()


@pytest.mark.parametrize(
    "files, message",
    [
        ({"a.csv": ",tree\n0,(A b)\n1,(A c)\n"}, "no label"),
        ({"train/pos/a.html": "<p>", "test/neg/a.html": "<b>"}, "looks like a split"),
        ({"a.nwk": "((A,B),(C,D));\n"}, "Newick"),
        ({"a.txt": "The owl (a bird) sleeps.\n"}, "plain text"),
    ],
)
def test_files_that_only_look_right(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        read_labeled(tmp_path)


def test_writers(tmp_path):
    with pytest.raises(ValueError, match="missing"):
        write_trees(tmp_path / "a.trees", TREES[:2], ["a", np.nan])
    text.write_conllu(PARAGRAPH, tmp_path / "a.conllu.gz")
    assert [paragraph.text for paragraph in read_conllu(tmp_path / "a.conllu.gz")] == ["Owls"]
    assert len(read_trees(tmp_path / "a.conllu.gz")) == 1


def test_iterators_and_frames_serve_as_lists():
    groups = [(k % 3, "a") for k in range(6)]
    model = TreeClassifier("ordered", 0.4)
    expected = model.fit(TREES, LABELS, [k % 3 for k in range(6)]).trials_
    for given in iter(groups), pd.DataFrame(groups):
        assert model.fit(iter(TREES), iter(LABELS), given).trials_ == expected
    assert model.explain(iter(TREES[:1]), k=0).decision == pytest.approx(model.decision_function(TREES)[0])
    assert (Nystroem().fit_transform(iter(TREES)) == Nystroem().fit_transform(TREES)).all()
    assert NodeMarker().fit(iter(MARKED), iter(MARKS)).predict(MARKED) == MARKS
    assert tk_data.noisy_labels(iter(TREES), 0.5) == tk_data.noisy_labels(TREES, 0.5)


def test_a_deep_tree_inside_tuples():
    deep = Tree.from_preorder(["a"] * 10_000, [1] * 9_999 + [0])
    assert Tree.from_nested(("r", deep, "b")) == Tree("r", [deep, "b"])
