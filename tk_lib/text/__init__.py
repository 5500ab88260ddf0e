"""Paragraphs: parsed sentences, the arcs between them, and the forests that kernels compare."""

import lazy_loader

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
