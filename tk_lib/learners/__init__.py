"""The estimators that learn from a kernel's values."""
