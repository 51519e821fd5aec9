"""A dictionary as the workspace stores it."""

from typing import Literal

from msgspec import Struct

from app.case.model import Code

Kind = Literal["reaction", "drug"]
KINDS: tuple[Kind, ...] = ("reaction", "drug")
# How the name of a MedDRA release begins. Its language follows.
RELEASE_NAME = "MedDRA ("


class Term(Struct, frozen=True, array_like=True, gc=False):
    name: str  # of a drug, its substance
    code: str | None = None
    synonyms: tuple[str, ...] = ()  # further wordings that lead to it, such as brand names
    group: str | None = None  # MedDRA's preferred term, by its code


class Branch(Struct, frozen=True, array_like=True, gc=False):
    """One way from a preferred term up to an organ class, by codes."""

    preferred: str
    high_level: str
    group: str
    organ_class: str
    primary: bool


class Query(Struct, frozen=True, omit_defaults=True):
    """A standardised MedDRA query. It lists preferred terms by their codes."""

    code: str
    name: str
    narrow: tuple[str, ...] = ()
    broad: tuple[str, ...] = ()  # those that a broad search adds to the narrow ones
    children: tuple[str, ...] = ()
    algorithm: str | None = None


class Release(Struct, frozen=True):
    """What a MedDRA release holds beyond its current terms."""

    retired: tuple[Term, ...] = ()
    names: dict[str, str] = {}  # of the levels above the preferred term, by code
    branches: tuple[Branch, ...] = ()
    queries: tuple[Query, ...] = ()


class Dictionary(Struct, frozen=True):
    name: str
    kind: Kind
    version: str | None
    terms: tuple[Term, ...]
    meddra: str | None = None  # the MedDRA version, where the codes are MedDRA's
    release: Release = Release()

    @property
    def is_release(self) -> bool:
        """A whole MedDRA release, and not a list that only borrows some of its codes."""
        return self.name.startswith(RELEASE_NAME) and bool(self.meddra)

    def code(self, term: Term) -> Code:
        if self.meddra and term.code:
            return Code("MedDRA", term.code, term.name, self.meddra, term.group)
        return Code(self.name, term.code, term.name, self.version)
