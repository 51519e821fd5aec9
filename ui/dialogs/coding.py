"""Choosing a dictionary's term for a reported wording."""

from functools import partial

from app.case.fields import format_value
from app.case.model import Code
from app.errors import UserError
from app.review.code_slots import CODE_FIELDS, Slot
from app.review.items import Item
from app.review.verbs import coding
from resources.translations import tr, tr_context
from ui.session import Callback, ReviewSession
from ui.widgets.dialog import Option, PickerDialog

_NO_DICTIONARY = {
    "reaction": tr(
        "No reaction dictionary is loaded, so the reported words are kept. Load one in the settings, under "
        "Dictionaries."
    ),
    "drug": tr(
        "No drug dictionary is loaded, so the reported words are kept. Load one in the settings, under Dictionaries."
    ),
}


def choose_code(
    session: ReviewSession, item: Item, slot: Slot, code: Code | None, then: Callback = lambda: None
) -> None:
    def stored() -> None:
        if code:
            session.coder.remember(slot.words, code)
        then()

    session.do(coding.choose(session.current, item, slot, code), stored)


def pick_code(session: ReviewSession, item: Item, field: str | None = None) -> None:
    if item.section not in CODE_FIELDS:
        raise UserError(tr("Select a reaction, a drug, a test or a history item to code."))
    field = field or next(iter(CODE_FIELDS[item.section]))
    kind = CODE_FIELDS[item.section][field]
    if not (slot := next((each for each in item.slots if each.field == field), None)):
        raise UserError(tr("There are no words to code yet."))
    if not (slot.candidates or session.coder.dictionaries(kind)):
        raise UserError(_NO_DICTIONARY[kind])

    asked = slot.words.kind

    def search(words: str) -> list[Option]:
        proposed = slot.candidates if words == slot.words.wording else ()
        codes = proposed or (session.coder.candidates(asked, words) if session.coder.ready(asked) else ())
        found: list[Option] = [(format_value(each), partial(choose_code, session, item, slot, each)) for each in codes]
        return found + [(tr("No code"), partial(choose_code, session, item, slot, None))] * bool(item.value(slot.field))

    if not (slot.candidates or session.coder.ready(asked)):
        session.coding.wake()
        raise UserError(tr("The dictionary is being prepared. The Coding tab shows how far that is."))
    PickerDialog(session.window, tr_context("verb", "Code"), search, slot.words.wording)
