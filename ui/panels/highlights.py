"""How spans and relations are drawn. State shows in the line, so it needs no colour.

A suggestion has a dashed outline, an accepted span a solid underline, and a rejected one is struck out.
What is negated, hypothetical, someone else's or nothing of the case has no fill, and its label says so.
"""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from app.case.fields import FIELD_BY_NAME, display_name
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan
from resources.translations import tr_context
from ui import theme
from ui.session import ReviewSession

Boxes = Callable[[int, int], list[QRectF]]
_SHORT = {
    "ade": tr_context("highlight", "reaction"),
    "bleed": tr_context("highlight", "bleed"),
    "sign": tr_context("highlight", "sign"),
    "disease": tr_context("highlight", "history"),
    "suspect": tr_context("highlight", "suspect"),
    "concomitant": tr_context("highlight", "concomitant"),
    "dose": tr_context("highlight", "dose"),
    "route": tr_context("highlight", "route"),
    "withdrawn": tr_context("highlight", "withdrawn"),
    "frequency": tr_context("highlight", "freq"),
    "test_name": tr_context("highlight", "test"),
    "test_result": tr_context("highlight", "result"),
    "body_site": tr_context("highlight", "site"),
    "hospitalisation": tr_context("highlight", "hospital"),
    "seriousness": tr_context("highlight", "serious"),
    "condition": tr_context("highlight", "if"),
    "not_administered": tr_context("highlight", "not given"),
    "hypothetical": tr_context("highlight", "if"),
    "other_person": tr_context("highlight", "other's"),
    "treatment": tr_context("highlight", "treatment"),
    "recovering": tr_context("highlight", "recovering"),
    "sequelae": tr_context("highlight", "sequelae"),
    "negated": tr_context("highlight", "no"),
    "given_name": tr_context("highlight", "given"),
    "family_name": tr_context("highlight", "name"),
    "qualification": tr_context("highlight", "reporter"),
}


def label(span: ReviewedSpan, sign: bool = False) -> str:
    entity = span.entity
    if span.aside:
        return tr_context("highlight", "not in case").upper()
    if span.identifies:
        section, _, name = (entity.fills or "").partition(".")
        return (_SHORT.get(name) or FIELD_BY_NAME[section][name].label).upper()
    name = entity.role or ("sign" if sign else "bleed" if entity.bleeding and span.type == "ade" else span.type)
    if (
        span.type in ("outcome", "hospitalisation", "action", "causality")
        and isinstance(entity.value, str)
        and entity.occurred
    ):
        name = entity.value
    words = [name] if entity.occurred else [str(entity.assertion), name]
    return " ".join(_SHORT.get(word) or display_name(word) for word in words).upper() + "?" * entity.uncertain


def paint_background(
    painter: QPainter, boxes: Boxes, session: ReviewSession, spans: Sequence[ReviewedSpan], seen: tuple[int, int]
) -> None:
    chosen, item = session.span, session.item
    related = {span.id for span in item.spans} if item else set()
    if chosen and session.review:
        frames = [frame for each in session.review.spans.frames.values() for frame in each if chosen in frame]
        related = {span.id for frame in frames for span in frame} or related
    for span in spans:
        family, entity = theme.FAMILY[span.type], span.entity
        strength = 0.3 if span is chosen or span.id in related else 0.11 * (entity.occurred and not span.aside)
        for box in boxes(entity.start, entity.end):
            box = box.adjusted(-1.5, 0, 1.5, 0)
            if span.type == "causality":
                style = Qt.PenStyle.SolidLine if span.state == "accepted" else Qt.PenStyle.DotLine
                painter.setPen(QPen(theme.colour(family), 2.5 if span is chosen else 1.2, style))
                if span.state != "rejected":
                    painter.drawLine(box.topLeft() - QPointF(0, 2), box.topRight() - QPointF(0, 2))
                continue
            painter.setBrush(theme.colour(family, strength * (span.state != "rejected")))
            dashed = QPen(theme.colour(family, 0.8), 1, Qt.PenStyle.DashLine)
            painter.setPen(
                QPen(theme.colour("text"), 1.6)
                if span is chosen
                else dashed
                if span.state == "suggested"
                else Qt.PenStyle.NoPen
            )
            painter.drawRoundedRect(box, 3, 3)
            if span.state == "accepted":
                painter.fillRect(QRectF(box.left(), box.bottom() - 2, box.width(), 2.5), theme.colour(family))
    for link, head, tail in _relations(session):
        if session.review and all(ends := [boxes(span.entity.start, span.entity.end) for span in (head, tail)]):
            _arc(painter, ends[0][0], ends[1][0], session.review.spans.links[link] == "accepted")
    for start, end in session.highlighted:
        for box in boxes(max(start, seen[0]), min(end, seen[1])):
            painter.fillRect(box, theme.colour("lit", 0.75))


