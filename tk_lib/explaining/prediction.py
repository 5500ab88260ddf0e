"""The fragments and nodes that pushed one prediction."""

from dataclasses import dataclass
from html import escape
from math import inf
from typing import Any

import numpy as np

from ..common import logs as large
from ..common.arrays import Floats
from ..drawing import draw
from ..kernels import TreeKernel
from ..kernels.items import Item, as_forest
from ..tree import Forest, Tree
from .decision import choose_decision
from .linear import Term, linear_form, spans, terms
from .logs import NOISE, Signed, number
from .places import Places
from .search import Search, budget_for, by_weight, evaluate
from .settings import settings_of
from .shared import UNPROVEN, paired
from .space import Space, Weighted

MATRIX_CELLS = 2_000_000  # of the node pairs held at once
SEARCH_PAIRS = 1_500_000  # past this, the search looks at the most influential support trees only
SPARE = 5  # and then finds this many times more fragments, to be weighed against all support trees


@dataclass(frozen=True)
class Evidence:
    """What one fragment adds to the decision, over all its occurrences."""

    contribution: float
    places: tuple[Places, ...]  # one for each tree of the explained item
    kernel: TreeKernel  # of a sum of kernels, the part that counts this fragment
    learnt: Tree  # the fragment in the support trees; it differs only with a similarity function

    @property
    def fragment(self) -> Tree:
        return self.places[0].fragment

    def __repr__(self) -> str:
        return f"<{paired(self.fragment, self.learnt)}: {self.contribution:+.3g}>"


@dataclass(frozen=True)
class Explanation:
    """One decision, split up: `decision == bias + nodes.sum()`. Positive numbers push to `towards`."""

    prediction: Any
    towards: Any
    against: Any  # None for "all other classes"
    decision: float
    bias: float
    trees: Forest
    by_tree: tuple[Floats, ...]  # for each node of each tree, the sum over the fragments rooted there
    fragments: tuple[Evidence, ...]  # those of most effect, either way
    proven: bool  # if not, a fragment that the search never met may have more effect

    @property
    def nodes(self) -> Floats:
        """Each node's contribution; a forest's trees come one after another."""
        return np.concatenate(self.by_tree)

    @property
    def _summary(self) -> str:
        against = "the rest" if self.against is None else self.against
        noise = NOISE * max(abs(self.bias), abs(self.nodes).max())  # it differs between machines
        parts = self.decision, self.nodes.sum(), self.bias
        decision, nodes, bias = (part if abs(part) > noise else 0.0 for part in parts)
        return (
            f"Predicted: {self.prediction}. {self.towards} (+) against {against} (−): {decision:+.3g}, "
            f"of which the nodes give {nodes:+.3g} and the bias {bias:+.3g}."
        )

    @property
    def _title(self) -> str:
        return f"The fragments of most effect{'' if self.proven else UNPROVEN}:"

    def __repr__(self) -> str:
        return "\n".join([self._summary, *[self._title] * bool(self.fragments), *map(repr, self.fragments)])

    def _repr_html_(self) -> str:
        # As one tree, so that all share a scale.
        tree = self.trees[0] if len(self.trees) == 1 else Tree("forest", self.trees)
        weights = [0.0] * (len(self.trees) > 1) + self.nodes.tolist()
        pictures = [
            draw(tree, weights=[weights], title="Nodes: blue pushes to +, orange to −", max_nodes=120)
        ]
        if self.fragments:
            trees = [paired(found.fragment, found.learnt) for found in self.fragments]
            values = [found.contribution for found in self.fragments]
            colours = [
                {"blue" if v > 0 else "orange": range(len(t))} for t, v in zip(trees, values, strict=True)
            ]
            pictures.append(
                draw(trees, [f"{v:+.3g}" for v in values], colours, title=self._title, max_nodes=40)
            )
        boxes = "".join(f'<div style="overflow-x:auto">{picture.svg}</div>' for picture in pictures)
        return f"<p>{escape(self._summary)}</p>{boxes}"


