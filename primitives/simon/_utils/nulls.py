"""Recognizes the null values of Python, NumPy and pandas, without importing pandas."""

from decimal import Decimal
from typing import Any

import numpy as np


def is_null(value: Any) -> bool:
    if isinstance(value, (float, np.floating, np.datetime64, np.timedelta64)):
        return bool(value != value)
    if isinstance(value, Decimal):
        return value.is_nan()
    return value is None or type(value).__name__ in ("NAType", "NaTType")
