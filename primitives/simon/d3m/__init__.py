"""SIMON's D3M primitives and the pipelines that use them. No other package imports d3m."""

from simon.errors import require_extra

with require_extra("d3m"):
    import d3m  # noqa: F401
