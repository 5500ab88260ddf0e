"""One look for the course's plots."""

from __future__ import annotations

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
GREY = "#777777"  # for baselines and the paper's figures
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.facecolor": "white",
    "figure.figsize": (7, 3.4),
    "font.size": 10,
    "legend.frameon": False,
}

P = ParamSpec("P")


@dataclass(frozen=True, repr=False)
class Picture:
    """A finished plot, and the words that stand for it where no picture can be shown."""

    png: bytes
    description: str

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.png, {"alt": self.description}

    def __repr__(self) -> str:
        return f"<plot: {self.description}>"


def plot(description: str) -> Callable[[Callable[P, Figure]], Callable[P, Picture]]:
    """Decorate a function that returns a `Figure`: it draws in the course's style and gives a PNG."""

    def decorate(draw: Callable[P, Figure]) -> Callable[P, Picture]:
        @wraps(draw)
        def picture(*args: P.args, **kwargs: P.kwargs) -> Picture:
            png = io.BytesIO()
            with mpl.rc_context(STYLE):
                draw(*args, **kwargs).savefig(png, format="png", dpi=100, metadata={"Software": None})
            return Picture(png.getvalue(), description)

        return picture

    return decorate
