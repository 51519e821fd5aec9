"""The spans and links of a text as they stand: the model's suggestions, overlaid with the reviewer's decisions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from app.review.decisions import Decisions, SpanDecision, decisions_under
from app.review.values import SpanValues
from inference import scheme
from inference.analysis import DateOrder, Entity, Extraction, Relation
from inference.frames import build_frames
from inference.particulars.fields import BIRTH_DATE
from inference.values.timeline import Sent

State = Literal["suggested", "accepted", "rejected"]
# For each span, the type and the other end of each link.
_Ends = dict[str, list[tuple[str, str]]]
_may_link = cache(scheme.may_link)
_START = attrgetter("entity.start")


class ReviewedSpan(msgspec.Struct, frozen=True):
    id: str
    entity: Entity
    state: State
    words: str
    # An accepted date whose value is worked out from one that is only suggested. The value may not leave yet.
    provisional: bool = False

    @property
    def type(self) -> str:
        return self.entity.type

    @property
    def name(self) -> str:
        """Its thing's full name where these words are part of that, or the reverse. Otherwise the words."""
        name, words = self.entity.name or "", self.words
        return name if name and (words.casefold() in name.casefold() or name.casefold() in words.casefold()) else words

    @property
    def aside(self) -> bool:
        """The model takes it for nothing of the case, and the reviewer has not made it a block."""
        return self.entity.aside

    @property
    def identifies(self) -> bool:
        """It gives a particular of the report, such as a name or a birth date, which has no score to be sure by."""
        return self.type == scheme.PARTICULAR or self.entity.fills == BIRTH_DATE

    @property
    def corrected(self) -> bool:
        return "reviewer" in (self.entity.source, self.entity.value_source)


class ReviewedLink(NamedTuple):
    type: str
    head: str
    tail: str

    @property
    def key(self) -> str:
        return f"link/{self.type}/{self.head}/{self.tail}"


def span_id(entity: Entity) -> str:
    return f"{entity.layer}{entity.start}-{entity.end}"


