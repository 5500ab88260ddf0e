"""Why a kernel value, or a prediction, is what it is.

`pairs` opens up C(a, b), `shared` lists the heaviest fragments and `prediction` explains a model.
To follow the search for fragments, read `alphabet`, `counting` and `beam`, in that order.
"""

from .linear import LinearForm as LinearForm
from .linear import linear_form as linear_form
from .pairs import Arithmetic as Arithmetic
from .pairs import arithmetic as arithmetic
from .pairs import node_matrix as node_matrix
from .places import Places as Places
from .prediction import Evidence as Evidence
from .prediction import Explanation as Explanation
from .prediction import Part as Part
from .prediction import explain as explain
from .shared import SharedFragment as SharedFragment
from .shared import TopFragments as TopFragments
from .shared import top_fragments as top_fragments
