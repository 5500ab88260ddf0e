"""Two small sets of paragraphs. Neither is real text: one is model-written, the other generated."""

from .rentals import landlord_or_tenant
from .written import design_or_meta

__all__ = ["design_or_meta", "landlord_or_tenant"]
