"""What a reader yields for each row or file."""

from dataclasses import dataclass

from app.case.model import Case


@dataclass(frozen=True)
class Record:
    """One report as it came. `origin` says where, such as "reports.csv, row 12"."""

    case: Case
    origin: str
    # The source's ids are unique everywhere, so a report with a known id is a follow-up of that case.
    follows_up: bool = False
    # Values that could not be read. They are kept in the case's notes.
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failure:
    """A row or a whole file that could not be read. It never stops the rest."""

    origin: str
    cause: str
