"""Gathers the mentions of one drug, reaction or condition, with its imported block, into one item."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from app.case.model import Case
from app.review.items import Item, Overrides
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan, ReviewedSpans
from inference.coding.thesaurus import equivalents
from inference.text.folding import fold_key, fold_words

SECTION_OF = {
    "ade": "reactions",
    "drug": "drugs",
    "disease": "history",
    "test_name": "tests",
    "causality": "assessments",
}
_GENERIC = {"vaccine", "vaccines", "vaccination", "vax", "shot", "the"}


def group_mentions(
    section: str, case: Case, all_spans: ReviewedSpans, overrides: Overrides, apart: set[str], twins: dict[str, str]
) -> list[Item]:
    """`apart` holds the mentions that the reviewer has said are not the same as an earlier one.

    `twins` leads from a brand to its substance and back, by which a mention finds its imported drug.
    """
    items = [Item(section, [f"{section}.{index}"], part) for index, part in enumerate(getattr(case, section))]
    if not (overrides.items or all_spans.by_id):
        return items
    items += [
        Item(section, [name]) for name in sorted(overrides.items, key=_number) if name.startswith(f"{section}.new")
    ]
    items = [item for item in items if overrides.items.get(item.ids[0]) != "removed" and "+" not in item.ids[0]]
    mentions = [m for m in all_spans.by_id.values() if SECTION_OF.get(m.entity.type) == section and m.entity.occurred]
    # A test taken twice is two tests, and each causality sentence is its own assessment.
    if section in ("tests", "assessments") or not mentions:
        return items + [Item(section, [span.id], mentions=[span]) for span in mentions]

    def typed(ids: list[str], name: str) -> str:
        return str(decision.value or "") if (decision := overrides.of(ids, name)) else ""

    named: dict[str, list[Item]] = defaultdict(list)
    sites: dict[str, str] = {}
    for item in items:
        for name in filter(None, (getattr(item.imported, "name", ""), typed(item.ids, "name"))):
            named[_folded(name)].append(item)
    listed = {name: found[0] for name, found in named.items()} if section == "drugs" else {}
    imported = {equivalents(name): item for item in items[::-1] if (name := getattr(item.imported, "name", ""))}
    listed_words = [(set(name.split()), item) for name, item in listed.items()]

    def alike(span: ReviewedSpan, name: str) -> Iterator[Item]:
        """The likeliest first. Most mentions are settled by a link, and never ask."""
        wordings = [] if span.entity.episode else dict.fromkeys([name, *_other_wordings(span, all_spans)])
        for each in wordings:
            yield from named[each] + _containing(each, listed_words)
        if twins:
            yield from (item for item in named[_folded(twins.get(fold_words(span.words), ""))] if item.imported)
        # A coded term such as "Pyrexia" and the narrative's "fever" are one reaction.
        yield from (imported[key] for key in map(equivalents, wordings if imported else ()) if key in imported)

    item_of: dict[str, Item] = {}
    for span in mentions:
        name = _folded(typed([span.id], "name") or span.name)
        # Where the case model has grouped the mentions, it has weighed their sites already.
        parts = [] if span.entity.name else all_spans.heads([span], "attribute_of")
        site = " ".join(_folded(m.words) for m in parts if m.type == "body_site")
        same = [
            item_of[m.id] for m in all_spans.tails([span], "same_as") if m.id in item_of and _holds(all_spans, span, m)
        ]
        options = chain(same, (item for item in alike(span, name) if not (span.id in apart and item.mentions)))
        # Bleeding from the nose and from the stomach are two reactions.
        item = next((o for o in options if not site or sites.get(o.ids[0], site) == site), None) or Item(section)
        if not item.ids:
            items.append(item)
        item.ids.append(span.id)
        item.mentions.append(span)
        item_of[span.id] = item
        if not any(known is item for known in named[name]):
            named[name].append(item)
        if site:
            sites[item.ids[0]] = site
    return items


def _other_wordings(first: ReviewedSpan, all_spans: ReviewedSpans) -> list[str]:
    """An imported block may be called by any of the wordings that the case model has joined, or by its name."""
    if not first.entity.name:
        return []
    joined = (words for span in (first, *all_spans.heads([first], "same_as")) for words in (span.name, span.words))
    return [_folded(words) for words in (*joined, first.entity.name)]


def _holds(all_spans: ReviewedSpans, later: ReviewedSpan, earlier: ReviewedSpan) -> bool:
    """A mere suggestion never joins two things that were accepted apart."""
    return all_spans.links[ReviewedLink("same_as", later.id, earlier.id)] == "accepted" or "suggested" in (
        later.state,
        earlier.state,
    )


def _containing(name: str, listed: list[tuple[set[str], Item]]) -> list[Item]:
    """The one imported drug whose name holds all these words, as "COVID19 (MODERNA)" holds "Moderna vaccine"."""
    words = set(name.split()) - _GENERIC if listed else None
    found = [item for full, item in listed if words and words <= full]
    return found if len(found) == 1 else []


@lru_cache(maxsize=8192)
def _folded(name: str) -> str:
    """British and American spellings are one: "diarrhoea" is "diarrhea"."""
    spelt = re.sub(r"[ao]e(?=\w)", "e", fold_key(name))
    return " ".join(re.findall(r"\w+", re.sub(r"(?<=\w)[- ](?=\d)", "", spelt)))


def _number(name: str) -> tuple[int, str]:
    return len(name), name
