import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import tk_data
from tk_lib import ElasticTreeKernel, Mutations, NodeMarker, OrderedTreeKernel, Page, Tree, VotedPerceptron
from tk_lib.marking import PlaceKernel, f1_of_marks, mark

TREES, MARKS = tk_data.planted_marks(0)


def held_out_f1(trees, marks):
    return f1_of_marks(NodeMarker().leave_one_out(trees, marks, np.arange(len(trees)) % 5), marks)


def test_f1_counts_marks_over_all_trees():
    assert f1_of_marks([[1, 2], [], [5]], [[2], [3], [5]]) == pytest.approx(2 / 3)
    assert f1_of_marks([[]], [[]]) == 1


def test_defaults_find_the_planted_patterns():
    assert held_out_f1(TREES, MARKS) >= 0.98


def test_defaults_find_the_dialogs_of_gimp():
    assert held_out_f1(*tk_data.gimp()) >= 0.9  # docs/marking.md has the spread over other folds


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


@pytest.mark.parametrize("place", [False, True])
def test_leaving_out_equals_refitting(place):
    kernels = [OrderedTreeKernel(0.2), ElasticTreeKernel(0.1, similarity=Mutations({("A", "B"): 0.2}))]
    marker = NodeMarker(kernels, place=place)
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


def listing(before, after):
    return Tree("body", ["h1", Tree("ul", [Tree("li", ["a"])] * (before + 1 + after))]), [4 + 2 * before]


@pytest.mark.parametrize("places", [[(1, 2), (1, 5), (1, 3), (1, 20)], [(3, 0), (6, 0), (4, 0), (20, 0)]])
def test_a_node_known_by_its_place_alone(places):
    trees, marks = zip(*(listing(*place) for place in places), strict=True)
    assert NodeMarker().fit(trees[:3], marks[:3]).predict(trees[3:]) == [marks[3]]


def test_places_join_only_the_default_kernels_unless_asked():
    trees, marks = zip(*(listing(1, after) for after in (2, 5, 3)), strict=True)

    def uses_places(*arguments, **options):
        kernels = NodeMarker(*arguments, **options).fit(trees, marks).against_support_.values()
        return any(isinstance(kernel, PlaceKernel) for kernel in kernels)

    assert uses_places() and uses_places(OrderedTreeKernel(0.1), place=True)
    assert not any(
        [uses_places(place=False), uses_places(method="paper"), uses_places(OrderedTreeKernel(0.1))]
    )


def test_a_kernel_that_predicts_nothing_gets_no_vote():
    blind, seeing = OrderedTreeKernel(1.0, similarity=lambda a, b: 1.0), OrderedTreeKernel(0.1)
    marker = NodeMarker([blind, seeing]).fit(TREES, MARKS)
    assert marker.kernel_.decay == 0.1 and marker.voters_[0].weight > 0.9
    assert sum(voter.weight for voter in marker.voters_) == pytest.approx(1)


def test_marks_that_nothing_predicts():
    trees = [Tree.parse("(A B B)")] * 4
    scores = NodeMarker().fit(trees, [[1], [2], [1], [2]]).decision_function(trees)
    assert np.isfinite(list(scores[0].values())).all()


def test_the_vote_does_not_depend_on_the_thread_count():
    trees, marks = (part[:25] for part in tk_data.gimp())
    one, many = (
        NodeMarker([OrderedTreeKernel(decay, n_jobs=n_jobs) for decay in (0.1, 0.3)], place=True)
        for n_jobs in (1, 4)
    )
    assert one.fit(trees, marks).decision_function(trees) == many.fit(trees, marks).decision_function(trees)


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
        ({"place": "yes"}, TREES, MARKS, "place must be"),
    ],
)
def test_bad_input(options, trees, marks, message):
    with pytest.raises(ValueError, match=message):
        NodeMarker(**options).fit(trees, marks)


def test_not_fitted():
    with pytest.raises(NotFittedError):
        NodeMarker().predict(TREES)
