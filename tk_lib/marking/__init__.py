"""Node marking: learn which nodes of a tree are wanted."""

from .kernels import MARK, AnchoredKernel, MarkedTreeKernel, mark
from .marker import NodeMarker

__all__ = ["MARK", "AnchoredKernel", "MarkedTreeKernel", "NodeMarker", "mark"]
