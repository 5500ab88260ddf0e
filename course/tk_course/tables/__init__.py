"""The lessons' tables and plots. `table` and `style` give them one look; the other modules fill them."""

from .steps import each
from .table import Table

__all__ = ["Table", "each"]
