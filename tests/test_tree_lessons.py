"""The plumbing of lessons 01 to 04, and the references that their checks trust."""

from functools import partial

import numpy as np
import pytest

from tk_course.checks import elastic_matching, label_mutations, ordered_trees, parse_trees
from tk_course.exercises.counterexample import trial_trees
from tk_course.tables import fragment_views, tree_tables
from tk_course.tables.recurrences import s_table, subtrees
from tk_data import apache, planted_trees
from tk_lib import Mutations, OrderedTreeKernel, PolynomialKernel, Tree, VotedPerceptron, fragments

SCORES = {("A", "B"): 0.5}


@pytest.mark.parametrize(
    ("rooted", "kind", "settings"),
    [
        (partial(parse_trees.rooted, decay=0.3), "subset", {"decay": 0.3}),
        (partial(label_mutations.rooted, sim=Mutations(SCORES)), "ordered", {"mutations": SCORES}),
        (elastic_matching.rooted, "elastic", {}),
    ],
)
def test_the_references_agree_with_listing_fragments(rooted, kind, settings):
    trees = trial_trees("AB")[::8]
    for a in trees:
        for b in trees:
            value = sum(rooted(x, y) for x in subtrees(a) for y in subtrees(b))
            assert value == pytest.approx(fragments.kernel_value(a, b, kind, **settings))


def test_the_adding_form_gives_the_rows_of_equation_6():
    values = np.random.default_rng(0).random((4, 6))
    table = s_table(range(4), range(6), lambda i, j: values[i, j])
    for i in range(4):
        assert ordered_trees.next_row(table[i], values[i]) == pytest.approx(table[i + 1])


def test_by_degree_is_leave_one_out_on_each_trial():
    trials = [planted_trees(seed, per_class=8) for seed in range(2)]
    kernel = OrderedTreeKernel(decay=0.7, normalize=False)
    scores = tree_tables.by_degree(kernel, trials, [1, 3])
    for degree in (1, 3):
        for seed, (trees, classes) in enumerate(trials):
            learner = VotedPerceptron(PolynomialKernel(kernel, degree), random_state=seed)
            assert scores[degree][seed] == 100 * np.mean(learner.leave_one_out(trees, classes) == classes)


def test_draws_are_balanced_and_never_hold_two_translations():
    _, languages, names = apache()
    for drawn, classes in tree_tables.draws(names, languages, 3, names):
        assert len(set(drawn)) == 60
        assert classes.count("en") == classes.count("ja") == 30


def test_the_papers_figure_stands_beside_its_own_degree_and_method():
    results = {"ordered": {4: [60, 70]}, "bigrams": {4: [50, 50]}}
    table = tree_tables.accuracy_table(results, "Pages.", tree_tables.PAPER_TABLE_2)
    assert table.rows == {
        4: {("ordered", "ours"): [60, 70], ("ordered", "paper"): 80.0, ("bigrams", "ours"): [50, 50]}
    }


def test_a_tie_is_neither_a_win_nor_a_loss():
    said = tree_tables.wins([60, 50, 70, 65], [50, 50, 72, 57])
    assert said == "+4.0 points; ahead in 2 of 4 trials, behind in 1"


@pytest.mark.parametrize(("tree", "places"), [("(A (X B) C)", 1), ("(A (X B C))", 0), ("(A (B B) C)", 2)])
def test_every_embedding_is_drawn(tree, places):
    svg = fragment_views.draw_places(Tree.parse("(A B C)"), Tree.parse(tree), "elastic").svg
    assert svg.count(">place ") == places
    assert ("does not occur" in svg) == (places == 0)
