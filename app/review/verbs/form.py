"""Typing into the case form: changing fields, and adding and removing blocks."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from msgspec.structs import replace

from app.case.fields import FIELD_BY_NAME, FIELDS, Value
from app.case.followup import SINGLE_SECTIONS
from app.case.model import Reaction
from app.errors import UserError
from app.review.actions import Action
from app.review.code_slots import WORDED_BY
from app.review.coding import wording_of
from app.review.decisions import Change, FieldDecision, decision_at
from app.review.items import Item
from app.review.state import Review
from app.review.verbs.spans import accept_decisions, reject_decisions
from resources.translations import tr

_NAMES = {"drug": "drugs", "reaction": "reactions"}


def set_fields(review: Review, item: Item, typed: Mapping[str, Value], accept_rest: bool = True) -> Change:
    """The form shows the item's suggested values too, so saving it accepts them."""
    if "name" in typed and not typed["name"]:
        raise UserError(tr("It needs a name."))
    owner = next((drug for drug in review.items["drugs"] if any(item is row for row in drug.dosages)), None)
    # A code stands for its words, which are accepted with it.
    worded = (item.entries.get(name) for field in WORDED_BY.keys() & typed for name in WORDED_BY[field])
    coded = [span for entry in worded if entry for span in entry.spans]
    values = accept_decisions(
        review, [*(item.spans if accept_rest else item.mentions), *(owner.mentions if owner else ())], coded
    )
    values |= review.stale_dosages() | _codes_with_wordings(review, item, typed)
    for name, value in typed.items():
        named = [other for other in review.items[_NAMES[name]] if value == other.title] if name in _NAMES else []
        words = wording_of(item, name, typed) if name in WORDED_BY else None
        over = getattr(item.imported, name, item.imported.regional.get(name)) if item.imported else None
        decision = FieldDecision(value, over, tuple(named[0].ids) if named else (), words)
        values |= {f"field/{each}/{name}": decision for each in item.ids}
    names = tuple(f"{item.section}.{name}" for name in FIELD_BY_NAME[item.section] if name in typed)
    what = item.title or (owner.title if owner else item.section)
    return Change(Action.of("set_fields", fields=names, what=what) if names else Action.of("accept", what=what), values)


def _codes_with_wordings(review: Review, item: Item, typed: Mapping[str, Value]) -> dict[str, FieldDecision]:
    """A code that was chosen in format 0002 does not say for which words. It learns that before they change."""
    fields = [field for field, names in WORDED_BY.items() if typed.keys() & set(names)]
    return {
        key: replace(chosen, wording=wording_of(item, field))
        for field in fields
        for key in (f"field/{each}/{field}" for each in item.ids)
        if (chosen := decision_at(review.decisions, key, FieldDecision)) and chosen.wording is None
    }


def add_item(review: Review, section: str, typed: Mapping[str, Value], drug: Item | None = None) -> Change:
    """A block that the narrative does not give. A dosage needs its `drug`."""
    needed = "name" if FIELDS[section][0].name == "name" else None
    if not (typed.get(needed) if needed else any(value is not None for value in typed.values())):
        raise UserError(tr("It needs a name.") if needed else tr("Fill in at least one field."))
    stem = f"{drug.ids[0]}+new" if drug else f"{section}.new"
    name = next(f"{stem}{number}" for number in count(1) if f"item/{stem}{number}" not in review.decisions)
    values = {f"item/{name}": "added", **set_fields(review, Item(section, [name]), typed).values}
    if drug:
        values |= accept_decisions(review, drug.mentions)
    what = str(typed.get("name") or "")
    return Change(Action.of("add", what=what) if what else Action.of("add_to", section=section), values)


def remove_item(review: Review, item: Item) -> Change:
    if item.section in SINGLE_SECTIONS:
        return Change(
            Action.of("reject_suggestions", what=item.section),
            reject_decisions(m for m in item.parts if m.state == "suggested"),
        )
    values: dict[str, Any] = reject_decisions(item.mentions)
    if item.section == "dosages":
        values |= review.stale_dosages()
        values |= {key: None for key in review.decisions if any(key.startswith(f"field/{each}/") for each in item.ids)}
        values |= _unlinking_dosage(review, item)
    if item.imported or "new" in item.ids[0]:
        values[f"item/{item.ids[0]}"] = "removed"
    serious = isinstance(item.imported, Reaction) and (item.imported.criteria or item.imported.outcome == "fatal")
    why = tr("The source reported this reaction as serious. Why is it removed?") if serious else None
    action = Action.of("remove", what=item.title) if item.title else Action.of("remove_from", section=item.section)
    return Change(action, values, why)


def _unlinking_dosage(review: Review, row: Item) -> dict[str, Any]:
    """Takes a regimen's own parts off its drug. The action taken and the drug's other regimens stay as they are."""
    all_spans = review.spans
    values: dict[str, Any] = {}
    for drug, _, part in (each.partition("+") for each in row.ids):
        for link in all_spans.links_of(all_spans.by_id[part]) if part in all_spans.by_id else ():
            if link.type == "same_frame" if all_spans.by_id[part].type == "action" else link.tail == drug:
                values[link.key] = "rejected"
    # A date that two regimens share ends the earlier and starts the later, and must go on saying so of the one left.
    drugs = [drug for drug in review.items["drugs"] if any(row is each for each in drug.dosages)]
    mentions = {span.id for drug in drugs for span in drug.mentions}
    for other in (each for drug in drugs for each in drug.dosages if each is not row):
        for name in ("start", "end"):
            for date in (span for span in getattr(other.entries.get(name), "spans", ()) if span in row.parts):
                for link in (k for k in all_spans.links_of(date) if k.tail in mentions):
                    if (link.type == "stop_of") != (name == "end"):
                        values[link.key] = "rejected"
                        if name == "end":
                            values[link._replace(type="stop_of").key] = "accepted"
    return values
