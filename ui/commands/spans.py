"""Commands on the suggestions and spans of the open case."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from app.case.fields import FIELD_BY_NAME, FIELDS, SECTION_TITLES, Field, Value, display_name, format_value, parse_value
from app.case.followup import SINGLE_SECTIONS
from app.case.problems import labelled
from app.errors import UserError
from app.review import site_defaults
from app.review.decisions import Change
from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan
from app.review.state import Review
from app.review.summaries import changed_blocks, summary
from app.review.verbs import form, links, rows, spans, whole_case
from inference import scheme
from resources.translations import tr, tr_context
from ui.commands.actions import Command, Scope
from ui.dialogs.coding import pick_code
from ui.panels import row_actions
from ui.panels.case_rows import in_order_shown
from ui.panels.narrative import NarrativeView
from ui.session import ReviewSession
from ui.widgets.dialog import NoticeDialog, Option, PickerDialog, QuestionDialog
from ui.widgets.outline import Line

_VALUES = {
    "date": Field("value", "Date", "date"),
    **{
        spec.reads_as: spec
        for section in ("patient", "dosages", "tests")
        for spec in FIELDS[section]
        if spec.kind == "quantity"
    },
    "frequency": FIELD_BY_NAME["dosages"]["interval"],
    "route": FIELD_BY_NAME["dosages"]["route"],
    "sex": FIELD_BY_NAME["patient"]["sex"],
    "causality": FIELD_BY_NAME["assessments"]["result"],
}
# The scheme's labels that only hold or not.
_FLAGS = {
    "bleeding": (tr_context("label", "not bleeding"), tr_context("label", "bleeding")),
    "uncertain": (tr_context("label", "not uncertain"), tr_context("label", "uncertain")),
}
_MOST_OFFERED = 300


class SpanCommands:
    def __init__(self, session: ReviewSession, narrative: NarrativeView) -> None:
        self._session, self._narrative = session, narrative
        narrative.link_wanted.connect(lambda other: session.attempt(lambda: self.link(other)))
        review, span = Scope.REVIEW, Scope.SPAN
        self.menu = (
            Command("next", tr("Next suggestion"), partial(self.step, 1), "N", review),
            Command("previous", tr("Previous suggestion"), partial(self.step, -1), "Shift+N", review),
            Command("next_doubtful", tr("Next doubtful suggestion"), self.step_doubtful, "D", review),
            Command("next_span", tr("Next highlight"), partial(self.step_span, 1), "J", review),
            Command("previous_span", tr("Previous highlight"), partial(self.step_span, -1), "K", review),
            Command("accept", tr("Accept"), self.accept, "A", span, apart=True),
            Command(
                "confident",
                tr("Accept the confident rest"),
                self.accept_confident,
                "Shift+A",
                review,
                tr("Accept confident"),
            ),
            Command("rest", tr("Accept all the rest…"), self.accept_rest, "Ctrl+Shift+A", review, tr("Accept all…")),
            Command("reject", tr("Reject"), self.reject, "R Delete Backspace", span),
            Command("reject_one", tr("Reject this mention alone"), self.reject_one, "Shift+R", span),
            Command("promote", tr("This is a reaction"), self.promote, "P", span, apart=True),
            Command("make_history", tr("This is history"), self.demote, "H", span),
            Command("sign", tr("This is a sign of…"), self.fold, "G", span),
            Command("merge_row", tr("Merge with…"), self.merge, "Shift+M", span),
            Command("split_row", tr("Split off…"), self.split, "X", review),
            Command(
                "type",
                tr("Change the type, or add the selected words…"),
                self.retype,
                "T",
                span,
                tr("Type"),
                apart=True,
            ),
            Command(
                "type_one", tr("Change the type of this mention alone…"), lambda: self.retype(True), "Shift+T", review
            ),
            Command("labels", tr("Change a label or the value…"), self.relabel, "M", span, tr("Labels")),
            Command("resize", tr("Fit the highlight to the selected words"), self.resize, "Shift+F", span),
            Command("longer", tr("End a word later"), partial(self._move, "end", 1), "Alt+Right", review),
            Command("shorter", tr("End a word earlier"), partial(self._move, "end", -1), "Alt+Left", review),
            Command("earlier", tr("Start a word earlier"), partial(self._move, "start", -1), "Alt+Shift+Left", review),
            Command("later", tr("Start a word later"), partial(self._move, "start", 1), "Alt+Shift+Right", review),
            Command("link", tr("Link to other words…"), self.link, "L", span, tr_context("verb", "Link"), apart=True),
            Command("unlink", tr("Remove a link…"), self.unlink, "U", span),
            Command("frame", tr("Move to another regimen…"), self.reframe, "F", span),
            Command("edit", tr("Show all fields"), self.edit, "E", span, tr("Fields"), apart=True),
            Command("add", tr("Add to the case…"), self.add, "Shift+E", review),
            Command("code", tr("Code…"), lambda: pick_code(session, self._item), "C", span),
        )

    @property
    def _span(self) -> ReviewedSpan:
        if not self._session.span:
            raise UserError(tr("Select highlighted words first: click them, or press N or J."))
        return self._session.span

    @property
    def _item(self) -> Item:
        if not self._session.item:
            raise UserError(tr("Select something in the case first."))
        return self._session.item

    @property
    def _subject(self) -> Item:
        return row_actions.subject(self._session)

    @property
    def _words(self) -> tuple[int, int]:
        if not self._narrative.selection:
            raise UserError(tr("Select some words in the narrative first."))
        return self._narrative.selection

    def step(self, by: int) -> None:
        waiting, here = self._session.current.open_items, self._session.item
        if not waiting:
            self._session.select()
            return
        place = next((at for at, item in enumerate(waiting) if item is here), -1 if by > 0 else 0)
        self._session.select(item=waiting[(place + by) % len(waiting)])

    def step_doubtful(self) -> None:
        session, review = self._session, self._session.current
        doubtful = [item for item in review.open_items if review.doubt(item) < session.confident]
        if not doubtful:
            raise UserError(tr("No doubtful suggestion is waiting."))
        self._select_first(doubtful, self._rows_to_here())

    def step_span(self, by: int) -> None:
        spans, here = self._narrative.spans[::by], self._session.span
        if here in spans:
            ahead = spans[spans.index(here) + 1 :]
        else:
            ahead = [span for span in spans if (span.entity.start - self._narrative.caret) * by >= 0]
        self._session.select(next(iter(ahead or spans), None))

    def accept(self) -> None:
        review = self._session.current
        if not self._session.span and not self._session.item:  # nothing is accepted unseen
            self._session.begin()
            return
        self._decide(
            spans.accept_items(review, [self._item]) if self._session.item_chosen else spans.accept(review, self._span)
        )

    def reject(self) -> None:
        review = self._session.current
        if not self._session.item_chosen:
            self._decide(spans.reject(review, self._span))
        elif self._item.in_case and review.open_spans(self._item):
            self._decide(spans.reject_open(review, self._item))
        else:
            self._decide(form.remove_item(review, self._item))

    def reject_one(self) -> None:
        self._session.do(spans.reject(self._session.current, self._span, alone=True))

    def promote(self) -> None:
        self._class_finding("ade", rows.make_reaction)

    def demote(self) -> None:
        self._class_finding("disease", rows.make_history)

    def merge(self) -> None:
        offers = row_actions.merges(self._session.current, self._subject)
        self._pick(
            tr("Merge with"), offers, tr("Select a reaction, drug or condition, in a case that has another one.")
        )

    def split(self) -> None:
        offers = row_actions.splits(self._session.current, self._subject)
        self._pick(tr("Split off"), offers, tr("The text names this row only once, so nothing can be split off."))

    def resize(self) -> None:
        self._session.do(spans.resize(self._session.current, self._span, *self._words), self._session.reselect)

    def edit(self) -> None:
        self._session.form_wanted.emit(self._item.section, self._item.ids, "", [])

    def accept_confident(self) -> None:
        change = spans.accept_confident(self._session.current, self._session.confident)
        if not change.values:
            raise UserError(tr("No confident suggestion is waiting."))
        self._session.do(change, self._session.begin)

    def accept_rest(self) -> None:
        """For a case that has been read and is right. What is about to be accepted is listed first."""
        session, review = self._session, self._session.current
        change = whole_case.accept_all(review)
        after, lines = review.after(change), list(_by_section(changed_blocks(review, change)))
        if usual := site_defaults.proposed(review):
            lines.insert(0, Line(tr("Usual values"), heading=True, note=site_defaults.describe(usual)))
        if after.seriousness_confirmed:
            held = ", ".join(display_name(name) for name, each in after.criteria.items() if each.applies)
            lines.insert(
                0,
                Line(
                    tr("Serious: {criteria}", criteria=held) if held else tr("Not serious"),
                    "danger" if held else "good",
                    True,
                ),
            )
        lines = lines or [Line(tr("These suggestions only repeat what the case holds already."))]
        NoticeDialog(
            session.window,
            tr("Accept all of these?"),
            lines,
            (tr("Accept"), partial(session.do, change, session.begin)),
        )

    def retype(self, alone: bool = False) -> None:
        review = self._session.current
        if words := self._narrative.selection:
            options = [(display_name(kind), partial(self._add, words, kind)) for kind in (*scheme.TYPES, "causality")]
            PickerDialog(self._session.window, tr("Add the selected words as"), options)
        else:
            span = self._span
            self._pick(
                tr("Change the type to"),
                [(display_name(k), partial(spans.retype, review, span, k, alone)) for k in scheme.TYPES],
            )

    def fold(self) -> None:
        options = row_actions.diagnoses(self._session.current, self._subject)
        self._pick(
            tr("Make it a sign of"), options, tr("Select a finding, in a case whose narrative names another reaction.")
        )

    def relabel(self) -> None:
        span, session = self._span, self._session
        choices: list[tuple[str, Value]] = [
            (key, v) for key, types, values in scheme.LABELS if span.type in types for v in values
        ]
        spec = _VALUES.get(span.type)
        choices += [("value", value) for value in (*span.entity.ambiguous, *(spec.choices if spec else ()))]

        def choose(key: str, value: Value) -> None:
            session.do(spans.relabel(session.current, span, key, value))

        options: list[Option] = [
            (
                _FLAGS[key][bool(value)] if key in _FLAGS else f"{format_value(value, 'choice')} ({display_name(key)})",
                partial(choose, key, value),
            )
            for key, value in choices
            if value != getattr(span.entity, key)
        ]
        if spec and not spec.choices:
            order, typed = session.current.settings.date_order, {spec.label: format_value(span.entity.value)}
            ask = partial(
                QuestionDialog,
                session.window,
                tr("Value"),
                tr("What does “{words}” mean?", words=span.words),
                typed,
                lambda words: choose("value", parse_value(spec, words, order)),
            )
            if not options:
                ask()
                return
            options.append((tr("another value…"), ask))
        if not options:
            raise UserError(
                tr("Words marked as {kind} have no labels. They are their own value.", kind=display_name(span.type))
            )
        PickerDialog(session.window, tr("Change a label"), options)

    def link(self, other: ReviewedSpan | None = None) -> None:
        review, span = self._session.current, self._span
        others = (
            [other]
            if other
            else sorted(review.spans.by_id.values(), key=lambda m: abs(m.entity.start - span.entity.start))
        )
        made = [link for link in review.spans.links_of(span) if review.spans.links[link] == "accepted"]
        found = [
            k
            for each in others[:_MOST_OFFERED]
            if each.state != "rejected"
            for k in links.possible_links(span, each)
            if k not in made
        ]
        if other and len(found) == 1:
            self._session.do(links.link(review, found[0]))
        else:
            self._pick(
                tr("Link, nearest first"),
                [(links.describe(review, k), partial(links.link, review, k)) for k in found],
                tr("Nothing can be linked to these words."),
            )

    def unlink(self) -> None:
        review = self._session.current
        options = [
            (links.describe(review, k), partial(links.unlink, review, k)) for k in review.spans.links_of(self._span)
        ]
        self._pick(tr("Remove a link"), options, tr("These words have no links."))

    def reframe(self) -> None:
        review, part = self._session.current, self._span
        options = [
            (
                labelled(drug.words, ", ".join(m.words for m in frame) or tr("a new regimen")),
                partial(links.move_to_frame, review, part, drug, frame),
            )
            for drug in review.spans.tails([part], "attribute_of", *scheme.DATE_RELATIONS)
            if drug.type == "drug"
            for frame in (*review.spans.frames.get(drug.id, []), [])
            if part not in frame
        ]
        self._pick(
            tr("Move to the regimen"), options, tr("Select a dose, date or other part that is linked to a drug.")
        )

    def add(self) -> None:
        wanted, drugs = self._session.form_wanted.emit, self._session.current.items["drugs"]
        options: list[Option] = [
            (title, partial(wanted, section, [], "", []))
            for section, title in SECTION_TITLES.items()
            if section != "dosages"
        ]
        options += [
            (tr("Dosage of {name}", name=drug.name), partial(wanted, "dosages", [], "", drug.ids)) for drug in drugs
        ]
        PickerDialog(self._session.window, tr("Add to the case"), options)

    def _pick(self, title: str, changes: Sequence[tuple[str, Callable[[], Change]]], otherwise: str = "") -> None:
        if not changes:
            raise UserError(otherwise)
        PickerDialog(self._session.window, title, [(label, partial(self._make, change)) for label, change in changes])

    def _make(self, change: Callable[[], Change]) -> None:
        self._session.do(change(), self._session.reselect)

    def _class_finding(self, kind: str, move: Callable[[Review, Item], Change]) -> None:
        """Words that are selected and name no finding yet are added as one."""
        review, words = self._session.current, self._narrative.selection
        found = (each.entity for each in review.spans.by_id.values() if each.type in scheme.FINDINGS)
        if words and self._narrative.hasFocus() and not any(e.start < words[1] and words[0] < e.end for e in found):
            self._add(words, kind)
        else:
            self._session.do(move(review, self._subject), self._session.reselect)

    def _add(self, words: tuple[int, int], kind: str) -> None:
        def select_it() -> None:
            spans = self._session.current.spans.by_id.values()
            self._session.select(
                next(m for m in spans if m.type == kind and m.corrected and words[0] <= m.entity.start < words[1])
            )

        self._session.do(spans.add(self._session.current, *words, kind), select_it)

    def _move(self, border: str, by: int) -> None:
        self._session.do(spans.move_border(self._session.current, self._span, border, by), self._session.reselect)

    def _decide(self, change: Change) -> None:
        """Deciding a row goes on: in the text to the next by doubt, in the case downwards. One span stays selected."""
        session = self._session
        place = next((at for at, item in enumerate(session.current.open_items) if item is session.item), None)
        if session.item_chosen and not self._narrative.hasFocus():
            above = self._rows_to_here()[:-1]
            session.do(change, lambda: self._select_first(session.current.open_items, above))
        elif session.item_chosen and place is not None:
            session.do(change, partial(session.begin, place))
        else:
            session.do(change, session.reselect)

    def _rows(self) -> list[Item]:
        return in_order_shown(item for members in self._session.current.items.values() for item in members)

    def _rows_to_here(self) -> list[Item]:
        """Down to the selected row, which for a regimen is its drug's."""
        shown, here = self._rows(), self._session.item
        ends = (at + 1 for at, item in enumerate(shown) if any(each is here for each in (item, *item.dosages)))
        return shown[: next(ends, 0)]

    def _select_first(self, wanted: Sequence[Item], passed: Sequence[Item]) -> None:
        """The first below the rows that were passed, and after the last from the top again."""
        behind, ids = {each for item in passed for each in item.ids}, {item.ids[0] for item in wanted}
        found = [item for item in self._rows() if item.ids[0] in ids]
        if found:
            self._session.select(item=next((item for item in found if behind.isdisjoint(item.ids)), found[0]))
        else:
            self._session.reselect()


def _by_section(items: list[Item]) -> Iterator[Line]:
    for section, members in groupby(items, lambda item: item.section):
        if section in SINGLE_SECTIONS:
            yield Line(SECTION_TITLES[section], heading=True, note=summary(next(members)))
            continue
        yield Line(SECTION_TITLES[section], heading=True)
        for item in members:
            values = "\u2028".join(filter(None, map(summary, (item, *item.dosages))))
            yield Line(item.title, note=values) if item.title else Line(values, "quiet")
