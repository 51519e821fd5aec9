"""The named rules that give spans their values. See `docs/reference/values.md`."""

from inference.values.dates import ORDER_OF_LANGUAGE, read_date
from inference.values.dispatch import read_value, with_values
from inference.values.terms import ROUTES

__all__ = ["ORDER_OF_LANGUAGE", "ROUTES", "read_date", "read_value", "with_values"]
