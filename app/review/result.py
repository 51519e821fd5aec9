"""The case that results from a review. It is built from accepted spans alone, so no suggestion can leave as a fact."""

from typing import Any

from msgspec.structs import replace

from app.case.fields import REGIONAL_NAMES
from app.case.followup import SINGLE_SECTIONS
from app.case.model import Assessment, Case, Condition, Dosage, Drug, Investigation, Part, Reaction, Reporter
from app.review.assembly import Items
from app.review.items import Item
from app.review.seriousness import Criterion

_BLANK: dict[str, Part] = {
    "reactions": Reaction(""),
    "drugs": Drug(""),
    "tests": Investigation(""),
    "history": Condition(""),
    "assessments": Assessment(),
    "dosages": Dosage(),
    "other_reporters": Reporter(),
}


def resulting_case(imported: Case, items: Items, criteria: dict[str, Criterion]) -> Case:
    def reaction(item: Item) -> Any:
        held = tuple(name for name, criterion in criteria.items() if _holds(criterion, item))
        return _block(
            item,
            criteria=held,
            outcome=item.value("outcome") or ("fatal" if "death" in held and criteria["death"].confirmed else None),
            **item.related,
        )

    return replace(
        imported,
        **{section: _block(items[section][0]) for section in SINGLE_SECTIONS},
        **{section: tuple(map(_block, items[section])) for section in ("tests", "history", "assessments")},
        other_reporters=tuple(map(_block, items["other_reporters"])),
        reactions=tuple(map(reaction, items["reactions"])),
        drugs=tuple(_block(item, dosages=tuple(map(_block, item.dosages))) for item in items["drugs"]),
        seriousness=imported.seriousness | {name: c.applies for name, c in criteria.items() if c.confirmed},
    )


def _block(item: Item, **more: object) -> Any:
    values = {name: entry.value for name, entry in item.entries.items()}
    if not REGIONAL_NAMES.isdisjoint(values):
        more["regional"] = {name: values.pop(name) for name in list(values) if name in REGIONAL_NAMES}
    return replace(item.imported or _BLANK[item.section], **values | more)


def _holds(criterion: Criterion, reaction: Item) -> bool:
    if criterion.confirmed:
        return any(set(item.ids) & set(reaction.ids) for item in criterion.reactions)
    return criterion.name in getattr(reaction.imported, "criteria", ())
