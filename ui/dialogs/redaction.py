"""The preview of a de-identified export, in which the reviewer adds and lifts redactions."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from app.case.fields import FIELD_BY_NAME, REACTION_LISTS, SECTION_TITLES, display_name
from app.case.problems import labelled
from app.export.redaction import Redaction, free_texts, identifiers
from app.review.case_narrative import outgoing
from resources.translations import formats, tr, tr_stored
from ui import theme
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, row
from ui.widgets.dialog import Dialog
from ui.widgets.offsets import Offsets


class RedactionDialog(Dialog):
    def __init__(
        self, session: ReviewSession, numbers: Sequence[int], start: Callable[[Mapping[int, Sequence[Redaction]]], None]
    ) -> None:
        super().__init__(session.window, tr("Preview the redactions"), tr("Export"))
        self._session, self._numbers, self._start, self._place = session, numbers, start, 0
        self.redactions: dict[int, list[Redaction]] = {}
        # Where each field's text lies on the page.
        self._fields: dict[str, tuple[int, int]] = {}
        self._offsets = Offsets("")
        self.page, self._title = QPlainTextEdit(readOnly=True), PlainLabel(bold=True)
        self.page.setAccessibleName(tr("Text of the case"))
        hint = tr("Struck words leave as [name], [date] and so on. Rules found them and can miss some: read each case.")
        turn = row(
            self._title,
            STRETCH,
            button(tr("&Previous"), lambda: self.next_page(-1)),
            button(tr("&Next"), lambda: self.next_page(1)),
        )
        change = row(
            button(tr("&Redact the selection"), lambda: self.change(True)),
            button(tr("&Keep the selection"), lambda: self.change(False)),
            STRETCH,
        )
        self.next_page(0)
        self.present(PlainLabel(hint, "quiet", wrap=True), turn, self.page, change, size=(760, 580))

    def submit(self) -> None:
        self._start(self.redactions)

    def next_page(self, by: int) -> None:
        self._place = (self._place + by) % len(self._numbers)
        number = self._numbers[self._place]
        review = self._session.workspace.review(number)
        case, text, self._fields = outgoing(review), "", {}
        self.redactions.setdefault(number, identifiers(case))
        for name, words in free_texts(case).items():
            text += labelled(_title_of(name), "")
            self._fields[name] = (len(text), len(text) + len(words))
            text += words + "\n" * (1 + (len(words) > 100))
        self._offsets = Offsets(text)
        self.page.setPlainText(self._offsets.shown)
        place, total = formats.number(self._place + 1), formats.number(len(self._numbers))
        self._title.set_text(tr("{case}: {place} of {total}", case=review.case_number, place=place, total=total))
        self._strike_through()

    def change(self, redact: bool) -> None:
        cursor, found = self.page.textCursor(), self.redactions[self._numbers[self._place]]
        first, last = map(self._offsets.from_qt, (cursor.selectionStart(), cursor.selectionEnd()))
        for name, (begin, finish) in self._fields.items():
            start, end = max(first, begin) - begin, min(last, finish) - begin
            touched = [each for each in found if each.field == name and each.start < end and start < each.end]
            if start < end:
                found[:] = [each for each in found if each not in touched]
                whole = Redaction(
                    name,
                    min(start, *(r.start for r in touched), start),
                    max(end, *(r.end for r in touched), end),
                    "removed",
                )
                found += [whole] * redact
        self._strike_through()

    def _strike_through(self) -> None:
        cursor, struck = QTextCursor(self.page.document()), QTextCharFormat()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.setCharFormat(struck)
        struck.setBackground(theme.colour("lit"))
        struck.setFontStrikeOut(True)
        for each in self.redactions[self._numbers[self._place]]:
            begin = self._fields[each.field][0]
            cursor.setPosition(self._offsets.to_qt(begin + each.start))
            cursor.setPosition(self._offsets.to_qt(begin + each.end), QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(struck)


def _title_of(path: str) -> str:
    """Of a text of `free_texts`, such as "drugs.0.dosages.1.text". A section of the report has its heading."""
    if path == "narrative":
        return tr("Narrative")
    section, *steps = path.split(".")
    if section not in SECTION_TITLES or not steps:
        return tr_stored(path.removeprefix("sections.")).replace("_", " ")
    words = [SECTION_TITLES[section]]
    for step in steps:
        if step.isdecimal():
            words[-1] += f" {int(step) + 1}"
        elif spec := FIELD_BY_NAME.get(section, {}).get(step):
            words.append(spec.label)
        else:
            words.append(SECTION_TITLES.get(step) or REACTION_LISTS.get(step) or display_name(step))
            section = step
    return " › ".join(words)
