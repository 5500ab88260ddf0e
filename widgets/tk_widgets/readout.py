"""The figures that the editor shows for a pair of trees, and how they moved."""

from dataclasses import dataclass
from decimal import Decimal

from tk_lib import Kernel, Tree

from .base import Json, describe
from .digits import from_log, short
from .settings import KINDS, Settings

RAW, NORMALISED, POWER, OTHER = "K(a, b)", "Normalised", "Polynomial", "Value"
TINY = Decimal("0.01")  # a normalised value
HUGE = 1000  # a tree's value with itself


@dataclass(frozen=True)
class Readout:
    """`figures` maps a name to a number and its formula. The first is the kernel's value."""

    figures: dict[str, tuple[Decimal, str]]
    value: float | None = None
    error: str = ""

    @classmethod
    def of(cls, kernel: Kernel, settings: Settings, a: Tree, b: Tree) -> "Readout":
        try:
            value, error = kernel(a, b), ""
        except OverflowError as overflow:
            value, error = None, describe(overflow)
        main = _measure(kernel, a, b) if value is None else Decimal(value)
        if not settings.kind:
            return cls({OTHER: (main, type(kernel).__name__)}, value, error)

        (own_a, raw), (_, own_b) = _gram(settings.tree_kernel(normalize=False), [a, b])
        name = POWER if settings.degree > 1 else NORMALISED if settings.normalize else RAW
        cosine = main if name == NORMALISED else _measure(settings.tree_kernel(normalize=True), a, b)
        inner = f"(1 + {'normalised' if settings.normalize else 'K'}) to the power {settings.degree}"
        figures = {
            POWER: (main, inner + ", normalised" * settings.normalize_power),
            NORMALISED: (cosine, "K(a, b) / √(K(a, a) K(b, b))"),
            RAW: (raw, "shared fragments, weighted"),
            "K(a, a)": (own_a, "a with itself"),
            "K(b, b)": (own_b, "b with itself"),
        }
        others = {key: figure for key, figure in figures.items() if key not in (name, POWER)}
        return cls({name: figures[name]} | others, value, error)

    def view(self, before: "Readout | None") -> list[Json]:
        earlier = before.figures if before else {}
        tiles = [
            {
                "name": name,
                "text": short(number),
                "formula": formula,
                "shift": name in (RAW, NORMALISED, POWER, OTHER)
                and name in earlier
                and _shift(earlier[name][0], number),
            }
            for name, (number, formula) in self.figures.items()
        ]
        return tiles or [{"name": "No value", "text": "–", "formula": ""}]

    @property
    def swamped(self) -> bool:
        """Whether the trees' large fragments leave next to no weight for those that they share."""
        numbers = {name: number for name, (number, _) in self.figures.items()}
        return 0 < numbers.get(NORMALISED, 0) < TINY and max(numbers["K(a, a)"], numbers["K(b, b)"]) > HUGE

    def __str__(self) -> str:
        shown = [f"{name} = {short(number)}" for name, (number, _) in self.figures.items()]
        return ", ".join(shown[:-2] or shown) or self.error


def comparison(settings: Settings, a: Tree, b: Tree) -> Json:
    """Every kind of kernel under the same settings, with the length of its bar."""
    values = {kind: _measure(settings.kernel(kind=kind), a, b) for kind in KINDS}
    full = max(Decimal(1), *values.values())
    return {kind: {"text": short(value, 3), "share": float(value / full)} for kind, value in values.items()}


def _gram(kernel: Kernel, rows: list[Tree], columns: list[Tree] | None = None) -> list[list[Decimal]]:
    try:
        return [list(map(from_log, row)) for row in kernel.log_gram(rows, columns)]
    except ValueError:  # a negative similarity can give values that have no logarithm
        return [list(map(Decimal, row)) for row in kernel.gram(rows, columns)]


def _measure(kernel: Kernel, a: Tree, b: Tree) -> Decimal:
    return _gram(kernel, [a], [b])[0][0]


def _shift(old: Decimal, new: Decimal) -> Json | None:
    if abs(new - old) <= abs(new) / 10**10:
        return None
    way, arrow = ("up", "▲") if new > old else ("down", "▼")
    return {"way": way, "text": f"{arrow} {short(abs(new - old), 3)}"}