@dataclass(frozen=True)
class ReviewedSpans:
    by_id: dict[str, ReviewedSpan]  # in the text's order
    links: dict[ReviewedLink, State]
    # The spans that were ever said to describe another, even if that one or the link has since been rejected.
    attributes: frozenset[str] = frozenset()
    text: str = ""

    @classmethod
    def of(
        cls,
        text: str,
        found: Extraction,
        decisions: Decisions,
        lang: str | None,
        order: DateOrder | None,
        sent: Sent = (),
    ) -> "ReviewedSpans":
        ids = [span_id(entity) for entity in found.entities]
        if not (entities := _spans(text, zip(ids, found.entities, strict=True), decisions)):
            return cls({}, {})
        states: dict[ReviewedLink, State] = {
            ReviewedLink(r.type, ids[r.head], ids[r.tail]): "suggested" for r in found.relations
        }
        states |= {ReviewedLink(*key.split("/")): verdict for key, verdict in decisions_under(decisions, "link")}
        unrejected = {name: entity for name, (entity, state) in entities.items() if state != "rejected"}
        links = {
            link: state
            for link, state in states.items()
            if link.head in unrejected
            and link.tail in unrejected
            and _may_link(link.type, unrejected[link.head].type, unrejected[link.tail].type)
        }
        relations = _indexed(unrejected, (link for link, state in links.items() if state != "rejected"))
        names, values = list(unrejected), SpanValues(text, list(unrejected.values()), relations, lang, order, sent)
        valued = dict(zip(names, values.entities, strict=True))
        spans = {
            name: ReviewedSpan(name, valued.get(name, e), state, e.words(text)) for name, (e, state) in entities.items()
        }
        doubted = {
            at for at, name in enumerate(names) if entities[name][1] == "suggested" and valued[name].type == "date"
        }
        for at in values.dependent_dates(doubted):
            spans[names[at]] = replace(spans[names[at]], provisional=True)
        return cls(spans, links, frozenset(link.head for link in states if link.type == "attribute_of"), text)

    def only(self, *states: State) -> "ReviewedSpans":
        spans = {name: span for name, span in self.by_id.items() if span.state in states}
        if "suggested" not in states:
            spans |= {m.id: replace(m, entity=replace(m.entity, value=None)) for m in spans.values() if m.provisional}
        if (
            len(spans) == len(self.by_id)
            and {"accepted", "suggested"} <= set(states)
            and "rejected" not in self.links.values()
        ):
            return self
        links = {k: s for k, s in self.links.items() if s in states and k.head in spans and k.tail in spans}
        return ReviewedSpans(spans, links, self.attributes, self.text)

    @cached_property
    def _touching(self) -> dict[str, list[ReviewedLink]]:
        touching = defaultdict(list)
        for link, state in self.links.items():
            if state != "rejected":
                touching[link.head].append(link)
                touching[link.tail].append(link)
        return touching

    def links_of(self, span: ReviewedSpan) -> list[ReviewedLink]:
        return self._touching.get(span.id, [])

    def heads(self, tails: Iterable[ReviewedSpan], *relations: str) -> list[ReviewedSpan]:
        """The spans that point at these by one of the relations, in the text's order."""
        return self._far_ends(self._directed[0], tails, relations)

    def tails(self, heads: Iterable[ReviewedSpan], *relations: str) -> list[ReviewedSpan]:
        return self._far_ends(self._directed[1], heads, relations)

    @cached_property
    def _directed(self) -> tuple[_Ends, _Ends]:
        """The links that come to each span, and those that leave it."""
        coming: _Ends = defaultdict(list)
        leaving: _Ends = defaultdict(list)
        for (kind, head, tail), state in self.links.items():
            if state != "rejected":
                coming[tail].append((kind, head))
                leaving[head].append((kind, tail))
        return coming, leaving

    def _far_ends(self, links: _Ends, spans: Iterable[ReviewedSpan], relations: tuple[str, ...]) -> list[ReviewedSpan]:
        ids = set()
        for span in spans:
            for kind, end in links.get(span.id, ()):
                if kind in relations:
                    ids.add(end)
        return sorted(map(self.by_id.__getitem__, ids), key=_START) if ids else []

    @cached_property
    def frames(self) -> dict[str, list[list[ReviewedSpan]]]:
        """Each drug mention's regimens."""
        spans, frames = list(self.by_id.values()), defaultdict(list)
        relations = _indexed(self.by_id, (link for link, state in self.links.items() if state != "rejected"))
        for frame in build_frames([span.entity for span in spans], relations):
            frames[spans[frame.drug].id].append([spans[part] for part in frame.attributes])
        return dict(frames)


def _indexed(ids: Iterable[str], links: Iterable[ReviewedLink]) -> tuple[Relation, ...]:
    index = {name: position for position, name in enumerate(ids)}
    return tuple([Relation(kind, index[head], index[tail], "reviewer") for kind, head, tail in links])


def _spans(text: str, found: Iterable[tuple[str, Entity]], decisions: Decisions) -> dict[str, tuple[Entity, State]]:
    """Where spans overlap, an accepted one hides a rejected one, and either hides a suggestion."""
    decided = {name: msgspec.convert(value, SpanDecision) for name, value in decisions_under(decisions, "span")}
    ranked: list[tuple[str, Entity, State]] = [
        (name, decision.entity, decision.verdict)
        for name, decision in sorted(decided.items(), key=lambda pair: (pair[1].verdict, pair[0]))
    ]
    ranked += [(name, entity, "suggested") for name, entity in found if name not in decided]
    taken: dict[str, bytearray] = defaultdict(lambda: bytearray(len(text)))
    entities = {}
    for name, entity, state in ranked:
        layer = taken[entity.layer]
        if entity.start < entity.end and layer.find(1, entity.start, entity.end) < 0:
            layer[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
            entities[name] = (entity, state)
    return dict(sorted(entities.items(), key=lambda pair: (pair[1][0].start, -pair[1][0].end)))
