"""Seeded synthetic training columns for every built-in label."""

from simon.training.synthetic.columns import generate
from simon.training.synthetic.tables import generate_tables

__all__ = ["generate", "generate_tables"]
