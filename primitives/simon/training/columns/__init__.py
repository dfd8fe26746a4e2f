"""Training of column models."""
