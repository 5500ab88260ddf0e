"""Tree kernels: exact, fast, and small enough to read."""

import lazy_loader

from .common import stored

# The public names are listed in __init__.pyi. Each loads on first use, which keeps start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name != "distributed"]  # so that `import *` needs no Dask
stored.register_old_modules()
