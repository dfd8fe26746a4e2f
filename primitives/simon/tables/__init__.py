"""Reads files and frames as Arrow columns."""
