import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import tk_data
from tk_lib import ElasticTreeKernel, Mutations, NodeMarker, OrderedTreeKernel, Page, Tree, VotedPerceptron
from tk_lib.marking import f1_of_marks, mark

TREES, MARKS = tk_data.planted_marks(0)


def held_out_f1(trees, marks):
    return f1_of_marks(NodeMarker().leave_one_out(trees, marks, np.arange(len(trees)) % 5), marks)


def test_f1_counts_marks_over_all_trees():
    assert f1_of_marks([[1, 2], [], [5]], [[2], [3], [5]]) == pytest.approx(2 / 3)
    assert f1_of_marks([[]], [[]]) == 1


def test_defaults_find_the_planted_patterns():
    assert held_out_f1(TREES, MARKS) >= 0.98


def test_defaults_find_the_dialogs_of_gimp():
    assert held_out_f1(*tk_data.gimp()) >= 0.87  # from 0.87 to 0.91, as the folds fall


@pytest.mark.downloads
def test_defaults_find_the_book_covers():
    assert held_out_f1(*tk_data.bookshop()) >= 0.98


def test_the_papers_method_is_a_perceptron_on_marked_trees():
    kernel, learner = OrderedTreeKernel(0.8, normalize=False), VotedPerceptron("precomputed", epochs=1)
    marker = NodeMarker(kernel, "paper", learner=learner, threshold=0, one_per_tree=False)
    places = [
        (t, node) for t, tree in enumerate(TREES) for node, label in enumerate(tree.labels) if label == "C"
    ]
    train, test = [(t, node) for t, node in places if t < 25], [(t, node) for t, node in places if t >= 25]
    plain = VotedPerceptron(kernel, epochs=1)
    plain.fit([mark(TREES[t], node) for t, node in train], [node in MARKS[t] for t, node in train])
    scores = marker.fit(TREES[:25], MARKS[:25]).decision_function(TREES)
    expected = plain.decision_function([mark(TREES[t], node) for t, node in test])
    assert [scores[t][node] for t, node in test] == pytest.approx(expected)


def test_leaving_out_equals_refitting():
    marker = NodeMarker(
        [OrderedTreeKernel(0.2), ElasticTreeKernel(0.1, similarity=Mutations({("A", "B"): 0.2}))]
    )
    found = marker.leave_one_out(TREES, MARKS, np.arange(30) // 10)
    assert found[:10] == marker.fit(TREES[10:], MARKS[10:]).predict(TREES[:10])
    assert pickle.loads(pickle.dumps(marker)).predict(TREES[:10]) == found[:10]
    assert cross_val_score(marker, TREES, MARKS, cv=3).min() > 0.8


def shop(products, adverts=2):
    items = "<div class=product><h2>Name</h2><img src=wanted.png></div>" * products
    return Page.from_html(
        f"<nav><a><img></a></nav><main>{items}</main><aside>{'<p><img></p>' * adverts}</aside>"
    )


def fitted(pages, **options):
    return NodeMarker(**options).fit(pages, [page.select(".product img") for page in pages])


@pytest.mark.parametrize("products", [[1], [1, 1, 1], [3], [2, 0, 4, 1]])
def test_a_few_pages_are_enough(products):
    marker = fitted([shop(count, adverts=k + 1) for k, count in enumerate(products)])
    new = [shop(max(products), adverts=5), Page.from_html("<p>no image</p>")]
    assert marker.predict(new) == [new[0].select(".product img"), []]
    assert marker.predict([]) == []


def test_a_page_without_the_node_is_marked_only_in_one_per_tree_mode():
    pages = [shop(1, adverts) for adverts in (1, 2, 3, 4)]
    assert fitted(pages).predict([shop(0)]) == [[]]
    assert [len(nodes) for nodes in fitted(pages, one_per_tree=True).predict([shop(0), shop(3)])] == [1, 1]


def test_every_candidate_marked():
    tree = Tree.parse("(A B C B)")
    assert NodeMarker().fit([tree], [[1, 3]]).predict([Tree.parse("(A B B B)")]) == [[1, 2, 3]]


@pytest.mark.parametrize(
    "options, trees, marks, message",
    [
        ({}, TREES[:2], [[], []], "no training tree has a mark"),
        ({}, TREES[:2], [[1]], "2 trees, but marks for 1"),
        ({}, TREES[:1], [[999]], "indices below"),
        ({}, TREES[:1], [3], "list of indices"),
        ({}, ["(A B)"], [[0]], "Tree or a Page"),
        ({"candidates": ["img"]}, TREES, MARKS, "not among the candidates"),
        ({"method": "other"}, TREES, MARKS, "method must be"),
        ({"one_per_tree": "yes"}, TREES, MARKS, "one_per_tree must be"),
    ],
)
def test_bad_input(options, trees, marks, message):
    with pytest.raises(ValueError, match=message):
        NodeMarker(**options).fit(trees, marks)


def test_not_fitted():
    with pytest.raises(NotFittedError):
        NodeMarker().predict(TREES)
