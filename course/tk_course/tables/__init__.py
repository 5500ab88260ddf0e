"""The lessons' tables and plots. `table` and `style` give them one look; the other modules fill them."""

from .table import Table

__all__ = ["Table"]
