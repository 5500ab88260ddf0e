"""Node marking learns which nodes of a tree are wanted. Extraction uses it to read values from pages."""

from ..kernels.similarity import MARK
from .extractor import Extractor, to_csv
from .fields import Trace
from .kernels import AnchoredKernel, MarkedTreeKernel, mark
from .marker import NodeMarker, f1_of_marks
from .nearby import NearbyKernel
from .outline import Outline, Place, as_outlines
from .place import PlaceKernel

__all__ = [
    "MARK",
    "AnchoredKernel",
    "Extractor",
    "MarkedTreeKernel",
    "NearbyKernel",
    "NodeMarker",
    "Outline",
    "Place",
    "PlaceKernel",
    "Trace",
    "as_outlines",
    "f1_of_marks",
    "mark",
    "to_csv",
]
