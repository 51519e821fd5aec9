"""The report's text, the timeline and what can be done to the selected words."""

from functools import partial

from PySide6.QtGui import QResizeEvent

from app.case.fields import FIELD_BY_NAME, SECTION_TITLES, display_name, format_value
from app.case.problems import labelled
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan
from app.review.state import Review
from resources.translations import tr, tr_plural
from resources.translations.formats import listed, percent
from ui import theme
from ui.panels.case_page import CasePage
from ui.panels.narrative import NarrativeView
from ui.panels.row_actions import new_menu
from ui.panels.timeline import TimelinePanel
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, column, container, icon_button, row

_FOLDED = {
    "sign": tr("A sign, which stays with its reaction. P makes it a reaction of its own."),
    "ade": tr("Not in the case. P makes it a reaction, G a sign, and H history."),
    "disease": tr("Not in the case. A adds it to the history, and P makes it a reaction."),
    "drug": tr("Not in the case. A adds it to the drugs."),
}
_FAMILIES = {
    "Reactions": tr("Reactions"),
    "Drugs": tr("Drugs"),
    "History": tr("History"),
    "Course": tr("Clinical course"),
    "Tests": tr("Tests"),
    "Other": tr("Other"),
}
_STATES = {"suggested": tr("suggested"), "accepted": tr("accepted"), "rejected": tr("rejected")}


class TextPage(CasePage):
    def __init__(self, narrative: NarrativeView, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._narrative, actions = session, narrative, session.actions
        self.span, self.links = PlainLabel(bold=True), PlainLabel(tone="quiet", size=theme.SMALL)
        self._verbs = [
            icon_button("check", actions["accept"].toolTip(), actions["accept"].trigger, "good"),
            icon_button("x", actions["reject"].toolTip(), actions["reject"].trigger, "danger"),
            icon_button("ellipsis", tr("More to do with these words"), self._offer),
        ]
        self._legend = icon_button("list-filter", tr("Choose what is highlighted"), self._offer_families)
        self.timeline, words = TimelinePanel(session), column(self.span, self.links, gap=0)
        strip = row(words, *self._verbs, self._legend, gap=0)
        strip.setStretchFactor(words, 1)
        strip.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.TIGHT, theme.TIGHT)
        self.setLayout(column(narrative, self.timeline, theme.styled(container(strip), "footer"), gap=0))
        self.setFocusProxy(narrative)
        session.selected.connect(self._show_span)

    def refresh(self) -> None:
        self.timeline.refresh()
        self._show_span()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.timeline.refresh()

    def _offer(self) -> None:
        below = self._verbs[-1].mapToGlobal(self._verbs[-1].rect().bottomLeft())
        self._narrative.customContextMenuRequested.emit(self._narrative.mapFromGlobal(below))

    def _offer_families(self) -> None:
        menu = new_menu(self)
        for family in theme.FAMILIES:
            hidden = family in self._narrative.hidden
            icon = theme.icon("square" if hidden else "square-check", family)
            menu.addAction(icon, _FAMILIES[family], partial(self._narrative.filter, family, hidden))
        menu.popup(self._legend.mapToGlobal(self._legend.rect().bottomLeft()))

    def _show_span(self) -> None:
        review, span = self._session.review, self._session.span
        for each in self._verbs[:2]:
            each.setEnabled(span is not None)
        if review and span:
            sign = bool(review.folded_of(span)) and not span.aside
            self.span.set_text(describe(span, review.score(span), self._session.confident, sign))
            found = [_briefly(review, span, k) for k in review.spans.links_of(span) if not k.type.startswith("same_")]
            self.links.set_text(" ".join("  ·  ".join(found).split()) or tr("No links"))
            if review.folded_of(span):
                self.links.set_text(_FOLDED["sign" if sign else span.type])
        elif review:
            count = len(review.open_items)
            self.span.set_text(
                tr_plural("{n} suggestion to decide", "{n} suggestions to decide", count)
                if count
                else tr("No suggestion is waiting")
            )
            self.links.set_text(tr("N selects the next. T adds the selected words."))


def describe(span: ReviewedSpan, score: float, confident: float, sign: bool) -> str:
    entity = span.entity
    value = listed(entity.ambiguous, "or") or format_value(entity.value, "choice")
    labels = [
        entity.role,
        None if entity.occurred else entity.assertion,
        "bleeding" * entity.bleeding,
        "suspected" * entity.uncertain,
    ]
    state = tr("corrected") if span.corrected and span.state == "accepted" else _STATES[span.state]
    if span.aside and span.state != "rejected":
        state = tr("not in the case")
    elif span.state == "suggested" and entity.score is not None:
        chance = percent(min(score, 0.99))
        state = (
            tr("confident, {chance}", chance=chance) if score >= confident else tr("doubtful, {chance}", chance=chance)
        )
    kind = _field_filled(entity.fills or "") if span.identifies else tr("sign") if sign else display_name(span.type)
    said = ", ".join((kind, *(display_name(word) for word in labels if word)))
    words = " ".join(span.words[:40].split()) + "…" * (len(span.words) > 40)
    return labelled(words, f"{said}{f' = {value}' * bool(value)} · {state}")


def _field_filled(fills: str) -> str:
    section, _, name = fills.partition(".")
    return f"{SECTION_TITLES[section]}, {FIELD_BY_NAME[section][name].label}"


def _briefly(review: Review, span: ReviewedSpan, link: ReviewedLink) -> str:
    spans, relation = review.spans.by_id, display_name(link.type)
    if link.head == span.id:
        return tr("{relation} {words}", relation=relation, words=spans[link.tail].words)
    words = spans[link.head].words
    return words if link.type == "attribute_of" else tr("{words} ({relation} this)", words=words, relation=relation)
