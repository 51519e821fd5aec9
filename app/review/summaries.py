"""A block of the case in a line of words. It leaves out no value, since what is accepted must have been seen."""

from collections.abc import Iterator

from app.case.fields import FIELDS, format_value
from app.review.decisions import Change
from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan
from app.review.state import Review
from app.review.wording import spoken

# Values that would say nothing without a word before them.
_PREFIXES = {
    "start": "from",
    "end": "to",
    "indication": "for",
    "lot": "lot",
    "duration": "for",
    "code": "coded as",
    "cause_code": "coded as",
    "indication_code": "coded as",
}
_NAMED = (
    "day_zero",
    "latest_information",
    "received",
    "onset",
    "birth_date",
    "last_menstrual_period",
    "death_date",
    "gestation",
)
_PARAGRAPH = 120
_RELATED = {
    "signs": "signs",
    "suspected_drugs": "suspected drug",
    "evidence": "evidence",
    "alternative_causes": "other cause",
}


def summary(item: Item, but: tuple[str, ...] = ()) -> str:
    """Every value that the item's title does not give, except the fields `but`."""
    return " · ".join(filter(None, (_also(item), *_values(item, ("name", "site", *but)), related(item, but))))


def other_wordings(item: Item) -> list[ReviewedSpan]:
    """A mention of each other wording that was taken for the same thing, so that a wrong join hides nothing."""
    name = item.name.casefold()
    return list({s.words.casefold(): s for s in item.mentions[::-1] if s.words.casefold() not in name}.values())[::-1]


def _also(item: Item) -> str:
    others = [span.words for span in other_wordings(item)] if item.name else []
    return f"also “{'”, “'.join(others)}”" * bool(others)


def related(item: Item, but: tuple[str, ...] = ()) -> str:
    return " · ".join(
        f"{_RELATED[name]}: {', '.join(names)}" for name, names in item.related.items() if names and name not in but
    )


def changed_blocks(review: Review, change: Change) -> list[Item]:
    """The blocks that this change would add to the case or alter, as they would then be exported."""
    before = {each: _whole(item) for items in review.accepted_items.values() for item in items for each in item.ids}
    after = [item for items in review.after(change).accepted_items.values() for item in items]
    return [item for item in after if _whole(item) not in map(before.get, item.ids)]


def _whole(item: Item) -> list[str]:
    return [item.title, *map(summary, (item, *item.dosages))]


def _values(item: Item, but: tuple[str, ...]) -> Iterator[str]:
    for spec in FIELDS[item.section]:
        if spec.name in but or (value := item.value(spec.name)) is None:
            continue
        if spec.kind == "flag":
            yield f"{spec.label.lower()}{': no' * (not value)}"
        elif spec.kind == "paragraph":  # typed or imported, or a sentence that is marked in the narrative
            yield value[:_PARAGRAPH] + "…" * (len(value) > _PARAGRAPH)
        elif spec.name == "text":
            yield f"“{value}”" * (value != format_value(item.value("dose")))
        elif spec.name != "value" or format_value(value) not in (item.value("result") or ""):
            prefix = spec.label.lower() if spec.name in _NAMED else _PREFIXES.get(spec.name, "")
            yield f"{prefix} {spoken(spec, value)}".strip()
