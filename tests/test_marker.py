import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

import tk_data
from tk_lib import (
    ElasticTreeKernel,
    Mutations,
    NodeMarker,
    OrderedTreeKernel,
    Page,
    Tree,
    VectorSimilarity,
    VotedPerceptron,
)
from tk_lib.marking import f1_of_marks, mark

TREES, MARKS = tk_data.planted_marks(0)


def held_out_f1(trees, marks):
    return f1_of_marks(NodeMarker().leave_one_out(trees, marks, np.arange(len(trees)) % 5), marks)


def test_f1_counts_marks_over_all_trees():
    assert f1_of_marks([[1, 2], [], [5]], [[2], [3], [5]]) == pytest.approx(2 / 3)
    assert f1_of_marks([[]], [[]]) == 1


def test_defaults_find_the_planted_patterns():
    assert held_out_f1(TREES, MARKS) >= 0.98


def test_defaults_find_the_dialogs_of_gimp_however_the_pages_are_dealt():
    trees, marks = tk_data.gimp()
    deals = [np.random.default_rng(seed).permutation(len(trees)) % 5 for seed in range(4)]
    scores = [f1_of_marks(NodeMarker().leave_one_out(trees, marks, deal), marks) for deal in deals]
    assert np.mean(scores) >= 0.89 and min(scores) >= 0.85


def without(tree, node):
    arities, end = list(tree.arities), node + tree.sizes[node]
    arities[tree.parents[node]] -= 1
    return Tree.from_preorder(tree.labels[:node] + tree.labels[end:], arities[:node] + arities[end:])


def test_pages_that_lack_the_node_and_pages_of_other_sites_are_seldom_marked():
    trees, marks = tk_data.gimp()
    marker = NodeMarker().fit(trees[:45], marks[:45])
    lacking = [without(tree, node) for tree, [node] in zip(trees[45:], marks[45:], strict=True)]
    assert sum(map(bool, marker.predict(lacking))) <= len(lacking) / 2
    assert not any(marker.predict(tk_data.apache()[0][:20] + tk_data.libreoffice()[0][:20]))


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


TEMPLATES = {
    "td:nth-child(1)": ("<table><tr><th>a<th>b<th>c{}</table>", "<tr><td><td><td>"),
    "td:nth-child(5)": ("<table>{}</table>", "<tr>" + "<td>" * 9),
    "main a": ("<nav><ul><li><a></a><li><a></a></ul></nav><main><ul>{}</ul></main>", "<li><a></a>"),
    "div span": ("<header><span></span></header><main><div><span></span></div>{}</main>", "<p><span></span>"),
}


@pytest.mark.parametrize("css", TEMPLATES)
@pytest.mark.parametrize("lengths", [[2], [3], range(8, 13)])
def test_scores_do_not_drift_with_the_length_of_a_page(css, lengths):
    outer, item = TEMPLATES[css]
    *pages, long, longer = (Page.from_html(outer.format(item * n)) for n in [*lengths, 30, 300])
    marker = NodeMarker().fit(pages, [page.select(css) for page in pages])
    assert marker.predict([long, longer]) == [long.select(css), longer.select(css)]
    short, long = (list(scores.values()) for scores in marker.decision_function([long, longer]))
    assert (min(short), max(short)) == pytest.approx((min(long), max(long)), abs=0.02)


def test_of_candidates_that_score_the_same_the_first_is_marked():
    trees = [Tree("body", [Tree("nav", ["img"] * n), Tree("main", ["h1", "img", "p"])]) for n in (1, 2, 3)]
    assert NodeMarker().fit(trees[:1], [[2]]).predict(trees) == [[2]] * 3


def test_any_word_is_a_candidate_once_a_word_is_marked():
    *pages, new = (
        Page.from_html(f"<h1>All {name}</h1><p>Price <b>{price}</b></p>", text=True)
        for name, price in [("owls", 5), ("bats", 7), ("moss", 9)]
    )
    marker = NodeMarker().fit(pages, [[len(page.tree) - 1] for page in pages])
    assert marker.predict([new]) == [[new.tree.labels.index('"9"')]]


def test_labels_can_match_by_their_vectors():
    similarity = VectorSimilarity(["main", "article", "nav"], [[1, 0], [1, 0.1], [0, 1]])
    marker = NodeMarker(OrderedTreeKernel(0.5, similarity=similarity))
    marker.fit([Tree.parse("(body (nav img) (main img))")], [[4]])
    assert marker.predict([Tree.parse("(body (p img) (article img))")]) == [[4]]


@pytest.mark.filterwarnings("ignore:the marker's SVM did not settle")
def test_an_unnormalised_kernel_ends():
    trees, marks = (part[:6] for part in tk_data.gimp())
    kernel = OrderedTreeKernel(1.0, normalize=False)
    assert len(NodeMarker(kernel).fit(trees, marks).predict(trees)) == 6
    with pytest.raises(ValueError, match="normalize=True"):
        NodeMarker(kernel, nearby=False).fit([Tree("ul", ["li"] * 200)], [[100]])


def test_marks_that_nothing_predicts():
    trees = [Tree.parse("(A B B)")] * 4
    scores = NodeMarker().fit(trees, [[1], [2], [1], [2]]).decision_function(trees)
    assert np.isfinite(list(scores[0].values())).all()


def test_scores_do_not_depend_on_the_thread_count():
    trees, marks = (part[:25] for part in tk_data.gimp())
    one, many = (NodeMarker(OrderedTreeKernel(0.3, n_jobs=n_jobs), place=True) for n_jobs in (1, 4))
    assert one.fit(trees, marks).decision_function(trees) == many.fit(trees, marks).decision_function(trees)


@pytest.mark.parametrize("learner", [None, SVC(kernel="precomputed", C=100)])
def test_every_candidate_marked(learner):
    tree = Tree.parse("(A B C B)")
    assert NodeMarker(learner=learner).fit([tree], [[1, 3]]).predict([Tree.parse("(A B C B B)")]) == [
        [1, 3, 4]
    ]
    assert learner or NodeMarker().fit([tree], [[1, 3]]).predict([Tree.parse("(A B B B)")]) == [[1, 2, 3]]
    item = "<div><h1>t</h1><p><b>9</b></p></div>"
    page, new = Page.from_html(item), Page.from_html("<header><b>Sale!</b></header>" + item)
    taught = [page] * 5, [page.select("b")] * 5
    assert NodeMarker(learner=learner).fit(*taught).predict([new]) == [new.select("p b")]
    assert NodeMarker(learner=learner, threshold=5).fit(*taught).predict([new]) == [[]]


@pytest.mark.parametrize(
    "options, trees, marks, message",
    [
        ({}, TREES[:2], [[], []], "no training tree has a mark"),
        ({}, TREES[:2], [[1]], "2 trees, but marks for 1"),
        ({}, TREES[:1], [[999]], "indices below"),
        ({}, TREES[:1], [[0, 0, 1, 0]], "look like a mask"),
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
