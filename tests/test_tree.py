import ast
import copy
import pickle
import random
import sys

import numpy as np
import pytest

from tk_lib import Tree
from tk_lib.brackets import BracketError

OWL = "(S (NP (D the) (N owl)) (VP (V sleeps)))"
DEEP = "(a " * 10_000 + "b" + ")" * 10_000
WIDE = "(a" + " b" * 10_000 + ")"


def test_nodes_are_numbered_in_pre_order():
    tree = Tree.parse(OWL)
    assert (tree.label, len(tree), str(tree)) == ("S", 9, OWL)
    assert [str(child) for child in tree.children] == ["(NP (D the) (N owl))", "(VP (V sleeps))"]
    assert tree.parents == (-1, 0, 1, 2, 1, 4, 0, 6, 7)
    assert tree.sizes == (9, 5, 2, 1, 2, 1, 3, 2, 1)
    assert tree.depths == (0, 1, 2, 3, 2, 3, 1, 2, 3)
    assert str(tree.replace(1, Tree("it"))) == "(S it (VP (V sleeps)))"


def test_a_tree_is_an_immutable_value():
    tree = Tree("NP", [Tree("D", ["the"]), "owl"])
    assert {tree: 1}[Tree.parse("(NP (D the) owl)")] == 1
    assert tree != Tree.parse("(NP (D the owl))")
    assert eval(repr(tree)) == tree
    with pytest.raises(AttributeError, match="immutable"):
        tree.labels = ()


@pytest.mark.parametrize("text", [DEEP, WIDE], ids=["deep", "wide"])
def test_huge_trees_print_and_pickle(text):
    tree = Tree.parse(text)
    assert str(tree) == text
    assert pickle.loads(pickle.dumps(tree)) == copy.deepcopy(tree) == Tree(tree.label, tree.children) == tree
    assert repr(tree).startswith("<Tree of 10,001 nodes") and len(repr(tree)) < 200


def test_labels_are_interned_however_a_tree_is_made():
    label = "-".join(["a", "label"])
    made = [Tree(label), Tree.parse(f"({label})"), Tree.from_preorder(np.array([label]), np.array([0]))]
    for tree in [*made, pickle.loads(pickle.dumps(made[0]))]:
        assert tree.label is sys.intern("a-label") and type(tree.arities[0]) is int


@pytest.mark.parametrize(
    "labels, arities", [("", []), ("ab", [0, 0]), ("ab", [2, 0]), ("a", [0, 0]), ([1], [0])]
)
def test_from_preorder_refuses_what_is_no_tree(labels, arities):
    with pytest.raises(ValueError):
        Tree.from_preorder(labels, arities)


@pytest.mark.parametrize(
    "token", ["\\", r"1\/2", r"\*", "''", '"', "-LRB-", r"C:\users\x64", r"\u0041", "%20"]
)
def test_treebank_tokens_are_read_and_written_as_they_are(token):
    tree = Tree.parse(f"(X {token})")
    assert tree.labels == ("X", token) and str(tree) == f"(X {token})"


def test_a_no_break_space_is_a_space_except_inside_a_number():
    assert Tree.parse("(QP\xa0 \xa0(CD\xa01\xa01/2))").labels == ("QP", "CD", "1\xa01/2")


def test_any_label_round_trips():
    rng = random.Random(0)
    pieces = [*" ()\\u{}a2\n\t\r\0\xa0\u2028\ufeff\ud800東", "\\u{", "\\u{20}", "\\u{}"]
    for _ in range(3000):
        labels = ["".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(3)]
        for tree in (Tree(labels[0]), Tree.from_preorder(labels, rng.choice([(1, 1, 0), (2, 0, 0)]))):
            assert Tree.parse(str(tree).encode().decode()) == tree


@pytest.mark.parametrize(
    "text, offset, message",
    [
        (" ", 1, "there is no tree"),
        (" (S (NP a)", 1, "column 2: .* never closed: it lacks 1"),
        ("(S a) )", 6, "closes nothing"),
        (")", 0, "closes nothing"),
        ("(S a)\n (S b)", 7, "line 2, column 2: there is more text"),
        ("(S () a)", 3, "no label"),
        ("(S ((a b)))", 3, "no label"),
    ],
)
def test_errors_say_where_and_why(text, offset, message):
    with pytest.raises(BracketError, match=message) as caught:
        Tree.parse(text)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (again.offset, str(again)) == (offset, str(caught.value))


def test_from_nltk():
    nltk = pytest.importorskip("nltk", reason="needs NLTK, from the dev extra")
    assert str(Tree.from_nltk(nltk.Tree.fromstring(OWL))) == OWL
    assert str(Tree.from_nltk(nltk.Tree.fromstring(f"( {OWL} )"))) == OWL
    chunked = nltk.Tree("S", [nltk.Tree("NP", [("New York", "NNP")]), ("sleeps", "V")])
    assert Tree.from_nltk(chunked).labels == ("S", "NP", "NNP", "New York", "V", "sleeps")
    with pytest.raises(ValueError, match="from_nltk"):
        Tree.from_nested(nltk.Tree("NP", ["the", "owl"]))
    with pytest.raises(ValueError, match="nltk.Tree"):
        Tree.from_nltk(OWL)


def test_from_nested():
    assert (
        str(Tree.from_nested(("S", ["NP", ("D", "the"), Tree("N", ["owl"])], ("VP", ("V", "sleeps"))))) == OWL
    )
    nested = "b"
    for _ in range(10_000):
        nested = ("a", nested)
    assert Tree.from_nested(nested) == Tree.parse(DEEP)
    cycle = ["a"]
    cycle.append(cycle)
    for bad in [(), (("a",), "b"), ("a", 1), cycle]:
        with pytest.raises(ValueError):
            Tree.from_nested(bad)


def test_from_ast():
    assert (
        str(Tree.from_ast("y = f(x) + 1")) == "(Module (Assign Name (BinOp (Call Name Name) Add Constant)))"
    )
    call = ast.parse("x.f('a', None)").body[0].value
    expected = "(Call (Attribute (Name x) f) (Constant 'a') (Constant None))"
    assert str(Tree.from_ast(call, values=True)) == expected
    with pytest.raises(ValueError, match="line 2"):
        Tree.from_ast("x = 1\ny = = 2")


def test_relabel_and_prune_give_whole_trees():
    tree = Tree.parse("(A (B x (C y)) (C (C z)) B)")
    assert tree.relabel(str.swapcase) == Tree.parse("(a (b X (c Y)) (c (c Z)) b)")
    assert tree.prune(lambda label: label == "C") == Tree.parse("(A (B x) B)")
    assert tree.prune(str.islower) == Tree.parse("(A (B C) (C C) B)")
    assert len(Tree.parse(DEEP).relabel(str.upper).prune(str.isspace)) == len(Tree.parse(DEEP))
    with pytest.raises(ValueError, match="would leave no tree"):
        tree.prune(str.isupper)
    with pytest.raises(ValueError, match="must be a string"):
        tree.relabel(len)
