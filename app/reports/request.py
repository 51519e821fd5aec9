"""What a report is asked to cover, and all else that it rests on."""

from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

from app.settings import Product
from resources.translations import Labels, tr_later

Kind = Literal["listing", "tabulation", "compliance", "summary"]
Grouping = Literal["ward", "reporter"]
TITLES: Labels[Kind] = Labels(
    {
        "listing": tr_later("Line listing"),
        "tabulation": tr_later("Summary tabulation"),
        "compliance": tr_later("Compliance"),
        "summary": tr_later("Monthly summary"),
    }
)


class Request(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    product: str | None = None  # a name or a substance. Without it, every case
    since: date | None = None
    until: date | None = None  # the cut-off's day where absent
    by: Grouping = "ward"  # of the monthly summary


class CutOff(Struct, frozen=True):
    """A place in the audit trail. The trail only grows, so the cases at that place never change."""

    entry: int
    day: date


class Term(NamedTuple):
    """What a reaction is counted as."""

    name: str
    code: str | None = None  # of its MedDRA preferred term
    organ_class: str | None = None  # the primary one


class Basis(Struct, frozen=True, omit_defaults=True):
    """What a report took from the site. It is kept with the report, since a new release or register replaces it."""

    organisation: str | None = None
    register: tuple[Product, ...] = ()
    meddra: str | None = None
    has_hierarchy: bool = False
    terms: dict[str, Term] = {}  # by `Counted.line`
