"""One thing on which two cases agree or differ."""

from typing import NamedTuple


class Evidence(NamedTuple):
    # The natural logarithm of how much more often duplicates show it than other pairs do. Negative speaks against.
    weight: float
    reason: str
