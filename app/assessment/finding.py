"""Something that the reviewer should see before signing off."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Finding:
    message: str
    # Where it is put right: a key of fields.FIELDS or "seriousness", which item of a list, and the field or criterion.
    # Under "dosages", `index` is the drug's.
    section: str | None = None
    index: int | None = None
    field: str | None = None
    level: Literal["stop", "warn", "note"] = "warn"


@dataclass(frozen=True)
class Answer(Generic[T]):
    """A proposal with its reason. `None` is "unknown"."""

    value: T | None
    reason: str
