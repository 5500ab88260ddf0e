"""The parts, nodes and fragments that pushed one prediction."""

from dataclasses import dataclass
from html import escape
from itertools import chain
from typing import Any

import numpy as np

from ..common import logs
from ..common.arrays import Floats
from ..common.jobs import Job
from ..common.logs import NOISE
from ..common.progress import Progress
from ..drawing import draw
from ..kernels import Kernel, PolynomialKernel, TreeKernel
from ..kernels.corpus import Corpus
from ..kernels.items import Item
from ..tree import Forest, Tree
from .beam import Search, Weighted, check_search
from .decision import choose_decision
from .linear import linear_form
from .places import Places
from .shared import UNPROVEN, paired
from .terms import Term, terms, used

MATRIX_CELLS = 2_000_000  # of the node pairs held at once


@dataclass(frozen=True)
class Evidence:
    """What one fragment adds to a decision, over all its occurrences.

    Attributes
    ----------
    fragment : Tree
        The fragment in the explained item.
    learnt : Tree
        The fragment in the support trees. With a similarity its labels may differ, and print as `owl~bird`.
    contribution : float
        What it adds to the decision.
    places : tuple of Places
        Where it occurs in each tree of the explained item, or of that item's field.
    kernel, field
        Those of the `Part` that counts this fragment.

    Examples
    --------
    >>> from tk_lib import Tree, VotedPerceptron, explain
    >>> model = VotedPerceptron().fit([Tree("owl"), Tree("cat")], ["bird", "mammal"])
    >>> (evidence,) = explain(model, Tree.parse("(NP a cat)")).fragments
    >>> evidence.fragment.label, evidence.contribution > 0, evidence.places[0].nodes
    ('cat', True, (2,))
    """

    fragment: Tree
    learnt: Tree
    contribution: float
    places: tuple[Places, ...]
    kernel: TreeKernel
    field: str

    def __repr__(self) -> str:
        return f"<{paired(self.fragment, self.learnt)}{_within(self.field)}: {self.contribution:+.3g}>"


@dataclass(frozen=True)
class Part:
    """What one term of a sum of kernels adds to a decision.

    Attributes
    ----------
    field : str
        The field of the record that it looks at, and "first" or "second" in a pair; "" for the whole item.
    kernel : Kernel
        The kernel that compares that field.
    contribution : float
        What it adds to the decision.
    trees : sequence of Tree
        The field's trees, if `kernel` is a tree kernel; otherwise empty.
    nodes : ndarray
        What each of their nodes adds, tree after tree. For a tree kernel they sum to `contribution`.

    Examples
    --------
    >>> from tk_lib import BagOfLabelsKernel, OrderedTreeKernel, Tree, VotedPerceptron, explain
    >>> model = VotedPerceptron(OrderedTreeKernel() + 3 * BagOfLabelsKernel())
    >>> explain(model.fit([Tree("owl"), Tree("cat")], ["bird", "mammal"]), Tree("cat")).parts
    (<OrderedTreeKernel: +0.25>, <BagOfLabelsKernel: +0.75>)
    """

    field: str
    kernel: Kernel
    contribution: float
    trees: Forest
    nodes: Floats

    def __repr__(self) -> str:
        return f"<{type(self.kernel).__name__}{_within(self.field)}: {self.contribution:+.3g}>"


