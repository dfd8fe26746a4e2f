"""The HTML report: an annotation together with previews of the table's values."""
