"""Why a kernel value, or a prediction, is what it is.

`pairs` opens up C(a, b), `shared` finds the heaviest fragments and `prediction` explains a model.
To follow the search for fragments, read alphabet, bounds, space and search, in that order.
"""

from .linear import LinearForm, linear_form
from .logs import Number
from .pairs import Arithmetic, arithmetic, node_matrix
from .places import Places
from .prediction import Evidence, Explanation, explain
from .shared import SharedFragment, TopFragments, top_fragments

__all__ = [
    "Arithmetic",
    "Evidence",
    "Explanation",
    "LinearForm",
    "Number",
    "Places",
    "SharedFragment",
    "TopFragments",
    "arithmetic",
    "explain",
    "linear_form",
    "node_matrix",
    "top_fragments",
]
