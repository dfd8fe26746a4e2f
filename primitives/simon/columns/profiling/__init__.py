"""Mergeable value counts, samples and statistics of columns."""
