"""The estimator that learns marks: it classifies each candidate node of a tree."""

from collections.abc import Collection, Iterable, Sequence
from numbers import Integral
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from ..common.arguments import TreeEstimator, as_list, encode_groups
from ..common.arrays import Floats
from ..common.jobs import thread_count
from ..kernels import ElasticTreeKernel, Kernel, OrderedTreeKernel, PolynomialKernel
from ..kernels.corpus import n_jobs_of
from ..tree import Tree
from .choice import Examples, Mask, Verdict, Voter, choose, f1, marked, mixes_of, vote
from .kernels import AnchoredKernel, Candidate, MarkedTreeKernel
from .place import PlaceKernel

Marks = Sequence[Collection[int]]
METHODS = {"anchored": AnchoredKernel, "paper": MarkedTreeKernel}
# On real pages only small decays keep the few nodes next to the mark from drowning in large fragments.
KERNELS = [*map(OrderedTreeKernel, (0.1, 0.03, 0.3)), *map(ElasticTreeKernel, (0.03, 0.1))]


class Fitted(NamedTuple):
    candidates: frozenset[str]
    one_per_tree: bool
    verdict: Verdict
    used: Mask  # the examples that it learnt from


class NodeMarker(TreeEstimator):
    """Learns from trees with marked nodes to mark new trees. Pages serve as trees.

    kernel: an ordered or elastic kernel, or a list of them; by default a few of each.
    method: "anchored" counts the fragments that hold the mark, "paper" all of the marked trees.
    degree: of a polynomial on top of the kernel.
    learner: a classifier of precomputed kernels; by default an SVM.
    threshold: the score that a mark needs; by default it is learnt.
    one_per_tree: True marks each tree's best candidate, False all above the threshold. "auto" marks
        at most one if no training tree has more.
    candidates: the labels that can be marked; by default those marked in training.
    place: whether each kernel is also tried together with a `PlaceKernel`. "auto" does so for the
        default kernels and method.

    A learner is fitted to each kernel, and they vote. Their weights and the threshold are chosen by
    cross-validation over the training trees.
    """

    def __init__(
        self,
        kernel: Kernel | Sequence[Kernel] | None = None,
        method: Literal["anchored", "paper"] = "anchored",
        degree: int = 1,
        learner: Any = None,
        threshold: float | None = None,
        one_per_tree: bool | Literal["auto"] = "auto",
        candidates: Collection[str] | None = None,
        place: bool | Literal["auto"] = "auto",
    ) -> None:
        self.kernel, self.method, self.degree, self.learner = kernel, method, degree, learner
        self.threshold, self.one_per_tree, self.candidates = threshold, one_per_tree, candidates
        self.place = place

    def fit(self, X: Iterable[Any], y: Marks) -> Self:
        items, examples, grams = self._examples(X, y)
        fitted = self._learn(items, examples, grams, np.ones(len(items), bool))
        self.candidates_, self.one_per_tree_, (self.voters_, self.threshold_), _ = fitted
        self.kernel_ = self._kernels()[min(self.voters_[0].mix)]
        # Sorted, so that the candidates of one tree stay together.
        supports = [getattr(voter.learner, "support_", range(len(items))) for voter in self.voters_]
        self.support_, self.example_count_ = np.unique(np.concatenate(supports)), len(items)
        self.against_support_ = {
            index: kernel.fit([items[k] for k in self.support_])
            for index, kernel in enumerate(self._marking_kernels())
            if any(index in voter.mix for voter in self.voters_)
        }
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "learner_" in state:  # stored by release 0.1.0, which had one voter
            state["voters_"] = [Voter({0: 1.0}, 1.0, state.pop("learner_"))]
            state["against_support_"] = {0: state["against_support_"]}
        super().__setstate__({"place": "auto"} | state)

    def decision_function(self, X: Iterable[Any]) -> list[dict[int, float]]:
        """For each tree, the score of each candidate node. A mark needs more than `threshold_`."""
        trees = as_trees(X)
        nodes, tree_of, scores = self._score(trees)
        result: list[dict[int, float]] = [{} for _ in trees]
        for node, tree, score in zip(nodes, tree_of, scores.tolist(), strict=True):
            result[tree][node] = score
        return result

    def predict(self, X: Iterable[Any]) -> list[list[int]]:
        """For each tree, the indices of the nodes to mark."""
        trees = as_trees(X)
        nodes, tree_of, scores = self._score(trees)
        return by_tree(
            nodes, tree_of, marked(scores, tree_of, self.threshold_, self.one_per_tree_), len(trees)
        )

    def score(self, X: Iterable[Any], y: Marks) -> float:
        """F1 over all marks."""
        return f1_of_marks(self.predict(X), y)

    def leave_one_out(self, X: Iterable[Any], y: Marks, groups: ArrayLike | None = None) -> list[list[int]]:
        """Mark each tree after fitting to the others, computing each kernel value once.

        With `groups`, a tree's whole group is left out. This estimator itself is not fitted.
        """
        trees = as_trees(X)
        items, examples, grams = self._examples(trees, y)
        group = encode_groups(groups, len(trees))[examples.tree]
        labels, found = [tree.labels[node] for tree, node in items], np.zeros(len(items), bool)
        for left_out in np.unique(group):
            fitted = self._learn(items, examples, grams, group != left_out)
            held = (group == left_out) & np.isin(labels, list(fitted.candidates))
            if held.any():
                against = [gram[held][:, fitted.used] for gram in grams]
                scores = vote(fitted.verdict.voters, against.__getitem__)
                found[held] = marked(
                    scores, examples.tree[held], fitted.verdict.threshold, fitted.one_per_tree
                )
        return by_tree([node for _, node in items], examples.tree, found, len(trees))

    def _kernels(self) -> list[Kernel]:
        given = KERNELS if self.kernel is None else self.kernel
        if not (kernels := list(given) if isinstance(given, list | tuple) else [given]):
            raise ValueError("the list of kernels is empty")
        return [clone(kernel) for kernel in kernels]

    def _with_place(self) -> bool:
        is_default = self.kernel is None and self.method == "anchored"
        return _switch("place", self.place, auto=is_default)

    def _marking_kernels(self) -> list[Kernel]:
        """The kernels between candidates; that of places comes last."""
        if self.method not in METHODS:
            raise ValueError(f'method must be "anchored" or "paper", not {self.method!r}')
        kernels: list[Any] = self._kernels()
        marking: list[Kernel] = [PolynomialKernel(METHODS[self.method](k), self.degree) for k in kernels]
        return [*marking, PlaceKernel(n_jobs=n_jobs_of(marking[0]))] if self._with_place() else marking

    def _candidates(self, marked_labels: Iterable[str]) -> frozenset[str]:
        given = [self.candidates] if isinstance(self.candidates, str) else self.candidates
        found = frozenset(marked_labels)
        if not found:
            raise ValueError("no training tree has a mark, so there is nothing to learn")
        if given is not None and (missing := found.difference(given)):
            raise ValueError(f"nodes labelled {sorted(missing)} are marked, but are not among the candidates")
        return found if given is None else frozenset(given)

    def _examples(self, X: Iterable[Any], y: Marks) -> tuple[list[Candidate], Examples, list[Floats]]:
        trees = as_trees(X)
        marks = checked_marks(trees, y)
        labels = self._candidates(
            tree.labels[n] for tree, nodes in zip(trees, marks, strict=True) for n in nodes
        )
        items, tree_of = find_candidates(trees, labels)
        wanted = np.array([node in marks[tree] for (_, node), tree in zip(items, tree_of, strict=True)])
        return items, Examples(tree_of, wanted), [k.gram(items) for k in self._marking_kernels()]

    def _learn(
        self, items: list[Candidate], examples: Examples, grams: list[Floats], allowed: Mask
    ) -> Fitted:
        labels = np.array([tree.labels[node] for tree, node in items], object)
        candidates = self._candidates(labels[allowed & examples.wanted])
        used = allowed & np.isin(labels, list(candidates))
        single = np.bincount(examples.tree[used & examples.wanted]).max() == 1
        one_per_tree = _switch("one_per_tree", self.one_per_tree, auto=single)
        threshold = -np.inf if self.one_per_tree != "auto" and one_per_tree else None
        threshold = threshold if self.threshold is None else self.threshold
        learner = SVC(kernel="precomputed", C=1000) if self.learner is None else self.learner
        if not used.all():
            grams = [gram[used].compress(used, axis=1) for gram in grams]
            examples = examples.only(used)
        mixes = mixes_of(grams, self._with_place())
        threads = thread_count(n_jobs_of(self._kernels()[0]))
        verdict = choose(learner, grams, mixes, examples, one_per_tree, threshold, threads)
        return Fitted(candidates, one_per_tree, verdict, used)

    def _score(self, trees: list[Tree]) -> tuple[list[int], Any, Floats]:
        check_is_fitted(self)
        items, tree_of = find_candidates(trees, self.candidates_)
        scores = np.zeros(len(items))
        for start in range(0, len(items), 2000):
            scores[start : start + 2000] = self._vote(items[start : start + 2000])
        return [node for _, node in items], tree_of, scores

    def _vote(self, items: list[Candidate]) -> Any:
        values = {index: kernel.transform(items) for index, kernel in self.against_support_.items()}

        def against_examples(index: int) -> Floats:
            gram = np.zeros((len(items), self.example_count_))  # a learner reads only its support
            gram[:, self.support_] = values[index]
            return gram

        return vote(self.voters_, against_examples)


