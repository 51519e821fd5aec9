"""What the dictionaries propose for each wording. A workspace stores this once, for every case that uses the words."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from app.case.model import Code
from inference.text.folding import fold_key

# The kind of a question that asks what has become of a MedDRA code.
MEDDRA_CODE = "meddra"
# The kind of a question about the name of a test, which the dictionaries of reactions answer.
TEST = "test"
_KEY_CHARACTERS = 300
# Where a central European authorisation holds.
_EEA = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IS IT LI LT LU LV MT NL NO PL PT RO SE SI SK".split()  # noqa: SIM905


class Question(NamedTuple):
    kind: str  # of dictionary, or MEDDRA_CODE or TEST
    wording: str

    @property
    def dictionary(self) -> str:
        """The kind of dictionary that answers it."""
        return "reaction" if self.kind == TEST else self.kind

    @property
    def key(self) -> str:
        return f"{self.kind}/{fold_key(self.wording)[:_KEY_CHARACTERS]}"


def lies_in(country: str, region: str) -> bool:
    return country == region or (region == "EU" and country in _EEA)


class Authorisation(Struct, frozen=True, array_like=True):
    number: str
    country: str | None

    def holds_in(self, country: str) -> bool:
        return self.country is None or lies_in(country, self.country)


class Coding(Struct, frozen=True, omit_defaults=True):
    candidates: tuple[Code, ...] = ()
    automatic: bool = False  # the first needs no look
    # Of the site's own products that have this name.
    authorisations: tuple[Authorisation, ...] = ()

    @property
    def sure(self) -> Code | None:
        return self.candidates[0] if self.automatic else None

    def with_choice(self, code: Code, standing: bool) -> "Coding":
        """A standing choice is the site's code for the wording. One case's choice never displaces a sure code."""
        first = (code,) if standing or not self.automatic else (self.candidates[0], code)
        candidates = tuple(dict.fromkeys((*first, *self.candidates)))
        return replace(self, candidates=candidates, automatic=standing or self.automatic)


class Edition(Struct, frozen=True):
    """Counts the changes that outdate stored codings. At 0 the site has never had a dictionary or a product."""

    number: int = 0
    dictionaries: int = 0  # the number at which they last changed
    kinds: tuple[str, ...] = ()  # that have a dictionary, with MEDDRA_CODE where a release is loaded


class Codebook(Struct, frozen=True):
    """The codings that one case needs, by the keys of its questions."""

    edition: Edition = Edition()
    codings: dict[str, Coding] = {}

    def sure(self, question: Question) -> Code | None:
        return coding.sure if self.codings and (coding := self.codings.get(question.key)) else None
