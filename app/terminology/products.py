"""The site's register of its own products: what a row must hold, and which row a reported drug is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import asdict, replace

from app.case.model import Code, Drug
from app.errors import UserError
from app.settings import Product
from app.terminology.codebook import Authorisation, Coding
from inference.text.folding import fold_words
from resources.translations import for_storage, tr

SYSTEM = for_storage("Product register")
_NUMBER_CHARACTERS = 35
# A strength, and whatever follows it. A bare number may be part of a name, as in "Prevenar 13".
_STRENGTH = re.compile(r" ?(?<!\d)\d+(?: \d+)? ?(?:mg|g|mcg|ug|μg|ml|iu|ui)\b.*")


def named(wording: str, products: Sequence[Product]) -> list[Product]:
    """Those that have this name. Where none has, those that have it without the strength."""
    for name in (folded := fold_words(wording), _STRENGTH.sub("", folded)):
        if found := _having("name", name, products):
            return found
    return []


def coding(wording: str, products: Sequence[Product]) -> Coding:
    """A substance alone gets no authorisation, since another company's product may be meant."""
    own, folded = named(wording, products), fold_words(wording)
    found = own or _having("substance", folded, products)
    substances = {fold_words(each.substance): Code(SYSTEM, term=each.substance) for each in found if each.substance}
    authorisations = (
        Authorisation(each.authorisation_number, each.authorisation_country)
        for each in own
        if each.authorisation_number and not is_substance(wording, each)
    )
    return Coding(tuple(substances.values()), len(substances) == 1, tuple(dict.fromkeys(authorisations)))


def is_substance(wording: str, product: Product) -> bool:
    return fold_words(wording) == fold_words(product.substance)


def products_of(drug: Drug, products: Sequence[Product]) -> list[Product]:
    """What a case's drug may be: by its authorisation, else by its name, else by its substance."""
    substance = drug.code.term or "" if drug.code else ""
    by_name = named(drug.name, products)
    number = drug.authorisation_number
    return (
        [
            each
            for each in by_name or _having("number", number, products)
            if number and each.authorisation_number == number
        ]
        or by_name
        or named(substance, products)
        or _having("substance", fold_words(substance or drug.name), products)
    )


def listed(text: str) -> tuple[str, ...]:
    """The parts of a cell or a field that lists several things, each once."""
    parts = (" ".join(each.split()).lstrip("-*• ") for each in re.split(r"[;|\r\n]", text))
    return tuple(dict.fromkeys(filter(None, parts)))


def check(product: Product) -> None:
    if not product.names:
        raise UserError(tr("A product needs a name."))
    name, number = product.names[0], product.authorisation_number
    if product.reactions and not product.label_version:
        raise UserError(tr("The label of {name} needs its version.", name=name))
    if number and not product.authorisation_country:
        raise UserError(
            tr("The authorisation of {name} needs its country, without which E2B does not take it.", name=name)
        )
    if number and len(number) > _NUMBER_CHARACTERS:
        raise UserError(
            tr("The authorisation number of {name} has more than the 35 characters that E2B takes.", name=name)
        )


def identity(product: Product) -> tuple[str | None, ...]:
    return fold_words(product.names[0]), product.authorisation_country, product.authorisation_number


def as_worded(products: Sequence[Product]) -> list[Product]:
    """Without the codes of their labels."""
    return [replace(each, reactions=tuple(replace(r, code=None) for r in each.reactions)) for each in products]


def without_labels(products: Sequence[Product]) -> list[Product]:
    """All that coding a drug reads of them."""
    return [replace(each, label_version=None, reactions=()) for each in products]


def merged(old: Sequence[Product], new: Sequence[Product]) -> tuple[Product, ...]:
    """A new row replaces what it states of the same product, or of a label that was kept under its name alone."""
    found = {identity(each): each for each in old}
    for product in new:
        name, *_ = key = identity(product)
        if before := found.get(key) or found.pop((name, None, None), None):
            codes = {each.wording: each.code for each in before.reactions}
            reactions = tuple(replace(each, code=codes.get(each.wording) or each.code) for each in product.reactions)
            stated = asdict(replace(product, reactions=reactions))
            product = replace(before, **{field: value for field, value in stated.items() if value})
        found[key] = product
    return tuple(found.values())


def _having(what: str, value: str | None, products: Sequence[Product]) -> list[Product]:
    return list(_index(_Register(tuple(products))).get((what, value), ())) if value and products else []


@dataclass(frozen=True)
class _Register:
    """A key for one very tuple, since comparing a large register would take as long as searching it."""

    products: tuple[Product, ...]

    def __hash__(self) -> int:
        return id(self.products)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Register) and other.products is self.products


@lru_cache(maxsize=4)
def _index(register: _Register) -> dict[tuple[str, str | None], list[Product]]:
    found = defaultdict(list)
    for each in register.products:
        names = {("name", fold_words(name)) for name in each.names}
        for key in (*names, ("substance", fold_words(each.substance)), ("number", each.authorisation_number)):
            found[key].append(each)
    return found
