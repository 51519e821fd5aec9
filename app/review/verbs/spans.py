"""Accepting, rejecting, correcting and adding spans."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from app.case.fields import Value
from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Change, SpanDecision, decisions_under
from app.review.items import Item
from app.review.reviewed_spans import ReviewedLink, ReviewedSpan, span_id
from app.review.state import Review
from inference import scheme
from inference.analysis import Entity
from inference.particulars.fields import value_of
from inference.text.folding import HANGUL
from inference.text.sentences import sentences
from resources.translations import tr

_WORD = re.compile(rf"[{HANGUL}]|[^\s\W{HANGUL}][^\s\W{HANGUL}]*[\u0300-\u036f]*|\S")


def accept_decisions(
    review: Review, spans: Iterable[ReviewedSpan], parts: Iterable[ReviewedSpan] = ()
) -> dict[str, Any]:
    """The decisions that accept these spans, and each suggested link that then joins two accepted ones.

    A span that was set aside joins the case, unless it is only among the `parts`, as a drug's indication can be.
    """
    chosen = {span.id: span.entity for span in parts} | {span.id: replace(span.entity, aside=False) for span in spans}
    all_spans = review.spans
    values: dict[str, Any] = {
        f"span/{name}": SpanDecision("accepted", entity)
        for name, entity in chosen.items()
        if all_spans.by_id[name].state != "accepted" or all_spans.by_id[name].aside != entity.aside
    }
    for link, state in all_spans.links.items():
        ends = (link.head, link.tail)
        if (
            state == "suggested"
            and chosen.keys() & ends
            and all(e in chosen or all_spans.by_id[e].state == "accepted" for e in ends)
        ):
            values[link.key] = "accepted"
    return values


def accept_items(review: Review, items: Iterable[Item]) -> Change:
    items = list(items)
    mentions, parts = ([span for item in items for span in getattr(item, kind)] for kind in ("mentions", "parts"))
    return Change(_accepts(items), accept_decisions(review, mentions, parts))


def _accepts(items: list[Item]) -> Action:
    if len(items) == 1:
        return Action.of("accept", what=items[0].title or items[0].section)
    return Action.of("accept_several", count=len(items))


def accept(review: Review, span: ReviewedSpan) -> Change:
    """A drug, reaction or test is accepted with its other mentions and its parts; a part, with what it describes."""
    owners = [folded] if span.aside and (folded := review.folded_of(span)) else review.items_of(span)
    if len(owners) == 1 and span in owners[0].mentions:
        return accept_items(review, owners)
    return Change(
        Action.of("accept", what=span.words),
        accept_decisions(review, [span, *(owners[0].mentions if len(owners) == 1 else ())]),
    )


def confident_items(review: Review, least: float) -> list[Item]:
    """The open items that score at least this. A disagreement, or a death that is not confirmed, is left out."""
    return [
        item
        for item in review.open_items
        if review.doubt(item) >= least
        and not _tells_of_unconfirmed_death(review, item)
        and not any(entry.conflict for row in (item, *item.dosages) for entry in row.entries.values())
    ]


def _tells_of_unconfirmed_death(review: Review, item: Item) -> bool:
    if item.value("outcome") != "fatal" and all(span.entity.fills != "patient.death_date" for span in item.parts):
        return False
    death = review.criteria["death"]
    placed = item.section != "reactions" or any(item is each for each in death.reactions)
    return not (death.confirmed and death.applies and placed)


def accept_confident(review: Review, confident: float) -> Change:
    """Names, numbers and other particulars are accepted only where they are shown."""
    sure = [
        item for item in confident_items(review, confident) if not all(m.identifies for m in review.open_spans(item))
    ]
    spans = (span for item in sure for span in item.spans if not span.identifies)
    return Change(_accepts(sure), accept_decisions(review, spans))


def reject_decisions(spans: Iterable[ReviewedSpan]) -> dict[str, Any]:
    return {f"span/{span.id}": SpanDecision("rejected", span.entity) for span in spans}


def reject(review: Review, span: ReviewedSpan, alone: bool = False) -> Change:
    values = (
        reject_decisions([span]) | _transfer_typed_values(review, span)
        if alone
        else reject_decisions(_mentions(review, span))
    )
    return Change(Action.of("reject", what=span.words), values)


def reject_open(review: Review, item: Item) -> Change:
    """Rejects what is still only suggested of an item that is in the case already."""
    # A route or date that two regimens share goes on serving the other.
    drugs = (drug for drug in review.items["drugs"] if any(item is each for each in drug.dosages))
    others = (row for drug in drugs for row in drug.dosages if row is not item)
    shared = {span.id for row in others for entry in row.entries.values() for span in entry.spans}
    waiting = [span for span in item.spans if span.state == "suggested" and span.id not in shared]
    links = [k for span in item.mentions for k in review.spans.links_of(span) if review.spans.links[k] == "suggested"]
    values = reject_decisions(waiting) or {link.key: "rejected" for link in links}
    return Change(Action.of("reject_suggestions", what=item.title or item.section), values)


def retype(review: Review, span: ReviewedSpan, kind: str, alone: bool = False) -> Change:
    if "causality" in (kind, span.type):
        raise UserError(tr("A causality sentence has no other type. Reject it, or mark the words anew."))
    if span.type == scheme.PARTICULAR:
        raise UserError(tr("These words give a field of the form. Reject them, or type the field's value there."))
    values = _transfer_typed_values(review, span) if alone and kind != span.type else {}
    for each in [span] if alone else _mentions(review, span):
        kept = {"bleeding": each.entity.bleeding, "uncertain": each.entity.uncertain} if kind in scheme.FINDINGS else {}
        name = each.entity.name if kind in ("drug", *scheme.FINDINGS) else None
        entity = replace(_blank(each.entity.start, each.entity.end, kind, each.entity.assertion), name=name, **kept)
        values |= _corrected(review, each, entity) | _obvious_link(review, each.id, entity)
    return Change(Action.of("retype", what=span.words, kind=kind), values)


def relabel(review: Review, span: ReviewedSpan, key: str, value: Value) -> Change:
    """An assertion or a value is one mention's. A role, a kind or a bleed holds for them all."""
    values = _transfer_typed_values(review, span) if key == "assertion" and value != "occurred" else {}
    for each in [span] if key in ("assertion", "value") else _mentions(review, span):
        entity = replace(each.entity, **{key: value}, **{f"{key}_source": None} if key in ("role", "assertion") else {})
        values |= _corrected(
            review, each, replace(entity, value_source="reviewer", ambiguous=()) if key == "value" else entity
        )
    return Change(Action.of("set_label", key=key, what=span.words), values | _untyped(review, span, key))


