"""The named rules that give spans their values. See `docs/reference/values.md`."""

from inference.values.dates import read_date
from inference.values.dispatch import read_value, with_values
from inference.values.terms import ROUTES

__all__ = ["ROUTES", "read_date", "read_value", "with_values"]
