"""A dictionary as the workspace stores it."""

from typing import Literal

from msgspec import Struct

from app.case.model import Code

Kind = Literal["reaction", "drug"]
KINDS: tuple[Kind, ...] = ("reaction", "drug")


class Term(Struct, frozen=True, array_like=True, gc=False):
    name: str  # of a drug, its substance
    code: str | None = None
    synonyms: tuple[str, ...] = ()  # further wordings that lead to it, such as brand names
    group: str | None = None  # MedDRA's preferred term, by its code


class Dictionary(Struct, frozen=True):
    name: str
    kind: Kind
    version: str | None
    terms: tuple[Term, ...]
    meddra: str | None = None  # the MedDRA version, where the codes are MedDRA's

    def code(self, term: Term) -> Code:
        if self.meddra and term.code:
            return Code("MedDRA", term.code, term.name, self.meddra)
        return Code(self.name, term.code, term.name, self.version)
