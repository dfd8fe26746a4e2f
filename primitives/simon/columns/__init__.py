"""From the cells of a column to its annotation."""
