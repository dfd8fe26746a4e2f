"""Document classification: reading, scoring and label selection."""
