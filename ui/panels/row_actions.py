"""What can be done to the selected row or sign as a whole. The keys and the right-click menu offer the same."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from app.errors import UserError
from app.review.decisions import Change
from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan
from app.review.state import Review
from app.review.verbs import form, reporters, rows, signs
from resources.translations import tr
from ui.session import ReviewSession

Offer = tuple[str, Callable[[], Change]]


def subject(session: ReviewSession) -> Item:
    """The selected row, or else the sign or other mention that stands under one."""
    folded = session.current.folded_of(session.span) if session.span and not session.item_chosen else None
    if item := folded or session.item:
        return item
    raise UserError(tr("Select a row of the case first."))


def diagnoses(review: Review, item: Item) -> list[Offer]:
    found = signs.diagnoses_for(review, item.mentions[0]) if item.mentions and item.narrated else []
    return [(each.title, partial(signs.nest_under, review, item.mentions[0], each)) for each in found]


def merges(review: Review, item: Item) -> list[Offer]:
    return [(each.title, partial(rows.merge, review, item, each)) for each in rows.merge_targets(review, item)]


def splits(review: Review, item: Item) -> list[Offer]:
    return [(_in_context(review, each[0]), partial(rows.split, review, item, each)) for each in rows.separable(item)]


def new_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.aboutToHide.connect(menu.deleteLater)
    return menu


def literal(words: str) -> str:
    """For a menu, which would take an ampersand for a shortcut."""
    return " ".join(words[:80].split()).replace("&", "&&")


def row_menu(session: ReviewSession, parent: QWidget) -> QMenu:
    review, item, actions, menu = session.current, subject(session), session.actions, new_menu(parent)
    listed = any(item is each for each in review.all_items())
    finding, aside = item.section in ("reactions", "history"), any(item is x for x in review.items["report"][0].folded)

    def do(change: Callable[[], Change]) -> None:
        session.attempt(lambda: session.do(change(), session.reselect))

    if review.open_spans(item) or not listed:
        menu.addActions([actions["accept"], actions["reject"]])
        menu.addSeparator()
    if (finding and not (listed and item.section == "reactions")) or (aside and item.section != "drugs"):
        menu.addAction(actions["promote"])
    if finding and not (listed and item.section == "history"):
        menu.addAction(actions["make_history"])
    for title, name, offers in (
        (tr("This is a sign of"), "sign", diagnoses(review, item)),
        (tr("Merge with"), "merge_row", merges(review, item)),
        (tr("Split off"), "split_row", splits(review, item)),
    ):
        if offers:
            keys = actions[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            inner = menu.addMenu(f"{title}\t{keys}")
            for words, change in offers:
                inner.addAction(literal(words), partial(do, change))
    if listed:
        menu.addSeparator()
        menu.addAction(actions["edit"])
        if finding or item.section == "drugs":
            menu.addAction(actions["code"])
        if item.section == "drugs":
            menu.addAction(tr("Add a dosage"), partial(session.form_wanted.emit, "dosages", [], "", item.ids))
        if item.section == "other_reporters":
            menu.addAction(
                tr("Make this the primary reporter"), partial(do, partial(reporters.make_primary, review, item))
            )
        if item.in_case and item.ids != [item.section]:
            menu.addAction(tr("Remove from the case"), partial(do, partial(form.remove_item, review, item)))
    return menu


def _in_context(review: Review, span: ReviewedSpan) -> str:
    following = review.text.text[span.entity.end : span.entity.end + 30].split("\n")[0]
    return f"{span.words}  (…{span.words}{following}…)"
