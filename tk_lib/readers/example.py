"""What every file format is read into."""

from dataclasses import dataclass, field

from ..tree import Tree


@dataclass(slots=True)
class Example:
    """One item of a data file, with all that the file says about it."""

    trees: list[Tree]
    label: str | None = None
    line: int = 1
    path: str = ""
    names: list[str] = field(default_factory=list)  # of the trees, in SVM-Light-TK and KeLP files
    vectors: dict[str, dict[str, float]] = field(default_factory=dict)  # by name, then by feature
    texts: dict[str, str] = field(default_factory=dict)  # KeLP's strings, and a table's other columns
