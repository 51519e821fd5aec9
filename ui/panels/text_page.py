"""The report's text, with its legend, the timeline and what can be done to the selected words."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QToolButton

from app.case.fields import display_name, format_value
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan
from app.review.state import Review
from ui import theme
from ui.panels.case_page import CasePage
from ui.panels.narrative import NarrativeView
from ui.panels.timeline import TimelinePanel
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, column, row, tool_button

_FOLDED = {
    "sign": "A sign, which stays with its reaction. P makes it a reaction of its own.",
    "ade": "Not in the case. P makes it a reaction, and G the sign of one.",
    "disease": "Not in the case. A adds it to the history, and P makes it a reaction.",
    "drug": "Not in the case. A adds it to the drugs.",
}


class TextPage(CasePage):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, actions = session, session.actions
        self.narrative = narrative = session.window.findChild(NarrativeView)
        self.span, self.links = PlainLabel(bold=True), PlainLabel(tone="quiet")
        self._legend = {family: QToolButton() for family in theme.FAMILIES}
        for family, switch in self._legend.items():
            switch.setText(family)
            switch.setToolTip(f"Hide or show: {', '.join(map(display_name, theme.FAMILIES[family]))}")
            switch.setCheckable(True)
            switch.setAutoRaise(True)
            switch.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            switch.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            switch.setFont(theme.scaled(self.font(), 0.9))
            switch.toggled.connect(partial(self._filter, narrative, family))
        self._paint_legend()
        verbs = (
            tool_button(actions[name]) for name in ("accept", "reject", "promote", "type", "labels", "link", "edit")
        )
        strip = column(
            self.span, self.links, row(*verbs, STRETCH, tool_button(actions["confident"]), gap=3), margin=8, gap=3
        )
        legend = row(*self._legend.values(), STRETCH, gap=0)
        self.setLayout(column(narrative, legend, TimelinePanel(session), strip, gap=0))
        session.changed.connect(self._show_span)
        session.selected.connect(self._show_span)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._paint_legend()

    def _filter(self, narrative: NarrativeView, family: str, hidden: bool) -> None:
        narrative.filter(family, not hidden)
        self._paint_legend()

    def _paint_legend(self) -> None:
        for family, switch in self._legend.items():
            swatch = QPixmap(9, 9)
            swatch.fill(theme.colour("line" if switch.isChecked() else family))
            switch.setIcon(QIcon(swatch))

    def _show_span(self) -> None:
        review, span = self._session.review, self._session.span
        if review and span:
            sign = bool(review.folded_of(span)) and not span.aside
            self.span.set_text(describe(span, review.score(span), self._session.confident, sign))
            found = [_briefly(review, span, k) for k in review.spans.links_of(span) if not k.type.startswith("same_")]
            self.links.set_text(" ".join("  ·  ".join(found).split()) or "No links")
            if review.folded_of(span):
                self.links.set_text(_FOLDED["sign" if sign else span.type])
        elif review:
            count = len(review.open_items)
            self.span.set_text(
                f"{count} suggestion{'s' * (count != 1)} to decide" if count else "No suggestion is waiting"
            )
            self.links.set_text(
                "N selects the next suggestion. Select words and press T to add a span. ? lists the keys."
            )


def describe(span: ReviewedSpan, score: float, confident: float, sign: bool) -> str:
    entity = span.entity
    value = " or ".join(entity.ambiguous) or format_value(entity.value, "choice")
    labels = [
        entity.role,
        None if entity.occurred else entity.assertion,
        "bleeding" * entity.bleeding,
        "suspected" * entity.uncertain,
    ]
    state: str = "corrected" if span.corrected and span.state == "accepted" else span.state
    if span.aside and span.state != "rejected":
        state = "not in the case"
    elif span.state == "suggested" and entity.score is not None:
        state = f"{'confident' if score >= confident else 'doubtful'}, {min(score, 0.99):.0%}"
    kind = (entity.fills or "").replace(".", "'s ") if span.identifies else "sign" if sign else span.type
    said = ", ".join(display_name(word) for word in (kind, *labels) if word)
    words = " ".join(span.words[:40].split()) + "…" * (len(span.words) > 40)
    return f"{words}: {said}{f' = {value}' * bool(value)} · {state}"


def _briefly(review: Review, span: ReviewedSpan, link: ReviewedLink) -> str:
    spans, relation = review.spans.by_id, display_name(link.type)
    if link.head == span.id:
        return f"{relation} {spans[link.tail].words}"
    return spans[link.head].words + f" ({relation} this)" * (link.type != "attribute_of")
