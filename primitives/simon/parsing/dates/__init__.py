"""Dates, timestamps and times of day."""
