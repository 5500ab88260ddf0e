"""The kernels that users call."""

from .base import Kernel, ProductKernel, SumKernel
from .cosines import VectorSimilarity
from .precomputed import PrecomputedKernel
from .prepared import Block
from .records import FieldKernel, PairKernel, VectorKernel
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
from .words import word_similarity
from .wrappers import ForestKernel, PolynomialKernel

__all__ = [
    "BagOfLabelsKernel",
    "Block",
    "ElasticTreeKernel",
    "FieldKernel",
    "ForestKernel",
    "Kernel",
    "Mutations",
    "OrderedTreeKernel",
    "PairKernel",
    "PartialTreeKernel",
    "PolynomialKernel",
    "PrecomputedKernel",
    "ProductKernel",
    "SimilarityTable",
    "SubsetTreeKernel",
    "SubtreeKernel",
    "SumKernel",
    "TreeKernel",
    "VectorKernel",
    "VectorSimilarity",
    "word_similarity",
]
