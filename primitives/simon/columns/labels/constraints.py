"""The constraints, patterns and compatible labels that several specs share."""

from simon.columns.labels.spec import Constraint

NOT_NUMERIC = Constraint(lambda statistics: ~statistics.is_numeric, "the cells are numbers")

WORDS_PATTERN = r"[^@]*[^\d\s.,@+-][^@]*"

CODE_COMPANIONS = ("categorical",)
NAME_COMPANIONS = ("categorical", "text")

NUMBERED_KEY_ROLES = ("key", "code", "digits")
