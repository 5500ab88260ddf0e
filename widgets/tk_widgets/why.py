"""tk_lib's explanations of a kernel value, put into the words and tables that the browser shows."""

import numpy as np

from tk_lib import Tree
from tk_lib.engine import wide
from tk_lib.layout import box_text

from .base import Json
from .digits import from_log, short
from .settings import Settings

MOST_CELLS = 1_000_000


def matrix(settings: Settings, a: Tree, b: Tree) -> Json:
    if len(a) * len(b) > MOST_CELLS:
        raise ValueError(f"The heat map stops at {MOST_CELLS:,} pairs of nodes; tk_lib.node_matrix does not.")
    logs = wide.log(settings.tree_kernel().node_values(a, b))
    matches = logs[np.isfinite(logs)]
    ends = [float(matches.min()), float(matches.max())] if matches.size else []
    return {
        "rows": list(map(box_text, a.labels)),
        "columns": list(map(box_text, b.labels)),
        "ends": ends,
        "range": [short(from_log(end), 3) for end in ends],
        "buffers": [logs.astype("<f8").tobytes()],
    }
