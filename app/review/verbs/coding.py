"""Choosing a code."""

from collections.abc import Collection

from app.case.fields import format_value
from app.case.model import Code
from app.review.actions import Action
from app.review.code_slots import CodeState, Slot
from app.review.decisions import Change, FieldDecision
from app.review.items import Item
from app.review.state import Review
from app.review.verbs import form


def choose(review: Review, item: Item, slot: Slot, code: Code | None) -> Change:
    """It accepts the words that are coded, as typing into the form does. None says that they are to have no code.

    The same words elsewhere in the case, as an indication is in the history, are settled with it.
    """
    alike = choose_for_wording(review, slot.words.key, code) if code else None
    values = {**(alike.values if alike else {}), **form.set_fields(review, item, {slot.field: code}, False).values}
    return Change(action(slot.words.wording, code), values)


def choose_for_wording(
    review: Review, key: str, code: Code | None, mistaken: Collection[Code | None] = ()
) -> Change | None:
    """Settles whatever is left with this wording. The reviewer may not have seen those items, so it accepts nothing.

    It also replaces a choice that is among the `mistaken` ones.
    """
    found = [
        (item, slot)
        for item, slot in review.code_slots
        if slot.words.key == key
        and (slot.left_by_wording or (slot.state == CodeState.CHOSEN and item.value(slot.field) in mistaken))
    ]
    values = {
        f"field/{each}/{slot.field}": FieldDecision(
            code, getattr(item.imported, slot.field, None), wording=slot.words.wording
        )
        for item, slot in found
        for each in item.ids
    }
    return Change(action(found[0][1].words.wording, code), values) if found else None


def action(wording: str, code: Code | None) -> Action:
    return Action.of("code", what=wording, term=format_value(code)) if code else Action.of("no_code", what=wording)