@dataclass(frozen=True)
class Explanation:
    """One decision, split up. `explain` returns it, and it draws itself in a notebook.

    Attributes
    ----------
    prediction : class or float
        What the model predicts.
    towards, against : class or None
        Positive numbers push to `towards`, and negative ones to `against`, which is None for all other
        classes. Both are None for a regression.
    decision, bias : float
        The decision is the bias plus the contributions of all parts.
    parts : tuple of Part
        One for each term of the kernel.
    trees : sequence of Tree
        The trees of the explained item. Those of a record come field by field.
    nodes : ndarray
        What each of their nodes adds, tree after tree: the sum over all fragments that are rooted there.
        If all parts are tree kernels, the nodes sum to `decision - bias`.
    fragments : tuple of Evidence
        The fragments of most effect, either way. Their contributions are exact.
    proven : bool
        If true, no other fragment has more effect. If false, the search ran out of effort before it was sure.

    Examples
    --------
    >>> from tk_lib import Tree, VotedPerceptron, explain
    >>> why = explain(VotedPerceptron().fit([Tree("owl"), Tree("cat")], ["bird", "mammal"]), Tree("owl"))
    >>> why.prediction, why.towards, why.against, why.decision < 0
    ('bird', 'mammal', 'bird', True)
    """

    prediction: Any
    towards: Any
    against: Any
    decision: float
    bias: float
    parts: tuple[Part, ...]
    trees: Forest
    nodes: Floats
    fragments: tuple[Evidence, ...]
    proven: bool

    @property
    def by_tree(self) -> tuple[Floats, ...]:
        """The same numbers as `nodes`, in one array for each tree.

        Examples
        --------
        >>> from tk_lib import Tree, VotedPerceptron, explain
        >>> model = VotedPerceptron().fit([Tree("owl"), Tree("cat")], ["bird", "mammal"])
        >>> [len(nodes) for nodes in explain(model, [Tree.parse("(NP a cat)"), Tree("purrs")]).by_tree]
        [3, 1]
        """
        return tuple(np.split(self.nodes, np.cumsum([*map(len, self.trees)], dtype=int))[:-1])

    @property
    def _lines(self) -> list[str]:
        noise = NOISE * abs(self.nodes).max(initial=abs(self.bias))  # it differs between machines
        numbers = self.decision, self.decision - self.bias, self.bias
        decision, rest, bias = (number if abs(number) > noise else 0.0 for number in numbers)
        against = "the rest" if self.against is None else self.against
        duel = f"{self.prediction}. {self.towards} (+) against {against} (−): " * (self.towards is not None)
        givers = "nodes" if all(part.trees for part in self.parts) else "parts"
        summary = f"Predicted: {duel}{decision:+.3g}, of which the {givers} give {rest:+.3g}"
        return [f"{summary} and the bias {bias:+.3g}.", *map(repr, self.parts if len(self.parts) > 1 else ())]

    @property
    def _title(self) -> str:
        return f"The fragments of most effect{'' if self.proven else UNPROVEN}:"

    def __repr__(self) -> str:
        return "\n".join([*self._lines, *[self._title] * bool(self.fragments), *map(repr, self.fragments)])

    def _repr_html_(self) -> str:
        pictures, title = [], "Nodes: blue pushes to +, orange to −"
        if self.trees:  # drawn as one tree, so that all share a scale
            tree = self.trees[0] if len(self.trees) == 1 else Tree("forest", self.trees)
            weights = [0.0] * (len(self.trees) > 1) + self.nodes.tolist()
            pictures.append(draw(tree, weights=[weights], title=title, max_nodes=120))
        if found := self.fragments:
            trees = [paired(f.fragment, f.learnt) for f in found]
            captions = [f"{f.contribution:+.3g}{_within(f.field)}" for f in found]
            colours = [{"blue" if f.contribution > 0 else "orange": range(len(f.fragment))} for f in found]
            pictures.append(draw(trees, captions, colours, title=self._title, max_nodes=40))
        boxes = "".join(f'<div style="overflow-x:auto">{picture.svg}</div>' for picture in pictures)
        return f"<p>{'<br/>'.join(escape(line) for line in self._lines)}</p>{boxes}"


