"""Node marking: learn which nodes of a tree are wanted."""

from ..kernels.similarity import MARK
from .kernels import AnchoredKernel, MarkedTreeKernel, mark
from .marker import NodeMarker, f1_of_marks
from .place import PlaceKernel

__all__ = ["MARK", "AnchoredKernel", "MarkedTreeKernel", "NodeMarker", "PlaceKernel", "f1_of_marks", "mark"]
