"""Marking hand-ins: what a lab asks, whose notebook is whose, and what each answer earns."""
