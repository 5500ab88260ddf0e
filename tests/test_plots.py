import numpy as np
import pytest
from matplotlib.figure import Figure

from tk_lib import OrderedTreeKernel, Tree, plots

TREES = [Tree.parse(text) for text in ["(a b c)", "(x y)", "(a b)", "(x y z)"]]
LABELS = ["$a^$", "<x>", "$a^$", "<x>"]
GRAM = OrderedTreeKernel().gram(TREES)


def test_the_heat_map_is_sorted_by_class():
    ax = plots.gram_heatmap(GRAM, LABELS).axes[0]
    assert np.array_equal(ax.images[0].get_array(), GRAM[np.ix_([0, 2, 1, 3], [0, 2, 1, 3])])
    assert [tick.get_text() for tick in ax.get_yticklabels()] == LABELS[:2]


def test_a_large_heat_map_keeps_its_blocks_in_place():
    labels = np.arange(1500) % 2
    image = plots.gram_heatmap(labels[:, None] == labels, labels).axes[0].images[0].get_array()
    assert np.array_equal(image, np.kron(np.eye(2), np.ones((500, 500))))


def test_the_map_keeps_the_kernels_distances():
    ax = Figure().subplots()
    assert plots.kernel_map(GRAM[:3, :3], ax=ax) is ax.figure
    points = ax.collections[0].get_offsets().data
    assert ((points[:, None] - points) ** 2).sum(axis=2) == pytest.approx(2 - 2 * GRAM[:3, :3], abs=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plot", [plots.gram_heatmap, plots.kernel_map])
def test_plots_show_in_a_notebook_whatever_the_matrix(plot):
    for gram in (GRAM, np.eye(4), np.ones((4, 4)), np.zeros((4, 4))):
        assert plot(gram, LABELS)._repr_png_().startswith(b"\x89PNG")
    for gram, labels in [(GRAM[:2], None), (TREES, None), (GRAM * np.nan, None), (GRAM, LABELS[:3])]:
        with pytest.raises(ValueError):
            plot(gram, labels)


def test_neighbours():
    kernel, tree = OrderedTreeKernel(), Tree.parse("(x y y)")
    assert plots.nearest(kernel, tree, TREES, k=2) == [
        (i, pytest.approx(kernel(tree, TREES[i]))) for i in (1, 3)
    ]
    svg = plots.draw_neighbours(kernel, [tree, tree], TREES, LABELS, k=9).svg
    assert svg.index("#1 &lt;x&gt;") < svg.index("#3 &lt;x&gt;") < svg.index("#0 $a^$")
