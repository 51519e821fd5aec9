"""A block of the case in a line of words. It leaves out no value, since what is accepted must have been seen."""

from collections.abc import Iterator

from app.case.fields import FIELDS, Value, english_value, format_value
from app.case.problems import labelled
from app.review.decisions import Change
from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan
from app.review.state import Review
from app.review.wording import spoken
from resources.translations import tr, tr_later

# Values that would say nothing without a word beside them.
_WORDED = {
    "start": tr_later("from {value}"),
    "end": tr_later("to {value}"),
    "indication": tr_later("for {indication}"),
    "lot": tr_later("lot {value}"),
    "duration": tr_later("for {duration}"),
    **dict.fromkeys(("code", "cause_code", "indication_code"), tr_later("coded as {value}")),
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
    "signs": tr_later("signs: {names}"),
    "suspected_drugs": tr_later("suspected drug: {names}"),
    "evidence": tr_later("evidence: {names}"),
    "alternative_causes": tr_later("other cause: {names}"),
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
    return tr("also {wordings}", wordings=", ".join(tr("“{words}”", words=each) for each in others)) * bool(others)


def related(item: Item, but: tuple[str, ...] = ()) -> str:
    return " · ".join(
        tr(_RELATED[name], names=", ".join(names)) for name, names in item.related.items() if names and name not in but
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
            yield spec.inner_label if value else labelled(spec.inner_label, format_value(value))
        elif spec.kind == "paragraph":  # typed or imported, or a sentence that is marked in the narrative
            yield value[:_PARAGRAPH] + "…" * (len(value) > _PARAGRAPH)
        elif spec.name == "text":
            yield tr("“{words}”", words=value) * (value not in _spellings(item.value("dose")))
        elif spec.name != "value" or all(each not in (item.value("result") or "") for each in _spellings(value)):
            words = spoken(spec, value)
            if spec.name in _WORDED:  # "for" is two words in other languages, which its part's name keeps apart
                yield tr(_WORDED[spec.name], **{"value": words, spec.name: words})
            else:
                yield f"{spec.inner_label} {words}" if spec.name in _NAMED else words


def _spellings(value: Value) -> set[str]:
    return {format_value(value), english_value(value)}
