"""The editor's controls as plain data, to and from a kernel."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import tk_lib
from tk_lib import Kernel, Mutations, PolynomialKernel
from tk_lib.kernels import TreeKernel
from tk_lib.kernels.similarity import Similarity

from .base import Json


class Kind(NamedTuple):
    name: str
    kernel: type[TreeKernel]
    help: str


KINDS = {
    "subset": Kind(
        "Subset tree", tk_lib.SubsetTreeKernel, "A fragment takes all of a node's children, or none"
    ),
    "subtree": Kind("Subtree", tk_lib.SubtreeKernel, "Fragments are whole subtrees, down to their leaves"),
    "partial": Kind(
        "Partial tree", tk_lib.PartialTreeKernel, "Any children, in order; each one skipped costs"
    ),
    "ordered": Kind("Ordered", tk_lib.OrderedTreeKernel, "A fragment takes any children of a node, in order"),
    "elastic": Kind("Elastic", tk_lib.ElasticTreeKernel, "As ordered, and an edge may stretch over a path"),
    "labels": Kind(
        "Bag of labels", tk_lib.BagOfLabelsKernel, "Fragments are single nodes, so shape is ignored"
    ),
}
MUTABLE = ("partial", "ordered", "elastic")


@dataclass(frozen=True)
class Settings:
    """A setting that the chosen kind has no use for is kept for when another is chosen."""

    kind: str = "ordered"  # empty for a kernel that the controls cannot build, such as a sum
    decay: float = 0.4
    gap: float = 0.4
    normalize: bool = True
    degree: int = 1
    normalize_power: bool = False
    similarity: Similarity | None = None

    def following(self, kernel: Kernel) -> "Settings":
        """These settings, changed as far as needed to describe `kernel`."""
        power: Json = {"degree": 1, "normalize_power": False}
        if type(kernel) is PolynomialKernel:
            power, kernel = {"degree": kernel.degree, "normalize_power": kernel.normalize}, kernel.kernel
        for kind, known in KINDS.items():
            if type(kernel) is known.kernel:
                own = {
                    name: value for name, value in kernel.get_params(deep=False).items() if name != "n_jobs"
                }
                return replace(self, kind=kind, **power, **own)
        return replace(self, kind="", degree=1)

    def changed(self, mutations: list[list[Any]] | None = None, **changes: Any) -> "Settings":
        if mutations is not None:
            scores = {(source, seen): score for source, seen, score in mutations}
            if len(scores) < len(mutations):
                raise ValueError("two rows of the mutation table have the same pair of labels")
            changes["similarity"] = Mutations(scores) if scores else None
        return replace(self, **changes)

    def tree_kernel(self, **changes: Any) -> TreeKernel:
        """The kernel without its degree."""
        wanted = vars(self) | changes
        kernel = KINDS[wanted["kind"]].kernel()
        kernel.set_params(**{name: wanted[name] for name in kernel.get_params() if name in wanted})
        return kernel

    def kernel(self, **changes: Any) -> Kernel:
        kernel = self.tree_kernel(**changes)
        return kernel if self.degree == 1 else PolynomialKernel(kernel, self.degree, self.normalize_power)

    def __str__(self) -> str:
        parts = [f"{KINDS[self.kind].name} kernel", f"decay {self.decay}"]
        parts += [f"gap {self.gap}"] * (self.kind == "partial")
        parts += ["label similarity"] * (self.kind in MUTABLE and self.similarity is not None)
        return ", ".join(parts + [f"degree {self.degree}"] * (self.degree != 1))

    def dump(self) -> Json:
        """As JSON. A similarity from Python is only noted: the cell gives it again."""
        return {name: value for name, value in self.view.items() if name != "mutable"} | {
            "normalize_power": bool(self.normalize_power)
        }

    def load(self, other_similarity: bool, mutations: list[list[Any]], **values: Any) -> "Settings":
        """The reverse of `dump`, where these are the settings that the cell gave."""
        return self.changed(None if other_similarity else mutations, **values)

    @property
    def view(self) -> Json:
        scores = self.similarity.scores if isinstance(self.similarity, Mutations) else {}
        return {
            "kind": self.kind,
            "decay": float(self.decay),
            "gap": float(self.gap),
            "degree": int(self.degree),
            "normalize": bool(self.normalize),
            "mutable": self.kind in MUTABLE,
            "mutations": [[*pair, float(score)] for pair, score in scores.items()],
            "other_similarity": not isinstance(self.similarity, Mutations | None),
        }
