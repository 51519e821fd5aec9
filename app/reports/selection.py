"""The cases of one product and period, and what was left out of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

from msgspec.structs import replace

from app.case.model import Code, Drug
from app.reports.request import Basis, Request, Term
from app.reports.snapshot import SignedCase, Snapshot, Suspect
from app.reports.tables import Count, Figure
from app.settings import Product, Settings
from app.terminology import products
from app.terminology.counting import Counted, Vocabulary, key_of
from app.terminology.hierarchy import Meddra
from resources.translations import tr, tr_context, tr_later

_LEFT_OUT = {
    "nullified": tr_later("Nullified, left out"),
    "duplicate": tr_later("Duplicates, left out"),
    "closed": tr_later("Closed after signing, left out"),
}
METHOD = (
    tr_later(
        "Each case counts once, as it was last signed at the cut-off. Duplicates, nullified cases and "
        "cases that were not signed or not approved are left out."
    ),
    tr_later(
        "A case belongs to the period in which its day zero lies, and to a product where that is a "
        "suspect or interacting drug. All the reactions of such a case count, whatever their causality."
    ),
)


def basis_of(snapshot: Snapshot, settings: Settings, meddra: Meddra | None) -> Basis:
    """From today's MedDRA and register."""
    stored = Counter(term for case in snapshot.cases.values() for term, _ in case.reactions)
    terms = {}
    for each, term in Vocabulary(meddra).reactions(stored).items():
        organ_class = meddra.organ_class(term.code) if meddra else None
        terms[each.line] = Term(term.name, term.code, organ_class and organ_class.name)
    register = tuple(replace(each, reactions=()) for each in settings.products)
    return Basis(
        settings.organisation,
        register,
        meddra.version if meddra else None,
        bool(meddra and meddra.has_hierarchy),
        terms,
    )


def substances(cases: Iterable[SignedCase], register: Sequence[Product]) -> dict[Counted, Counted]:
    """What each of their suspect drugs is counted as."""
    return Vocabulary(None, register).drugs(Counter(drug.counted for case in cases for drug in case.drugs))


def product_names(snapshot: Snapshot, register: Sequence[Product]) -> list[str]:
    """What a report can be asked for: the register's products and substances, and the drugs of the signed cases."""
    suspected = substances((case for case in snapshot.cases.values() if case.counts), register).values()
    names = [name for each in register for name in (each.names[0], each.substance) if name]
    by_key = {key_of(name): name for name in (*(each.name for each in suspected), *names)}
    return [by_key[key] for key in sorted(by_key)]


def is_product(drug: Suspect, product: str, register: Sequence[Product]) -> bool:
    """A substance also finds its combinations and brands. A brand also finds a drug that names only its substance."""
    sought = key_of(product)
    if products.named(drug.name, [Product((product,))]) or sought in _parts(drug.counted.name):
        return True
    reported = Drug(drug.name, code=Code("", term=drug.counted.name), authorisation_number=drug.authorisation_number)
    return any(
        sought in (*map(key_of, each.names), *_parts(each.substance or ""))
        for each in products.products_of(reported, register)
    )


def _parts(substance: str) -> list[str]:
    return [key_of(each) for each in (substance, *substance.split("+")) if each.strip()]


@dataclass(frozen=True)
class Selection:
    request: Request
    snapshot: Snapshot
    basis: Basis

    @property
    def until(self) -> date:
        return self.request.until or self.snapshot.cut_off.day

    def in_period(self, day: date) -> bool:
        return (self.request.since or date.min) <= day <= self.until

    def is_about(self, drugs: Sequence[Suspect]) -> bool:
        return not self.request.product or any(map(self._matches, drugs))

    @cached_property
    def _matches(self) -> Callable[[Suspect], bool]:
        product, register = self.request.product or "", self.basis.register
        counted = substances(self.snapshot.cases.values(), register)

        @cache
        def matches(drug: Suspect) -> bool:
            readings = (drug, replace(drug, counted=counted.get(drug.counted, drug.counted)))
            return any(is_product(each, product, register) for each in readings)

        return matches

    @cached_property
    def of_product(self) -> list[SignedCase]:
        """Of any day and standing, oldest first."""
        found = (case for case in self.snapshot.cases.values() if self.is_about(case.drugs))
        return sorted(found, key=lambda case: (case.day, case.number))

    @cached_property
    def cumulative(self) -> list[SignedCase]:
        return [case for case in self.of_product if case.counts and case.day <= self.until]

    @cached_property
    def interval(self) -> list[SignedCase]:
        return [case for case in self.cumulative if self.in_period(case.day)]

    def term(self, reaction: Counted) -> Term:
        return self.basis.terms[reaction.line]

    def terms(self, case: SignedCase) -> dict[Term, bool]:
        """Each once, with whether it is serious. Two wordings of one term are one reaction, and the graver stands."""
        found: dict[Term, bool] = {}
        for reaction, serious in case.reactions:
            term = self.term(reaction)
            found[term] = serious or found.get(term, False)
        return found

    def counts(self) -> list[Count]:
        cases = self.interval
        return [
            Count(tr("Cases in the period"), Figure.of(case.number for case in cases)),
            Count(tr_context("table", "Serious"), Figure.of(case.number for case in cases if case.criteria)),
            Count(
                tr_context("table", "Fatal"),
                Figure.of((case.number for case in cases if "death" in case.criteria), alarming=True),
            ),
            Count(tr_context("table", "Not serious"), Figure.of(case.number for case in cases if not case.criteria)),
        ]

    def remarks(self, cumulative: bool = False) -> list[Count]:
        cases = [c for c in self.of_product if (c.day <= self.until if cumulative else self.in_period(c.day))]
        found = {
            tr("Not signed yet, of any product or period"): self.snapshot.unsigned,
            **{tr(label): [c.number for c in cases if c.standing == standing] for standing, label in _LEFT_OUT.items()},
            tr("Under review again, counted as last signed"): [c.number for c in cases if c.standing == "reopened"],
            tr("No day zero, placed by the day of import"): [
                c.number for c in cases if c.counts and not c.has_day_zero
            ],
        }
        return [Count(label, Figure.of(numbers)) for label, numbers in found.items() if numbers]
