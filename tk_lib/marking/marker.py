"""The estimator that learns marks: it classifies each candidate node of a tree."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from numbers import Integral
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ..common.arguments import TreeEstimator, as_list, encode_groups
from ..common.arrays import Floats, Integers, Mask
from ..common.progress import Progress
from ..kernels import Kernel, OrderedTreeKernel, PolynomialKernel, SumKernel
from ..learners import svm
from ..tree import Tree
from .kernels import AnchoredKernel, Candidate, MarkedTreeKernel
from .nearby import NearbyKernel
from .place import PlaceKernel
from .scoring import Examples, Scorer, Trained, learn_threshold, marked, train
from .votes import Vote

Marks = Sequence[Collection[int]]
DECAY = 0.3
PLACE_WEIGHT = 0.002  # of each fact about a place: enough to tell equal surroundings apart
AT_ONCE = 2000  # candidates are scored in batches of this size
WORD = '"…"'  # among the candidates, this stands for every word of a page


class Fitted(NamedTuple):
    candidates: frozenset[str]
    one_per_tree: bool
    threshold: float
    trained: Trained


class NodeMarker(TreeEstimator):
    """Learns from trees with marked nodes to mark new trees. Pages serve as trees.

    By default it is one SVM. It compares two candidates by the fragments of their surroundings that hold
    the mark, and a little by their places.

    Parameters
    ----------
    kernel : OrderedTreeKernel or ElasticTreeKernel, or a list of them, optional
        The default is ordered, with a decay of 0.3. The kernels of a list are averaged.
    method : {"anchored", "paper"}
        "anchored" counts the fragments that hold the mark, and "paper" all those of the marked trees.
    degree : int, default 1
        The degree of a polynomial on top of the kernel.
    learner : classifier, optional
        Any classifier of precomputed kernels that has a `decision_function`. The default is an SVM.
    threshold : float, optional
        The score that a mark needs. By default it is chosen by cross-validation over the training trees.
    one_per_tree : bool or "auto"
        True marks each tree's best candidate, and False all that pass the threshold. "auto" marks at
        most one if no training tree has more.
    candidates : collection of str, optional
        The labels that can be marked. By default they are those marked in training. A word of a `Page`
        stands for all words.
    place : bool or "auto"
        Whether to add a `PlaceKernel`. "auto" does so with the default kernel and method.
    nearby : bool or "auto"
        Whether anchored fragments must stay near the mark, as in `NearbyKernel`. "auto" says yes with the
        default learner.

    Attributes
    ----------
    threshold_ : float
        The score that a mark needs.
    kernel_ : Kernel
        The tree kernel, or the first of a list.

    Examples
    --------
    >>> from tk_lib import Tree
    >>> marker = NodeMarker().fit([Tree.parse("(body (nav img) (main h1 img))")], [[5]])
    >>> marker.predict([Tree.parse("(body (nav img img) (main h1 img p))")])
    [[6]]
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
        nearby: bool | Literal["auto"] = "auto",
    ) -> None:
        self.kernel, self.method, self.degree, self.learner = kernel, method, degree, learner
        self.threshold, self.one_per_tree, self.candidates = threshold, one_per_tree, candidates
        self.place, self.nearby = place, nearby

    def fit(self, X: Iterable[Any], y: Marks) -> Self:
        """Learn from marked trees.

        Parameters
        ----------
        X : iterable of Tree or Page
            The training trees.
        y : list of lists of int
            For each tree, the indices of its marked nodes. At least one tree needs a mark.

        Returns
        -------
        NodeMarker
            This marker.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> NodeMarker().fit([Tree.parse("(body (nav img) (main img))")], [[4]]).candidates_
        frozenset({'img'})
        """
        items, examples, gram = self._examples(X, y)
        fitted = self._learn(_kinds(items), examples, gram, np.ones(len(items), bool))
        self.candidates_, self.one_per_tree_, self.threshold_, trained = fitted
        self.kernel_ = self._kernels()[0]
        self.scorer_ = Scorer(self._marking_kernel().fit([items[k] for k in trained.support]), trained)
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "voters_" in state:
            state["scorer_"] = Vote(
                *map(state.pop, ["voters_", "against_support_", "support_", "example_count_"])
            )
        super().__setstate__({"nearby": "auto"} | state)

    def decision_function(self, X: Iterable[Any]) -> list[dict[int, float]]:
        """Score the candidates. A mark needs more than `threshold_`.

        Parameters
        ----------
        X : iterable of Tree or Page
            The trees to score.

        Returns
        -------
        list of dict
            For each tree, the score of each candidate node.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> trees = [Tree.parse("(body (nav img) (main img))")]
        >>> [scores] = NodeMarker().fit(trees, [[4]]).decision_function(trees)
        >>> scores[2] < 0 < scores[4]
        True
        """
        trees = as_trees(X)
        nodes, tree_of, scores = self._score(trees)
        result: list[dict[int, float]] = [{} for _ in trees]
        for node, tree, score in zip(nodes, tree_of, scores.tolist(), strict=True):
            result[tree][node] = score
        return result

    def predict(self, X: Iterable[Any]) -> list[list[int]]:
        """Mark trees.

        Parameters
        ----------
        X : iterable of Tree or Page
            The trees to mark.

        Returns
        -------
        list of lists of int
            For each tree, the indices of the nodes to mark.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> trees = [Tree.parse("(body (nav img) (main img))"), Tree.parse("(body (nav img) main)")]
        >>> NodeMarker().fit(trees[:1], [[4]]).predict(trees)
        [[4], []]
        """
        trees = as_trees(X)
        nodes, tree_of, scores = self._score(trees)
        chosen = marked(scores, tree_of, self.threshold_, self.one_per_tree_)
        return _by_tree(nodes, tree_of, chosen, len(trees))

    def score(self, X: Iterable[Any], y: Marks) -> float:
        """Measure how well trees are marked.

        Parameters
        ----------
        X, y
            Trees and their right marks, as for `fit`.

        Returns
        -------
        float
            F1 over all marks.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> trees = [Tree.parse("(body (nav img) (main img))")]
        >>> NodeMarker().fit(trees, [[4]]).score(trees, [[4]])
        1.0
        """
        trees = as_trees(X)
        return f1_of_marks(self.predict(trees), _checked_marks(trees, y))

    def leave_one_out(self, X: Iterable[Any], y: Marks, groups: ArrayLike | None = None) -> list[list[int]]:
        """Mark each tree after fitting to the others. Each kernel value is computed once.

        This marker itself is not fitted.

        Parameters
        ----------
        X, y
            Trees and their marks, as for `fit`.
        groups : array-like, optional
            Each tree's group. A tree's whole group is then left out.

        Returns
        -------
        list of lists of int
            For each tree, the indices of the nodes that were marked.

        Examples
        --------
        >>> from tk_lib import Tree
        >>> NodeMarker().leave_one_out([Tree.parse("(body (nav img) (main img))")] * 2, [[4], [4]])
        [[4], [4]]
        """
        trees = as_trees(X)
        items, examples, gram = self._examples(trees, y)
        group = np.append(encode_groups(groups, len(trees)), -1)[examples.tree]
        kinds, found = _kinds(items), np.zeros(len(items), bool)
        with Progress("Leaving out", len(turns := np.unique(group[examples.real]))) as progress:
            for left_out in turns:
                candidates, one_per_tree, threshold, trained = self._learn(
                    kinds, examples, gram, group != left_out
                )
                held = examples.real & (group == left_out) & np.isin(kinds, list(candidates))
                if held.any():
                    scores = trained.scores(gram[np.ix_(held, trained.support)])
                    found[held] = marked(scores, examples.tree[held], threshold, one_per_tree)
                progress.advance()
        return _by_tree([node for _, node in items], examples.tree, found, len(trees))

    def _kernels(self) -> list[Any]:
        given = OrderedTreeKernel(DECAY) if self.kernel is None else self.kernel
        if not (kernels := list(given) if isinstance(given, list | tuple) else [given]):
            raise ValueError("the list of kernels is empty")
        return [clone(kernel) for kernel in kernels]

    def _marking_kernel(self) -> Kernel:
        """The kernel between candidates."""
        if self.method not in ("anchored", "paper"):
            raise ValueError(f'method must be "anchored" or "paper", not {self.method!r}')
        anchored = (
            NearbyKernel if _switch("nearby", self.nearby, auto=self.learner is None) else AnchoredKernel
        )
        terms: list[Kernel] = list(
            map(MarkedTreeKernel if self.method == "paper" else anchored, self._kernels())
        )
        if self.degree != 1:
            terms = [PolynomialKernel(term, self.degree) for term in terms]
        weights = [1 / len(terms)] * len(terms)
        if _switch("place", self.place, auto=self.kernel is None and self.method == "anchored"):
            return SumKernel(
                [*terms, PlaceKernel(normalize=False, tree_ranks=False)], [*weights, PLACE_WEIGHT]
            )
        return SumKernel(terms, weights) if len(terms) > 1 else terms[0]

    def _candidates(self, marked_kinds: Iterable[str]) -> frozenset[str]:
        if not (found := frozenset(marked_kinds)):
            raise ValueError("no training tree has a mark, so there is nothing to learn")
        if self.candidates is None:
            return found
        given = frozenset(
            map(_kind, [self.candidates] if isinstance(self.candidates, str) else self.candidates)
        )
        if missing := found - given:
            raise ValueError(f"nodes labelled {sorted(missing)} are marked, but are not among the candidates")
        return given

    def _examples(self, X: Iterable[Any], y: Marks) -> tuple[list[Candidate], Examples, Floats]:
        trees = as_trees(X)
        marks = _checked_marks(trees, y)
        kinds = self._candidates(
            _kind(t.labels[n]) for t, nodes in zip(trees, marks, strict=True) for n in nodes
        )
        items, tree_of = _find_candidates(trees, kinds)
        wanted = [node in marks[tree] for (_, node), tree in zip(items, tree_of, strict=True)]
        # Two kinds of unmarked example are made up. A bare node shows what a stranger looks like, and
        # the neighbours of a removed mark show what a tree looks like that lacks it.
        made_up = [((Tree(kind), 0), -1) for kind in sorted(kinds)]
        if self.learner is None:
            singles = [k for k, nodes in enumerate(marks) if len(nodes) == 1]
            made_up += [(item, k) for k in singles for item in _stand_ins(trees[k], min(marks[k]), kinds)]
        real = np.arange(len(items) + len(made_up)) < len(items)
        examples = Examples(
            np.append(tree_of, [k for _, k in made_up]), np.pad(wanted, (0, len(made_up))), real
        )
        items += [item for item, _ in made_up]
        gram: Any = self._marking_kernel().gram(items)
        if self.learner is None:
            gram = svm.as_gram(gram)
        return items, examples, gram

    def _learn(self, kinds: Any, examples: Examples, gram: Floats, allowed: Mask) -> Fitted:
        candidates = self._candidates(kinds[allowed & examples.wanted])
        used = allowed & np.isin(kinds, list(candidates))
        single = np.bincount(examples.tree[used & examples.wanted]).max() == 1
        one_per_tree = _switch("one_per_tree", self.one_per_tree, auto=single)
        if not one_per_tree:  # where a tree can have many marks, a removed one has rightful neighbours
            used &= examples.real | (examples.tree < 0)
        if self.learner is not None and not examples.wanted[used & examples.real].all():
            used &= examples.real
        threshold = self.threshold
        if threshold is None and self.one_per_tree != "auto" and one_per_tree:
            threshold = -np.inf
        elif threshold is None:
            threshold = learn_threshold(self.learner, gram, examples, used, one_per_tree)
        return Fitted(candidates, one_per_tree, threshold, train(self.learner, gram, examples, used))

    def _score(self, trees: list[Tree]) -> tuple[list[int], Integers, Floats]:
        check_is_fitted(self)
        items, tree_of = _find_candidates(trees, self.candidates_)
        scores = np.zeros(len(items))
        with Progress("Marking", len(starts := range(0, len(items), AT_ONCE))) as progress:
            for start in starts:
                scores[start : start + AT_ONCE] = self.scorer_(items[start : start + AT_ONCE])
                progress.advance()
        return [node for _, node in items], tree_of, scores


