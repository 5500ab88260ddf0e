"""Tree kernels: exact, fast, and small enough to read."""

import gc
import sys

import lazy_loader

from .common import stored

# The public names are listed in __init__.pyi. Each loads on first use, which keeps start-up short.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
stored.register_old_modules()


def __getattr__(name: str) -> object:
    """Pause the garbage collector while a name loads: it would take a quarter of scikit-learn's import."""
    if "sklearn" in sys.modules or not gc.isenabled() or gc.get_freeze_count():
        return _load(name)
    gc.disable()
    try:
        found = _load(name)
        if wide := sys.modules.get("tk_lib.engine.wide"):  # numba imports much more on its first call
            wide.fits(wide.np.zeros((1, 1)))
        return found
    finally:
        if "sklearn" in sys.modules:
            gc.freeze()  # these two calls file all objects as old, so the next collection does not walk them
            gc.unfreeze()
        gc.enable()
