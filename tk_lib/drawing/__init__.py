"""Static pictures of trees, as SVG.

A notebook shows an SVG as an image, which cannot see the page's theme. So nodes carry their own
light fill, and all else is a middle grey that reads on white and on black.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from math import ceil, isfinite
from pathlib import Path
from typing import Any

from ..tree import Tree
from .layout import FONT_SIZE, NODE_HEIGHT, Layout, abridge, layout, printable, text_width

# (fill, line), after Okabe and Ito's palette for colour-blind readers.
COLOURS = {
    "blue": ("#a9d8f5", "#1b87c9"),
    "orange": ("#ffd280", "#d97b00"),
    "green": ("#9fe3cd", "#009e73"),
    "pink": ("#f2c4de", "#c2629a"),
    "yellow": ("#f8f19a", "#a89c00"),
    "grey": ("#cfd4da", "#6e7781"),
}
PLAIN_FILL, PLAIN_LINE, INK, CAPTION = "#f6f8fa", "#98a2ae", "#1f2328", "#757d87"
MARGIN, SPACING, LINE_HEIGHT, ARC_ROOM = 6, 28, 18, 44

Highlight = Iterable[int] | Mapping[str, Iterable[int]]
Weights = Sequence[float] | Mapping[int, float]
End = tuple[int, int]
Arc = tuple[End, End] | tuple[End, End, str]


@dataclass(frozen=True, repr=False)
class Drawing:
    """A picture that shows itself in a notebook. `draw` returns it.

    Attributes
    ----------
    svg : str
        The picture as SVG text.

    Examples
    --------
    >>> draw("(NP (D the) (N owl))").svg[:4]
    '<svg'
    """

    svg: str

    def save(self, path: str | Path) -> None:
        """Write the picture to an SVG file.

        Parameters
        ----------
        path : str or Path
            The file. It is replaced if it exists.

        Examples
        --------
        >>> draw("(NP (D the) (N owl))").save("owl.svg")
        >>> "owl" in Path("owl.svg").read_text(encoding="utf-8")
        True
        """
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Drawing>"


def tree_svg(
    tree: Tree,
    highlight: Highlight | None = None,
    *,
    weights: Weights | None = None,
    caption: str = "",
    embedded: bool = False,
    max_nodes: int = 200,
) -> str:
    """One tree as SVG text.

    Parameters
    ----------
    tree : Tree
        The tree.
    highlight : nodes, or mapping from colours to nodes, optional
        The nodes to colour, as in `draw`.
    weights : sequence of float, or mapping from nodes to float, optional
        They shade the nodes blue (positive) or orange (negative).
    caption : str, optional
        It stands under the tree.
    embedded, max_nodes
        As in `draw`.

    Returns
    -------
    str

    Examples
    --------
    >>> "the subject" in tree_svg(Tree.parse("(S (NP owls) (VP hunt))"), [1, 2], caption="the subject")
    True
    """
    return draw([tree], [caption], [highlight], weights=[weights], embedded=embedded, max_nodes=max_nodes).svg


def draw(
    trees: Tree | str | Iterable[Tree | str],
    captions: Iterable[object] | None = None,
    highlights: Iterable[Highlight | None] | None = None,
    *,
    weights: Iterable[Weights | None] | None = None,
    arcs: Iterable[Arc] = (),
    embedded: bool = False,
    title: str = "",
    width: int = 860,
    max_nodes: int = 200,
) -> Drawing:
    """Draw trees side by side. A node is named by its index in pre-order.

    Parameters
    ----------
    trees : Tree, str or iterable of these
        The trees, as objects or in brackets.
    captions : iterable, optional
        One caption, or None, for each tree. It stands under its tree, and may have several lines.
    highlights : iterable, optional
        For each tree, None or the nodes to colour blue. A mapping such as `{"orange": [1, 2]}` chooses
        among the colours blue, orange, green, pink, yellow and grey.
    weights : iterable, optional
        For each tree, None or a number for each node, as a sequence or as a mapping from nodes. They shade
        the nodes blue (positive) or orange (negative).
    arcs : iterable, optional
        Arrows between nodes, each as `((tree, node), (tree, node), "label")`, where `tree` is a position
        in `trees`. The label may be left out.
    embedded : bool, default False
        Whether a dashed path joins each highlighted node to its nearest ancestor of the same colour.
    title : str, optional
        It stands above the whole picture.
    width : int, default 860
        The number of pixels at which a row of trees wraps.
    max_nodes : int, default 200
        Of a larger tree, the coloured nodes and the top levels are drawn, and `+n` stands for the rest.

    Returns
    -------
    Drawing
        It shows itself in a notebook, and `save` writes it to a file.

    Examples
    --------
    >>> draw(["(NP (D the) (N owl))", "(NP (D a) (N cat))"], ["a", "b"], [{"green": [3, 4]}, None])
    <Drawing>
    """
    items = [trees] if isinstance(trees, Tree | str) else trees
    parsed = [Tree.parse(tree) if isinstance(tree, str) else tree for tree in items]
    arcs = list(arcs)
    ends = [end for arc in arcs for end in arc[:2]]
    _check([position for position, _ in ends], len(parsed), "tree")
    options = {"captions": captions, "highlights": highlights, "weights": weights}
    columns = [_one_each(name, values, len(parsed)) for name, values in options.items()]
    panels = [
        _panel(tree, caption, highlight, weight, [n for at, n in ends if at == position], embedded, max_nodes)
        for position, (tree, caption, highlight, weight) in enumerate(zip(parsed, *columns, strict=True))
    ]

    parts = [_text(MARGIN, MARGIN + 8, title, f' fill="{CAPTION}" font-weight="bold" text-anchor="start"')]
    right, top = MARGIN + ceil(1.1 * text_width(printable(title))), MARGIN + (SPACING if title else 0)
    origins, bottom = [], top
    for row in _wrap(panels, width):
        left, top = MARGIN, top + (ARC_ROOM if arcs else 0)
        baseline = top + max(panel.boxes.height for panel in row) + LINE_HEIGHT
        for panel in row:
            origins.append((left + (panel.width - panel.boxes.width) // 2, top))
            parts.append('<g transform="translate({},{})">{}</g>'.format(*origins[-1], panel.svg))
            for number, line in enumerate(panel.caption):
                y = baseline + number * LINE_HEIGHT
                parts.append(_text(left + panel.width // 2, y, line, f' fill="{CAPTION}"'))
            right = max(right, left + panel.width)
            left += panel.width + SPACING
        lines = max(len(panel.caption) for panel in row)
        bottom = baseline + lines * LINE_HEIGHT - (LINE_HEIGHT // 2 if lines else LINE_HEIGHT)
        top = bottom + SPACING

    for start, end, *label in arcs:
        points = [panels[at].top_of(node, origins[at]) for at, node in (start, end)]
        curve, tag = _arrow(points[0], points[1], "".join(label))
        parts = [curve, *parts, tag]  # the curve passes behind the nodes
    w, h = right + MARGIN, bottom + MARGIN
    return Drawing(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{w}" height="{h}" viewBox="0 0 {w} {h}" role="img" '
        f'font-family="Helvetica,Arial,sans-serif" font-size="{FONT_SIZE}" text-anchor="middle" '
        f'fill="{INK}">{"".join(parts)}</svg>'
    )


@dataclass(frozen=True)
class _Panel:
    boxes: Layout
    svg: str
    caption: list[str]

    @property
    def width(self) -> int:
        return max([self.boxes.width, *(ceil(text_width(printable(line))) for line in self.caption)])

    def top_of(self, node: int, origin: tuple[int, int]) -> tuple[int, int]:
        box = max(box for box, first in enumerate(self.boxes.nodes) if first <= node)
        return origin[0] + self.boxes.x[box], origin[1] + self.boxes.y[box] - NODE_HEIGHT // 2


def _panel(
    tree: Tree,
    caption: object,
    highlight: Highlight | None,
    weights: Weights | None,
    arc_ends: list[int],
    embedded: bool,
    max_nodes: int,
) -> _Panel:
    colours, shades = _colours(highlight), _shades(weights)
    important = [*arc_ends, *colours, *shades]
    _check(important, len(tree), "node")
    boxes = layout(tree, abridge(tree, max_nodes, important))
    edge_styles = _edge_styles(tree, colours, embedded)

    edges: dict[str, str] = {}
    shapes, texts, half = [], [], NODE_HEIGHT // 2
    for box, node in enumerate(boxes.nodes):
        x, y, w, up = boxes.x[box], boxes.y[box], boxes.widths[box], boxes.parents[box]
        edge_style, style = edge_styles.get(node, ""), f' fill="{shades[node]}"' if node in shades else ""
        if boxes.hidden[box]:
            edge_style = style = ' stroke-dasharray="3 3"'
        elif node in colours:
            fill, line = COLOURS[colours[node]]
            style = (style or f' fill="{fill}"') + f' stroke="{line}" stroke-width="2"'
        if up >= 0:
            path = f"M{boxes.x[up]} {boxes.y[up] + half}L{x} {y - half}"
            edges[edge_style] = edges.get(edge_style, "") + path
        shapes.append(
            f'<rect x="{x - w // 2}" y="{y - half}" width="{w}" height="{2 * half}" rx="8"{style}/>'
        )
        texts.append(_text(x, y, boxes.texts[box]))
    paths = "".join(f'<path d="{path}"{style}/>' for style, path in sorted(edges.items()))
    svg = f'<g stroke="{PLAIN_LINE}" fill="{PLAIN_FILL}">{paths}{"".join(shapes)}</g>{"".join(texts)}'
    return _Panel(boxes, svg, [] if caption is None else str(caption).splitlines())


def _colours(highlight: Highlight | None) -> dict[int, str]:
    if highlight is None:
        return {}
    groups = highlight if isinstance(highlight, Mapping) else {"blue": highlight}
    for name in groups:
        if name not in COLOURS:
            raise ValueError(f"there is no colour {name!r}; choose from {', '.join(COLOURS)}")
    return {int(node): name for name, nodes in groups.items() for node in sorted(nodes)}


def _shades(weights: Weights | None) -> dict[int, str]:
    """The fill of each node that has weight, heaviest first."""
    if weights is None:
        return {}
    by_node = dict(weights.items() if isinstance(weights, Mapping) else enumerate(weights))
    if not all(map(isfinite, by_node.values())):
        raise ValueError("the weights of nodes must be finite")
    largest = max(map(abs, by_node.values()), default=0) or 1
    # A few steps, so that rounding noise changes no picture.
    steps = {int(node): round(round(8 * weight / largest, 6)) for node, weight in by_node.items()}
    shades = {}
    for node in sorted(filter(steps.get, steps), key=lambda node: -abs(steps[node])):
        ends = zip(
            bytes.fromhex(PLAIN_FILL[1:]), (58, 160, 226) if steps[node] > 0 else (240, 150, 20), strict=True
        )
        shades[node] = (
            "#" + bytes(plain + (full - plain) * abs(steps[node]) // 8 for plain, full in ends).hex()
        )
    return shades


def _edge_styles(tree: Tree, colours: dict[int, str], embedded: bool) -> dict[int, str]:
    """The style of the edge above each node, where it joins two nodes of one colour."""
    styles: dict[int, str] = {}
    for node, colour in colours.items():
        path = [node]
        while embedded and path[-1] > 0 and colours.get(tree.parents[path[-1]]) != colour:
            path.append(tree.parents[path[-1]])
        if colours.get(tree.parents[path[-1]]) == colour:
            dashes = ' stroke-dasharray="5 3"' if len(path) > 1 else ""
            styles |= dict.fromkeys(path, f' stroke="{COLOURS[colour][1]}" stroke-width="2.5"{dashes}')
    return styles


def _wrap(panels: list[_Panel], width: int) -> list[list[_Panel]]:
    rows: list[list[_Panel]] = []
    room = 0
    for panel in panels:
        if panel.width > room:
            rows.append([])
            room = width - 2 * MARGIN
        rows[-1].append(panel)
        room -= panel.width + SPACING
    return rows


def _arrow(start: tuple[int, int], end: tuple[int, int], label: str) -> tuple[str, str]:
    (x0, y0), (x1, y1), (fill, line) = start, end, COLOURS["pink"]
    # The ends stand beside the nodes' own edges, and the curve rises above both.
    side = 7 if x1 >= x0 else -7
    x0, x1, peak = x0 + side, x1 - side, min(y0, y1) - ARC_ROOM
    curve = (
        f'<path d="M{x0} {y0}C{x0} {peak} {x1} {peak} {x1} {y1 - 7}" fill="none" stroke="{line}" '
        f'stroke-width="1.8"/><path d="M{x1} {y1}l-4 -9h8z" fill="{line}"/>'
    )
    x, y, w = (x0 + x1) // 2, (y0 + y1 - 7 + 6 * peak) // 8, ceil(text_width(printable(label))) + 10
    plate = f'<rect x="{x - w // 2}" y="{y - 9}" width="{w}" height="18" rx="9" fill="{fill}"/>'
    return curve, plate + _text(x, y, label, ' font-size="12"') if label else ""


def _text(x: int, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}"{style}>{escape(printable(text))}</text>' if text else ""


def _one_each(name: str, values: Iterable[Any] | None, count: int) -> list[Any]:
    items = [None] * count if values is None else [values] if isinstance(values, str) else list(values)
    if len(items) != count:
        raise ValueError(f"{name} must hold one item for each of the {count} trees, not {len(items)}")
    return items


def _check(indices: Collection[int], count: int, kind: str) -> None:
    for index in indices:
        if not 0 <= index < count:
            raise ValueError(f"there is no {kind} {index} to draw among {count}")
