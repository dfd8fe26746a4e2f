"""Text and HTML from plain data: the dictionary form of an annotation, and column previews."""