def f1_of_marks(found: Marks, wanted: Marks) -> float:
    """F1 over the marks of all trees.

    Parameters
    ----------
    found, wanted : list of lists of int
        For each tree, the nodes that were marked, and those that should be.

    Returns
    -------
    float
        It is 1 if nothing was wanted and nothing found.

    Examples
    --------
    >>> f1_of_marks([[1, 2], []], [[2], [3]])
    0.5
    """
    pairs = [(set(a), set(b)) for a, b in zip(found, wanted, strict=True)]
    total = sum(len(a) + len(b) for a, b in pairs)
    return 2 * sum(len(a & b) for a, b in pairs) / total if total else 1.0


def as_trees(pages: Iterable[Any]) -> list[Tree]:
    trees = [getattr(page, "tree", page) for page in as_list(pages, "Trees or Pages")]
    for k, tree in enumerate(trees):
        if not isinstance(tree, Tree):
            raise ValueError(f"item {k} must be a Tree or a Page, not a {type(tree).__name__}")
    return trees


def _switch(name: str, value: object, auto: bool) -> bool:
    if value not in (True, False, "auto"):
        raise ValueError(f'{name} must be True, False or "auto", not {value!r}')
    return bool(auto if value == "auto" else value)


def _checked_marks(trees: list[Tree], marks: Marks) -> list[set[int]]:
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
        if set(nodes) <= {0, 1} and len(set(nodes)) < len(nodes):
            raise ValueError(
                f"the marks of tree {k} look like a mask; give indices, as np.flatnonzero(mask) does"
            )
    return [set(nodes) for nodes in marks]