def explain(
    model: Any, tree: Item, k: int = 10, *, towards: Any = None, against: Any = None, effort: float = 1.0
) -> Explanation:
    """Split a fitted model's decision on one item among its parts and nodes, and find its main fragments.

    Parameters
    ----------
    model : estimator
        A `TreeClassifier`, a `VotedPerceptron`, a pipeline of a kernel and `SVC`, `SVR` or `KernelRidge`,
        a search over one of these, or a model with a method that returns a `LinearForm`.
    tree : Tree, forest, record or pair
        One item, as the model's kernel takes it.
    k : int, default 10
        The most fragments to give. With 0, only parts and nodes are given.
    towards, against : class, optional
        The two sides of the decision. With two classes it is by default that of `decision_function`. With
        more, it is the predicted class against the rest or, for an `SVC`, against the runner-up.
        For a regression with several outputs, `towards` is the position of one; by default the first.
    effort : float, default 1
        How much work the search for fragments may do, as in `top_fragments`.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from sklearn.kernel_ridge import KernelRidge
    >>> from sklearn.pipeline import make_pipeline
    >>> from tk_lib import BagOfLabelsKernel, Tree, explain
    >>> model = make_pipeline(BagOfLabelsKernel(normalize=False), KernelRidge(kernel="precomputed"))
    >>> explain(model.fit([Tree("good"), Tree("dull")], [6, -2]), Tree.parse("(film good dull)"))
    Predicted: +2, of which the nodes give +2 and the bias +0.
    The fragments of most effect:
    <(good): +3>
    <(dull): -1>
    """
    check_search(k, effort)
    form = linear_form(model)
    if isinstance(form.kernel, PolynomialKernel) and form.kernel.degree > 1:
        raise ValueError(
            "this PolynomialKernel is not linear in fragments, so a decision can't be split among "
            "fragments or nodes; explain a model whose kernel has degree 1"
        )
    (item,) = form.kernel.check([tree])
    with Progress("Explaining", 3) as progress:
        prediction, towards, against, coef, bias = choose_decision(model, form, item, towards, against)
        progress.advance()
        ours, theirs = Weighted([item], logs.as_logs([1.0])), used(Weighted(form.support, coef))
        split = list(terms("", form.kernel, ours, theirs))
        parts = tuple(Job().run(_part, split, threads=0))
        progress.advance()
        searches = Job().run(lambda term: _evidence(term, k, effort), split, threads=0)
    found = [evidence for listed, _ in searches for evidence in listed]
    fragments = tuple(sorted(found, key=lambda evidence: -float(f"{abs(evidence.contribution):.9g}"))[:k])
    fields = {part.field: part.trees for part in parts if part.trees}
    by_field = [sum(part.nodes for part in parts if part.trees and part.field == field) for field in fields]
    trees, nodes = tuple(chain(*fields.values())), np.concatenate([[], *by_field])
    decision, proven = bias + sum(part.contribution for part in parts), all(sure for _, sure in searches)
    return Explanation(prediction, towards, against, decision, bias, parts, trees, nodes, fragments, proven)


def _part(term: Term) -> Part:
    field, kernel, (ours, own_weights), (theirs, weights) = term
    if not isinstance(kernel, TreeKernel):
        values = logs.times(Corpus(kernel, ours).values(Corpus(kernel, theirs)), own_weights[:, None])
        return Part(field, kernel, float(logs.to_float(logs.times(values, weights)).sum()), (), np.zeros(0))
    node_weights = own_weights.repeat(kernel.sizes(ours))[:, None]

    def from_trees(span: slice) -> Floats:
        """What each of our nodes gets from each of these support trees."""
        starts = np.cumsum([0, *kernel.sizes(theirs[span])[:-1]])
        values = logs.sums(kernel.compare_nodes(ours, theirs[span]), starts, axis=1)
        return logs.to_float(logs.times(logs.times(values, node_weights), weights[span]))

    spans = Corpus(kernel, theirs, MATRIX_CELLS // len(node_weights) + 1).spans
    matrix = np.hstack(Job().run(from_trees, spans, threads=0))
    nodes = matrix.sum(axis=1)
    nodes[abs(nodes) < NOISE * abs(matrix).sum(axis=1)] = 0
    return Part(field, kernel, float(nodes.sum()), ours, nodes)


def _evidence(term: Term, k: int, effort: float) -> tuple[list[Evidence], bool]:
    field, kernel, ours, theirs = term
    if not k or not isinstance(kernel, TreeKernel):
        return [], True
    best, proven = Search(kernel, ours, theirs, k).run(effort)
    return [
        Evidence(own[0].fragment, learnt.fragment, float(logs.to_numbers(value)), tuple(own), kernel, field)
        for value, (*own, learnt) in best
    ], proven


def _within(field: str) -> str:
    return f" in {field}" if field else ""
