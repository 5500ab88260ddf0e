"""A starting point for each idea in the course."""

from dataclasses import dataclass

from tk_lib import Mutations

from .settings import Settings


@dataclass(frozen=True)
class Preset:
    title: str
    idea: str
    a: str
    b: str
    settings: Settings


def _counting(kind: str, similarity: Mutations | None = None) -> Settings:
    """No decay and no normalisation, so that the value is a count."""
    return Settings(kind, decay=1.0, normalize=False, similarity=similarity)


OWL = "(S (NP (D the) (N owl)) (VP (V sees) (NP (D a) (N mouse))))"
CAT = "(S (NP (D the) (N cat)) (VP (V sees) (NP (D a) (A small) (N mouse))))"
BROUGHT = "(VP (V brought) (NP (D a) (N cat)))"

PRESETS = {
    "sentences": Preset(
        "Two sentences",
        "Double-click cat and rename it owl. Then select A, press Prune, and watch the value reach 1.",
        OWL,
        CAT,
        Settings("subset", decay=0.7),
    ),
    "parse": Preset(
        "Counting parse fragments",
        "This phrase shares 17 fragments with itself. Rename one cat: how many are left?",
        BROUGHT,
        BROUGHT,
        _counting("subset"),
    ),
    "decay": Preset(
        "Decay",
        "Drag λ down. Large fragments fade first, so the two trees look more and more alike.",
        OWL,
        OWL.replace("sees", "hears"),
        Settings("subset", decay=1.0),
    ),
    "subtree": Preset(
        "Whole subtrees",
        "Only complete subtrees count, so one changed word spoils every node above it. Rename cat to owl.",
        OWL,
        OWL.replace("owl", "cat"),
        _counting("subtree"),
    ),
    "ordered": Preset(
        "Ordered trees and the S table",
        "Click the heat map's first cell for the S table. Then swap two children: order matters.",
        "(A B C D)",
        "(A B X C D)",
        _counting("ordered"),
    ),
    "labels": Preset(
        "Same labels, other shape",
        "A bag of labels cannot tell these trees apart. Switch to a kernel that can.",
        "(A (B C) (D E))",
        "(E (D A) (C B))",
        Settings("labels", decay=1.0),
    ),
    "degree": Preset(
        "Polynomial degree",
        "(1 + K) to a power also counts combinations of fragments. Move the degree between 1 and 5.",
        "(A (B C) D)",
        "(A (B C) E)",
        Settings("ordered", decay=1.0, normalize=False, degree=2),
    ),
    "partial": Preset(
        "Partial trees and gaps",
        "Each child skipped inside a fragment costs one factor of the gap. Add another adjective.",
        "(NP D N)",
        "(NP D A N)",
        Settings("partial", decay=1.0, gap=0.5, normalize=False),
    ),
    "mutations": Preset(
        "Label mutations",
        "Tree a occurs 0.5 × 0.8 = 0.4 times in tree b. Change the scores, or remove them.",
        "(A D (B C))",
        "(A A (C C))",
        _counting("ordered", Mutations({("D", "A"): 0.5, ("B", "C"): 0.8})),
    ),
    "elastic": Preset(
        "Elastic matching",
        "An edge may stretch over X. Point at the fragments below, then switch to the ordered kernel.",
        "(A B C)",
        "(A (X B) C)",
        _counting("elastic"),
    ),
    "siblings": Preset(
        "Where stretching stops",
        "Siblings must land under different children, so tree a is not in tree b. Drag C up to A.",
        "(A B C)",
        "(A (X B C))",
        _counting("elastic"),
    ),
    "pages": Preset(
        "Web pages",
        "Wrap the list in a div: the elastic kernel still finds it. You can paste HTML under a tree.",
        "<h1></h1><ul><li><a></a><li><a></a></ul><p><img>",
        "<h1></h1><ul><li><a></a><li><a></a><li></ul><p>",
        Settings("elastic"),
    ),
    "overflow": Preset(
        "Overflow",
        "K is past the largest float64, yet the normalised value is exact. Lower λ to bring K back.",
        "(ul" + " li" * 600 + ")",
        "(ul" + " li" * 601 + ")",
        Settings("ordered", decay=1.0),
    ),
    "marking": Preset(
        "A marked node",
        "A mark makes a node's place part of the tree. In b, delete MARK and wrap the other img in one.",
        "(div (p img) (td (MARK img)))",
        "(div (p img) (td (MARK img) a))",
        Settings("ordered"),
    ),
    "extended": Preset(
        "Extended trees",
        "Tree b grafts under “it” what the word refers to. Prune the graft: the match with owl is lost.",
        "(hunts (owl the) mice)",
        "(hunts (it (owl the)) mice)",
        Settings("elastic"),
    ),
}


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise ValueError(f"there is no preset {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name]