def add(review: Review, start: int, end: int, kind: str) -> Change:
    start, end = _trimmed(review.text.text, start, end)
    entity = _blank(start, end, kind)
    # Marking a span again only moves its borders, so that it keeps its links and what was typed for it.
    for span in review.spans.by_id.values():
        if span.type == kind and span.state != "rejected" and span.entity.occurred and _overlaps(span.entity, entity):
            return resize(review, span, start, end)
    name = span_id(entity)
    # The id of a span that has since been moved elsewhere is taken.
    while f"span/{name}" in review.decisions and (
        name not in review.spans.by_id or not _overlaps(review.spans.by_id[name].entity, entity)
    ):
        name += "x"
    values = _resolve_overlaps(review, entity, name) | {f"span/{name}": SpanDecision("accepted", entity)}
    return Change(
        Action.of("add_span", what=entity.words(review.text.text), kind=kind),
        values | _obvious_link(review, name, entity),
    )


def resize(review: Review, span: ReviewedSpan, start: int, end: int) -> Change:
    start, end = _trimmed(review.text.text, start, end)
    entity = replace(span.entity, start=start, end=end, name=None)
    if entity.type == scheme.PARTICULAR:
        entity = replace(entity, value=value_of(entity.fills or "", entity.words(review.text.text)))
    if entity.value_source == "reviewer" and entity.type not in (*scheme.CHOICES, "causality"):
        entity = replace(entity, value=None, value_source=None)
    values = (
        _resolve_overlaps(review, entity, span.id) | _corrected(review, span, entity) | _untyped(review, span, "name")
    )
    return Change(Action.of("resize", what=span.words, words=entity.words(review.text.text)), values)


