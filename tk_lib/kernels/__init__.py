"""The kernels that users call."""

from .base import Kernel
from .combined import ForestKernel, PolynomialKernel, SumKernel
from .precomputed import PrecomputedKernel
from .similarity import Mutations, SimilarityTable
from .trees import (
    BagOfLabelsKernel,
    ElasticTreeKernel,
    OrderedTreeKernel,
    PartialTreeKernel,
    SubsetTreeKernel,
    SubtreeKernel,
    TreeKernel,
)

__all__ = [
    "BagOfLabelsKernel",
    "ElasticTreeKernel",
    "ForestKernel",
    "Kernel",
    "Mutations",
    "OrderedTreeKernel",
    "PartialTreeKernel",
    "PolynomialKernel",
    "PrecomputedKernel",
    "SimilarityTable",
    "SubsetTreeKernel",
    "SubtreeKernel",
    "SumKernel",
    "TreeKernel",
]
