"""Downloading real tables, proposing labels for their columns, and reading corrected labels."""

from simon.training.labelling.corrections import read_sheet

__all__ = ["read_sheet"]