def paint_foreground(painter: QPainter, boxes: Boxes, session: ReviewSession, spans: Sequence[ReviewedSpan]) -> None:
    placed = [(span, found) for span in spans if (found := boxes(span.entity.start, span.entity.end))]
    labelled = [(span, found[0]) for span, found in placed if span.state != "rejected" and span.type != "causality"]
    metrics = painter.fontMetrics()
    # A relation is named under its other end, in the place of that span's label, where it covers no words.
    named = {
        (tail if head is session.span else head).id: k.type
        for k, head, tail in _relations(session)
        if k.type != "attribute_of"
    }
    for (span, box), following in zip(labelled, [*(box for _, box in labelled[1:]), None], strict=False):
        if span.id in named:
            continue
        words = label(span, bool(session.review and session.review.folded_of(span)))
        limit = following.left() if following and abs(following.top() - box.top()) < 4 else painter.device().width()
        room = limit - box.left() - 3
        while len(words) > 2 and metrics.horizontalAdvance(words) > room:
            words = f"{words[:-2].rstrip()}."
        if box.left() + metrics.horizontalAdvance(words) > limit + 2:  # two syllables of Hangul can be too wide
            continue
        if metrics.horizontalAdvance(words) > room + 3:  # it would run into the next label
            continue
        painter.setPen(theme.colour(theme.FAMILY[span.type]))
        painter.drawText(QPointF(box.left() - 1, box.bottom() + metrics.ascent() + 1), words)
    for span, found in placed:
        if span.id in named:
            _paint_label(painter, found[0], display_name(named[span.id]))
        if span.state == "rejected" and span.type != "causality":
            painter.setPen(QPen(theme.colour("quiet", 0.7), 1))
            for box in found:
                painter.drawLine(QPointF(box.left(), box.center().y() + 1), QPointF(box.right(), box.center().y() + 1))


def _relations(session: ReviewSession) -> list[tuple[ReviewedLink, ReviewedSpan, ReviewedSpan]]:
    """The selected span's links, with their heads and tails. Other mentions and a regimen's parts are lit instead."""
    if not (session.review and session.span):
        return []
    all_spans = session.review.spans
    found = [link for link in all_spans.links_of(session.span) if not link.type.startswith("same_")]
    return [(link, all_spans.by_id[link.head], all_spans.by_id[link.tail]) for link in found]


def _paint_label(painter: QPainter, under: QRectF, words: str) -> None:
    metrics = painter.fontMetrics()
    plate = QRectF(under.left() - 2, under.bottom() + 1.5, metrics.horizontalAdvance(words) + 10, metrics.height())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("accent"))
    painter.drawRoundedRect(plate, 4, 4)
    painter.setPen(theme.colour("paper"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, words)


def _arc(painter: QPainter, head: QRectF, tail: QRectF, accepted: bool) -> None:
    """From head to tail, over the words where the two share a line."""
    start, end = QPointF(head.center().x(), head.top()), QPointF(tail.center().x(), tail.top())
    pulls = [QPointF(0, -13), QPointF(0, -13)]
    if head.top() < tail.top() - 4:
        start, pulls[0] = QPointF(start.x(), head.bottom()), QPointF(0, 22)
    elif head.top() > tail.top() + 4:
        end, pulls[1] = QPointF(end.x(), tail.bottom()), QPointF(0, 22)
    path = QPainterPath(start)
    path.cubicTo(start + pulls[0], end + pulls[1], end)
    ink = theme.colour("accent", 0.55)
    painter.strokePath(path, QPen(ink, 1.2, Qt.PenStyle.SolidLine if accepted else Qt.PenStyle.DashLine))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    back = 5 if pulls[1].y() > 0 else -5
    painter.drawPolygon([end, end + QPointF(-3, back), end + QPointF(3, back)])
