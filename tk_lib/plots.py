"""Pictures of a Gram matrix: a heat map by class, a kernel PCA map, and a tree's nearest neighbours."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray
from sklearn.decomposition import KernelPCA
from sklearn.utils import check_array, check_consistent_length

from .common.arrays import Floats
from .drawing import Drawing, draw
from .kernels import Kernel
from .kernels.items import Item, as_forest, as_forests
from .tree import Tree

# Okabe and Ito's colours, which colour-blind readers can tell apart; shapes carry on where they run out.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
SHAPES = "o^sDvPX*"
PIXELS = 1000  # a larger matrix is averaged down to this


class Plot(Figure):
    """A figure that a notebook shows without pyplot. `savefig` saves it."""

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()


def gram_heatmap(gram: ArrayLike, labels: ArrayLike | None = None, ax: Axes | None = None) -> Any:
    """Draw a Gram matrix as a heat map, sorted by class.

    Bright blocks on the diagonal mean that the kernel sees the classes. If only the diagonal itself is
    bright, each tree resembles only itself, and the decay should be smaller.

    Parameters
    ----------
    gram : array of shape (n, n)
        The Gram matrix, as `kernel.gram(trees)` gives it.
    labels : array of shape (n,), optional
        The class of each tree.
    ax : matplotlib Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib Figure
        It shows itself in a notebook, and `savefig` saves it.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel
    >>> gram = OrderedTreeKernel().gram(map(Tree.parse, ["(ul li)", "(ul li li)", "(p a)"]))
    >>> gram_heatmap(gram, ["list", "list", "text"]).savefig("gram.png")
    """
    matrix, classes, codes = _checked(gram, labels)
    size, order = len(matrix), np.argsort(codes, kind="stable")
    edges = np.linspace(0, size, min(size, PIXELS) + 1).round().astype(int)
    rows = np.array([matrix[items].mean(axis=0)[order] for items in np.split(order, edges[1:-1])])
    image = np.add.reduceat(rows, edges[:-1], axis=1) / np.diff(edges)
    # The colours span the values off the diagonal, which would otherwise take the whole scale.
    low, high = np.percentile(image[~np.eye(len(image), dtype=bool)], [0, 99])
    if high - low <= 1e-6 * image.max():
        low, high = min(low, 0), image.max() or 1
    ax = ax or Plot((5.6, 4.6), layout="constrained").subplots()
    shown = ax.imshow(image, "viridis", vmin=low, vmax=high, extent=(0, size, size, 0))
    ax.figure.colorbar(shown, ax=ax, label="kernel value", extend="max", shrink=0.8)
    if labels is not None:
        ends = np.bincount(codes).cumsum()
        middles = ends - np.bincount(codes) / 2
        ax.set_xticks(middles, classes, rotation=90 if len(classes) > 3 else 0, parse_math=False)
        ax.set_yticks(middles, classes, parse_math=False)
        ax.hlines(ends[:-1], 0, size, "white", linewidth=0.8)
        ax.vlines(ends[:-1], 0, size, "white", linewidth=0.8)
    return ax.figure


def kernel_map(gram: ArrayLike, labels: ArrayLike | None = None, ax: Axes | None = None) -> Any:
    """Draw each tree as a point, along the two directions in which the trees vary most (kernel PCA).

    Parameters
    ----------
    gram : array of shape (n, n)
        The Gram matrix, as `kernel.gram(trees)` gives it.
    labels : array of shape (n,), optional
        The class of each tree.
    ax : matplotlib Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib Figure
        It shows itself in a notebook, and `savefig` saves it.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel
    >>> gram = OrderedTreeKernel().gram(map(Tree.parse, ["(ul li)", "(ul li li)", "(p a)"]))
    >>> kernel_map(gram, ["list", "list", "text"]).savefig("map.png")
    """
    matrix, classes, codes = _checked(gram, labels)
    pca = KernelPCA(2, kernel="precomputed", eigen_solver="randomized", random_state=0)
    x, y = pca.fit_transform(matrix).T
    variance = matrix.trace() - matrix.sum() / len(matrix)
    shares = pca.eigenvalues_ / variance if variance > 1e-12 * matrix.trace() else [0, 0]
    ax = ax or Plot((6, 4.6), layout="constrained").subplots()
    size = float(np.clip(6000 / len(matrix), 4, 30))
    dots = [
        ax.scatter(x[codes == k], y[codes == k], size, COLOURS[k % 7], marker=SHAPES[k % 8], alpha=0.7, lw=0)
        for k in range(len(classes))
    ]
    ax.set_xlabel(f"component 1 ({shares[0]:.0%} of the variance)")
    ax.set_ylabel(f"component 2 ({shares[1]:.0%})")
    if labels is not None:
        columns, scale = 1 + len(classes) // 18, (30 / size) ** 0.5
        legend = ax.legend(dots, classes, loc=(1.02, 0), frameon=False, ncols=columns, markerscale=scale)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return ax.figure


def nearest(kernel: Kernel, tree: Item, trees: Iterable[Item], k: int = 3) -> list[tuple[int, float]]:
    """Find the trees that are most like one tree.

    Parameters
    ----------
    kernel : Kernel
        It measures the likeness.
    tree : Tree or forest
        The tree whose neighbours are wanted.
    trees : iterable of Tree or of forests
        The candidates.
    k : int, default 3
        The most neighbours to give.

    Returns
    -------
    list of (int, float)
        Each neighbour's position in `trees` and its kernel value, the highest first.

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel
    >>> nearest(OrderedTreeKernel(), Tree.parse("(ul li)"), map(Tree.parse, ["(p a)", "(ul li)"]), k=1)
    [(1, 1.0)]
    """
    if k < 1:
        raise ValueError(f"k must be 1 or more, not {k!r}")
    values = kernel.gram([tree], trees)[0]
    return [(int(index), float(values[index])) for index in np.argsort(-values, kind="stable")[:k]]


def draw_neighbours(
    kernel: Kernel, tree: Item, trees: Iterable[Item], labels: ArrayLike | None = None, k: int = 3
) -> Drawing:
    """Draw a tree beside the trees that are most like it, with their positions, classes and kernel values.

    Parameters
    ----------
    kernel, tree, trees, k
        As in `nearest`.
    labels : array, optional
        The class of each of `trees`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from tk_lib import OrderedTreeKernel
    >>> trees = [Tree.parse("(p a)"), Tree.parse("(ul li)")]
    >>> "#1 list: 1" in draw_neighbours(OrderedTreeKernel(), trees[1], trees, ["text", "list"]).svg
    True
    """
    forests = as_forests(trees)
    check_consistent_length(forests, labels)
    names = [""] * len(forests) if labels is None else [f" {label}" for label in np.asarray(labels)]
    found = nearest(kernel, tree, forests, k)
    shown = [as_forest(tree), *(forests[index] for index, _ in found)]
    return draw(
        [forest[0] if len(forest) == 1 else Tree("forest", forest) for forest in shown],
        ["this tree", *(f"#{index}{names[index]}: {value:.3g}" for index, value in found)],
    )


def _checked(gram: ArrayLike, labels: ArrayLike | None) -> tuple[Floats, list[str], NDArray[np.intp]]:
    if np.ndim(gram) != 2 or not 2 <= np.shape(gram)[0] == np.shape(gram)[1]:
        raise ValueError("expected the square matrix kernel.gram(trees), of two trees or more")
    matrix = check_array(gram, dtype=np.float64, input_name="gram")
    check_consistent_length(matrix, labels)
    classes, codes = np.unique([""] * len(matrix) if labels is None else labels, return_inverse=True)
    return matrix, [str(label) for label in classes], codes