def explain(
    model: Any, tree: Item, k: int = 10, *, towards: Any = None, against: Any = None, effort: float = 1.0
) -> Explanation:
    """Split a fitted model's decision on a tree or forest among its nodes, and find its `k` main fragments.

    Two classes have one decision, that of `decision_function`. With more, it is the predicted class
    against the rest or, for an SVC that learnt by pairs, against the runner-up. `towards` and `against`
    choose other classes. `effort` is as in `top_fragments`.
    """
    form, forest = linear_form(model), as_forest(tree, "the item to explain")
    budget = budget_for(500 + sum(map(len, forest)), k, effort)
    prediction = np.asarray(model.predict([forest])).tolist()[0]
    towards, against, coef, bias = choose_decision(form, forest, prediction, towards, against)
    used = np.flatnonzero(coef.signs)
    support = [as_forest(form.support[s]) for s in used.tolist()]
    trees, owner = [tree for item in support for tree in item], used.repeat([len(item) for item in support])

    nodes, proven = [np.zeros(len(tree)) for tree in forest], True
    fragments: list[Evidence] = []
    for term in terms(form.kernel, [forest, *support]):
        own, theirs = np.split(term.scales, [len(forest)])
        a = Weighted(forest, Signed(own + term.log_weight, np.ones(len(own))))
        b = Weighted(trees, Signed(theirs + coef.logs[owner], coef.signs[owner]))
        if trees:
            influence = _add_nodes(term, a, b, nodes)
            evidence, is_proven = _evidence(term.kernel, a, b, influence, k, budget)
            fragments, proven = fragments + evidence, proven and is_proven
    fragments.sort(key=lambda found: -float(f"{abs(found.contribution):.9g}"))
    decision = bias + float(sum(part.sum() for part in nodes))
    return Explanation(
        prediction, towards, against, decision, bias, forest, tuple(nodes), tuple(fragments[:k]), proven
    )


def _add_nodes(term: Term, a: Weighted, b: Weighted, nodes: list[Floats]) -> Floats:
    """Add each node's contribution to `nodes`. Returns the size of each support tree's."""
    sizes, influence = np.array([len(tree) for tree in b.trees]), np.zeros(len(b.trees))
    scale_a = a.weights.logs.repeat([len(tree) for tree in a.trees])
    totals, bulk = np.zeros((2, len(scale_a)))
    for span in spans(sizes.tolist(), MATRIX_CELLS // len(scale_a)):
        values = term.kernel.compare_nodes(a.trees, b.trees[span])
        starts = sizes[span].cumsum() - sizes[span]
        if large.is_logs(values):
            logs, signs = Signed.of(values)
            logs += scale_a[:, None] + b.weights.logs[span].repeat(sizes[span])
            parts = np.add.reduceat(_floats(Signed(logs, signs)), starts, axis=1)
        else:
            logs, signs = Signed.of(np.add.reduceat(values, starts, axis=1))
            parts = _floats(Signed(logs + scale_a[:, None] + b.weights.logs[span], signs))
        totals += parts @ b.weights.signs[span]
        influence[span] = abs(parts).sum(axis=0)
        bulk += abs(parts).sum(axis=1)
    totals[abs(totals) < NOISE * bulk] = 0
    for sums, part in zip(
        nodes, np.split(totals, np.cumsum([len(tree) for tree in a.trees[:-1]], dtype=int)), strict=True
    ):
        sums += part
    return influence


def _floats(values: Signed) -> Floats:
    if values.logs.max() > 690:
        raise large.KernelOverflowError(
            "this decision is too large for float64; use a kernel with normalize=True"
        )
    return np.exp(values.logs) * values.signs


def _evidence(
    kernel: TreeKernel, a: Weighted, b: Weighted, influence: Floats, k: int, budget: float
) -> tuple[list[Evidence], bool]:
    if not k or not influence.any():
        return [], True
    settings = settings_of(kernel)
    space = searched = Space(settings, a, b)
    if space.pairs > SEARCH_PAIRS:
        order = np.argsort(-influence.round(12), kind="stable")
        chosen = order[: max(1, len(order) * SEARCH_PAIRS // space.pairs // 3)]
        searched = space.narrowed(chosen)
    search = Search(searched, k if searched is space else SPARE * k, budget)
    found = search.run()
    if searched is not space:
        found = sorted((evaluate(space, one.word) for one in found), key=by_weight)
    evidence = []
    for one in [one for one in found if one.log_value > -inf][:k]:
        fragment, learnt = (space.alphabet.fragment(one.word, side) for side in (0, 1))
        places = tuple(
            Places(fragment, number(c), tree, settings)
            for tree, c in zip(a.trees, space.a.counts_by_tree(one.word), strict=True)
        )
        evidence.append(Evidence(float(number(one.log_value, one.sign)), places, kernel, learnt))
    return evidence, search.proven and searched is space
