"""The kernels that users call."""

from .base import Kernel, ProductKernel, SumKernel
from .block import Block
from .cosines import VectorSimilarity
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
from .wrappers import ForestKernel, PolynomialKernel

__all__ = [
    "BagOfLabelsKernel",
    "Block",
    "ElasticTreeKernel",
    "ForestKernel",
    "Kernel",
    "Mutations",
    "OrderedTreeKernel",
    "PartialTreeKernel",
    "PolynomialKernel",
    "PrecomputedKernel",
    "ProductKernel",
    "SimilarityTable",
    "SubsetTreeKernel",
    "SubtreeKernel",
    "SumKernel",
    "TreeKernel",
    "VectorSimilarity",
]