def _switch(name: str, value: object, auto: bool) -> bool:
    if value not in (True, False, "auto"):
        raise ValueError(f'{name} must be True, False or "auto", not {value!r}')
    return bool(auto if value == "auto" else value)


def f1_of_marks(found: Marks, wanted: Marks) -> float:
    pairs = [(set(a), set(b)) for a, b in zip(found, wanted, strict=True)]
    return float(f1(sum(len(a & b) for a, b in pairs), sum(len(a) + len(b) for a, b in pairs)))


def as_trees(pages: Iterable[Any]) -> list[Tree]:
    trees = [getattr(page, "tree", page) for page in as_list(pages, "Trees or Pages")]
    for k, tree in enumerate(trees):
        if not isinstance(tree, Tree):
            raise ValueError(f"item {k} must be a Tree or a Page, not a {type(tree).__name__}")
    return trees


def checked_marks(trees: list[Tree], marks: Marks) -> list[set[int]]:
    marks = as_list(marks, "marks")
    if len(marks) != len(trees):
        raise ValueError(f"there are {len(trees)} trees, but marks for {len(marks)}")
    for k, (tree, nodes) in enumerate(zip(trees, marks, strict=True)):
        if not isinstance(nodes, Collection) or not all(
            isinstance(n, Integral) and not isinstance(n, bool) and 0 <= int(n) < len(tree) for n in nodes
        ):
            raise ValueError(
                f"the marks of tree {k} must be a list of indices below {len(tree)}, not {nodes!r}"
            )
    return [set(nodes) for nodes in marks]


def find_candidates(trees: list[Tree], labels: Collection[str]) -> tuple[list[Candidate], Any]:
    """The candidates, and the index of each one's tree."""
    places = [
        (k, node) for k, tree in enumerate(trees) for node, label in enumerate(tree.labels) if label in labels
    ]
    return [(trees[k], node) for k, node in places], np.array([k for k, _ in places], int)


def by_tree(nodes: list[int], tree_of: Any, chosen: Mask, tree_count: int) -> list[list[int]]:
    marks: list[list[int]] = [[] for _ in range(tree_count)]
    for k in np.flatnonzero(chosen):
        marks[tree_of[k]].append(nodes[k])
    return marks