def move_border(review: Review, span: ReviewedSpan, border: str, step: int) -> Change:
    """Moves the `start` or `end` by one word, or by one syllable in Korean, to the left (-1) or the right (1)."""
    here: int = getattr(span.entity, border)
    words = _WORD.finditer(review.text.text, max(0, here - 200), here + 200)
    places = [word.start() if border == "start" else word.end() for word in words]
    options = [place for place in places[::step] if (place - here) * step > 0]
    borders = {"start": span.entity.start, "end": span.entity.end, border: options[0] if options else here}
    if not options or borders["start"] >= borders["end"]:
        raise UserError(tr("The highlight cannot move further that way."))
    return resize(review, span, borders["start"], borders["end"])


def _mentions(review: Review, span: ReviewedSpan) -> list[ReviewedSpan]:
    items = filter(None, (*review.items_of(span), review.folded_of(span)))
    return next((item.mentions for item in items if span in item.mentions), [span])


def _transfer_typed_values(review: Review, span: ReviewedSpan) -> dict[str, Any]:
    """What was typed under a mention that leaves its drug or reaction goes to one that stays."""
    heirs = [each for item in review.items_of(span) if span in item.mentions for each in item.ids if each != span.id]
    values: dict[str, Any] = {}
    for key, value in decisions_under(review.decisions, "field") if heirs else ():
        owner, _, name = key.partition("/")
        mention, _, dosage = owner.partition("+")
        if mention == span.id and dosage:
            values |= {f"field/{key}": None, f"field/{heirs[0]}+{dosage}-{mention}/{name}": value}
        elif mention == span.id and not any(f"field/{heir}/{name}" in review.decisions for heir in heirs):
            values[f"field/{heirs[0]}/{name}"] = value
    return values


def _blank(start: int, end: int, kind: str, assertion: str | None = None) -> Entity:
    return Entity(start, end, kind, "reviewer", assertion=assertion or "occurred" if kind in scheme.ASSERTED else None)


def _corrected(review: Review, span: ReviewedSpan, entity: Entity) -> dict[str, Any]:
    """A span that the reviewer corrects is accepted, and is theirs."""
    decision = SpanDecision("accepted", replace(entity, source="reviewer", score=None, aside=False))
    return accept_decisions(review, [span]) | {f"span/{span.id}": decision}


def _untyped(review: Review, span: ReviewedSpan, key: str) -> dict[str, Any]:
    """Takes back what was typed over this span's field, which would otherwise hide the newer correction."""
    values: dict[str, Any] = dict(review.stale_dosages())
    for owner in review.items_of(span):
        for item in (owner, *owner.dosages):
            for name, entry in item.entries.items():
                concerned = name == key if span in owner.mentions and span.type != "causality" else True
                if entry.origin == "entered" and span in entry.spans and concerned:
                    values |= {f"field/{each}/{name}": None for each in item.ids}
    return values


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    words = text[start:end]
    if not words.strip():
        raise UserError(tr("Select some words in the narrative first."))
    return start + len(words) - len(words.lstrip()), start + len(words.rstrip())


def _overlaps(one: Entity, other: Entity) -> bool:
    return one.start < other.end and other.start < one.end and one.layer == other.layer


def _resolve_overlaps(review: Review, entity: Entity, name: str) -> dict[str, Any]:
    spans = review.spans.by_id.values()
    return reject_decisions(m for m in spans if m.id != name and m.state == "accepted" and _overlaps(m.entity, entity))


def _obvious_link(review: Review, name: str, entity: Entity) -> dict[str, Any]:
    """Links a new attribute to the one thing in its sentence that it can describe. Of several, the reviewer picks."""
    start, end = next((borders for borders in sentences(review.text.text) if borders[1] > entity.start), (0, 0))
    options = [
        span
        for span in review.spans.by_id.values()
        if start <= span.entity.start < end
        and span.state != "rejected"
        and not _overlaps(span.entity, entity)
        and scheme.may_link("attribute_of", entity.type, span.type)
    ]
    if len(options) != 1 or len(frames := review.spans.frames.get(options[0].id, [])) > 1:
        return {}
    links = [ReviewedLink("attribute_of", name, options[0].id)]
    links += [ReviewedLink("same_frame", name, part.id) for frame in frames for part in frame if part.id != name]
    return {link.key: "accepted" for link in links}
