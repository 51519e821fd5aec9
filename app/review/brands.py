"""Suggests that a brand and its substance are one drug, where a report names both."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from app.terminology.codebook import Codebook, Question
from inference.analysis import Entity, Extraction, Relation
from inference.text.folding import fold_words

SOURCE = "dictionary"
# A drug in one of these roles was taken at another time, and may well have been another product.
_APART = ("past", "treatment")


def twins(names: Iterable[str], codebook: Codebook) -> dict[str, str]:
    """The substance for a brand and the brand for a substance, by folded name.

    Two brands of one substance stay two drugs: they may be an overdose, or a switch.
    """
    written = {fold_words(name): name for name in names} if codebook.codings else {}
    brands = defaultdict(list)
    for folded, name in written.items():
        code = codebook.sure(Question("drug", name))
        if code and (substance := fold_words(code.term)) != folded and substance in written:
            brands[substance].append(folded)
    pairs = [(substance, found[0]) for substance, found in brands.items() if len(found) == 1]
    return {one: written[other] for pair in pairs for one, other in (pair, pair[::-1])}


def drug_mentions(found: Extraction, text: str) -> list[tuple[int, Entity, str]]:
    """Each with its place among the entities, and its words."""
    drugs = ((at, each) for at, each in enumerate(found.entities) if each.type == "drug" and each.occurred)
    return [(at, each, each.words(text)) for at, each in drugs]


def with_links(found: Extraction, text: str, twin_of: dict[str, str]) -> Extraction:
    """The links are suggestions like the model's, so the reviewer accepts or rejects them in the same way."""
    if not twin_of:
        return found
    first: dict[tuple[str, str | None], int] = {}
    links, later = [], {each.head for each in found.relations if each.type == "same_as"}
    for at, entity, words in sorted(drug_mentions(found, text), key=lambda each: each[1].start):
        name, when = fold_words(words), entity.role if entity.role in _APART else None
        earlier = first.get((fold_words(twin_of.get(name)), when))
        if first.setdefault((name, when), at) == at and earlier is not None and at not in later:
            links.append(Relation("same_as", at, earlier, SOURCE))
    return replace(found, relations=(*found.relations, *links))
