"""What a drug or a reaction is counted as: its substance or preferred term where it has one, or else its wording."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from app.case.model import Code
from app.settings import Product
from app.terminology import products
from app.terminology.hierarchy import Meddra
from inference.text.folding import fold_key, fold_words
from inference.text.rule_files import word_list

_SALTS = frozenset(word_list("salts"))


class Counted(NamedTuple):
    name: str
    code: str | None = None  # of a MedDRA preferred term

    @classmethod
    def of(cls, wording: str, code: Code | None) -> Self:
        """As a case has it. A lowest-level term keeps its own name, since a case does not hold its preferred term's."""
        name = " ".join(((code and code.term) or wording).split())
        return cls(name, (code.preferred or code.code) if code and code.system == "MedDRA" else None)

    @classmethod
    def from_line(cls, line: str) -> Self:
        name, _, code = line.partition("\t")
        return cls(name, code or None)

    @property
    def line(self) -> str:
        return f"{self.name}\t{''.join(self.code.split())}" if self.code else self.name

    @property
    def key(self) -> str:
        return key_of(self.name)


@lru_cache(maxsize=1 << 15)
def key_of(name: str) -> str:
    return fold_words(name) or fold_key(name)


def as_lines(found: Iterable[Counted]) -> str:
    return "\n".join(dict.fromkeys(each.line for each in found if each.name))


class Vocabulary:
    """Joins what is stored by today's MedDRA and register, so a case that was signed before them counts with the rest.

    Each method takes how often each stored term occurs, and gives what each is counted as.
    """

    def __init__(self, meddra: Meddra | None = None, register: Sequence[Product] = ()) -> None:
        self.meddra, self.register = meddra, register

    def drugs(self, stored: Mapping[Counted, int]) -> dict[Counted, Counted]:
        def substance(drug: Counted) -> Counted:
            code = products.coding(drug.name, self.register).sure if self.register else None
            return Counted.of(drug.name, code)

        read = {each: substance(each) for each in stored}
        known = {term.key: term for term in read.values()}
        return _joined(stored, {each: known.get(without_salt(term.key) or "", term) for each, term in read.items()})

    def reactions(self, stored: Mapping[Counted, int]) -> dict[Counted, Counted]:
        return _joined(stored, {each: self._preferred(each) for each in stored})

    def _preferred(self, reaction: Counted) -> Counted:
        if not self.meddra:
            return reaction
        named = None if reaction.code else self.meddra.named(reaction.name)
        term = self.meddra.preferred(named.code if named else reaction.code)
        return Counted(term.term, term.code) if term and term.term else reaction


def without_salt(key: str) -> str | None:
    """FAERS names a substance with its salt. None where there is none, or it is the drug, as in magnesium sulfate."""
    words = key.split()
    while len(words) > 1 and words[-1] in _SALTS:
        words.pop()
    return None if (base := " ".join(words)) == key or base in _SALTS else base


def _joined(stored: Mapping[Counted, int], read: Mapping[Counted, Counted]) -> dict[Counted, Counted]:
    """Those of one code are one, and a wording joins the code that has its name. The commonest spelling names them."""
    counts = Counter[Counted]()
    for each, term in read.items():
        counts[term] += stored[each]
    by_code: dict[str, Counted] = {}
    by_name: dict[str, Counted] = {}
    for term in sorted(counts, key=lambda each: (not each.code, -counts[each], each.name)):
        by_name.setdefault(term.key, by_code.setdefault(term.code, term) if term.code else term)
    return {each: by_code[term.code] if term.code else by_name[term.key] for each, term in read.items()}