def _kind(label: str) -> str:
    return WORD if len(label) > 2 and label[0] == label[-1] == '"' else label


def _kinds(items: list[Candidate]) -> Any:
    return np.array([_kind(tree.labels[node]) for tree, node in items], object)


def _find_candidates(trees: list[Tree], kinds: Collection[str]) -> tuple[list[Candidate], Integers]:
    """The candidates, and the index of each one's tree."""
    places = [
        (k, node)
        for k, tree in enumerate(trees)
        for node, label in enumerate(tree.labels)
        if label in kinds or (WORD in kinds and _kind(label) == WORD)
    ]
    return [(trees[k], node) for k, node in places], np.array([k for k, _ in places], int)


def _stand_ins(tree: Tree, node: int, kinds: Collection[str]) -> list[Candidate]:
    """The tree without a node, and in it the candidates just before and just after the gap."""
    if not node:
        return []
    arities, end = list(tree.arities), node + tree.sizes[node]
    arities[tree.parents[node]] -= 1
    rest = Tree.from_preorder(tree.labels[:node] + tree.labels[end:], arities[:node] + arities[end:])
    items, _ = _find_candidates([rest], kinds)
    after = bisect_left([other for _, other in items], node)
    return items[max(after - 1, 0) : after + 1]


def _by_tree(nodes: list[int], tree_of: Integers, chosen: Mask, tree_count: int) -> list[list[int]]:
    marks: list[list[int]] = [[] for _ in range(tree_count)]
    for k in np.flatnonzero(chosen):
        marks[tree_of[k]].append(nodes[k])
    return marks
