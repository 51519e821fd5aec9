"""The text that is analysed and reviewed: the narrative, the other text fields, and what each follow-up added.

It only ever grows, so the offsets of a decision stay true through every follow-up.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from itertools import chain, filterfalse, pairwise, starmap
from typing import Any

from msgspec.structs import replace

from app.case.followup import plain_sentences, versions_in_force
from app.case.model import ABOUT_PARENT, SENDER, SENT, Case
from inference.analysis import Entity, Extraction, Relation
from inference.frames import build_frames
from inference.scheme import DATE_RELATIONS, FINDINGS, PARTICULAR
from inference.values.dates import YEARS
from inference.values.timeline import Sent

# What a heading settles about the spans under it. These fields tell of the time before the event.
BACKGROUND: dict[str, dict[str, dict[str, Any]]] = {
    "History": {"ade": {"type": "disease"}},
    "Current illness": {"ade": {"type": "disease"}},
    "Allergies": {"ade": {"type": "disease"}, "drug": {"role": "past"}},
    "Other medicines": {"ade": {"type": "disease"}, "drug": {"role": "concomitant"}},
}
_LISTS = {
    "History": FINDINGS,
    "Current illness": FINDINGS,
    "Allergies": ("drug", *FINDINGS),
    "Other medicines": ("drug",),
}
_PERSONAL = ("age", "sex", "weight", "outcome", "seriousness", "hospitalisation", "test_name", "test_result")
# Under these headings, what the model takes for a test with no result is mostly an illness. It is never confident.
_ILLNESSES, _GUESSED = ("History", "Current illness"), 0.5
_EPOCH = 1970


@dataclass(frozen=True)
class TextSection:
    """One field of one version. Its heading runs from `start` to `body`."""

    field: str | None  # None for the narrative
    version: int
    start: int
    body: int
    end: int


@dataclass(frozen=True)
class ReviewText:
    text: str
    pieces: tuple[TextSection, ...]
    # The sentences that their sender has since left out. They keep their place, and are no longer analysed.
    withdrawn: tuple[tuple[int, int], ...] = ()
    attachments: tuple[range, ...] = ()  # where the text of each of an e-mail's attachments lies

    @classmethod
    def of(cls, versions: Sequence[Case]) -> "ReviewText":
        text, pieces, in_effect = "", [], versions_in_force(versions)
        places: dict[str | None, dict[str, list[tuple[int, int]]]] = {}
        held: set[tuple[str | None, str]] = set()
        for number, version in enumerate(versions, 1):
            for field, words in [(None, version.narrative), *version.sections.items(), *_sender(versions, number)]:
                found = list(plain_sentences(words)) if len(versions) > 1 else []
                held.update((field, sentence) for sentence, _, _ in found if number in in_effect)
                if field in places:
                    words, found = _new_sentences(words, found, places[field])
                known = places.setdefault(field, {})
                if words.strip():
                    title = ", ".join(filter(None, (f"Follow-up {number - 1}" * (number > 1), field)))
                    text += "\n\n" * bool(text)
                    start, heading = len(text), f"{title}: " * bool(title)
                    text += heading + words
                    pieces.append(TextSection(field, number, start, body := start + len(heading), len(text)))
                    for sentence, first, last in found:
                        known.setdefault(sentence, []).append((body + first, body + last))
        left_out = (at for field, known in places.items() for s, at in known.items() if (field, s) not in held)
        attached = (_attachments(text, p, versions[p.version - 1]) for p in pieces if p.field is None)
        return cls(text, tuple(pieces), tuple(sorted(chain.from_iterable(left_out))), tuple(chain(*attached)))

    def sent(self, versions: Sequence[Case]) -> Sent:
        """Each narrative that came by e-mail, with the day on which it was sent, by its sender's calendar."""
        days = ((p, _day_sent(versions[p.version - 1])) for p in self.pieces if p.field is None)
        return tuple((piece.start, piece.end, day) for piece, day in days if day)

    def in_force(self) -> str:
        """The text with what was withdrawn blanked."""
        return self._blanked(self.withdrawn) if self.withdrawn else self.text

    def of_the_event(self) -> str:
        """The text with its background blanked too, for triage: an admission in the history is no outcome."""
        return self._blanked(
            [
                *self.withdrawn,
                *((p.start, p.end) for p in self.pieces if p.field in (*BACKGROUND, ABOUT_PARENT, SENDER)),
            ]
        )

    def _blanked(self, ranges: Sequence[tuple[int, int]]) -> str:
        characters = list(self.text)
        for start, end in ranges:
            characters[start:end] = " " * (end - start)
        return "".join(characters)

    def under_headings(self, found: Extraction) -> Extraction:
        """The suggestions as their headings settle them. A span on a heading itself is emptied, and never shown."""
        places = [self._piece_of(entity) for entity in found.entities]

        def crosses(link: Relation) -> bool:
            """A site, dose or date in the history describes nothing in another field."""
            head, tail = places[link.head], places[link.tail]
            describes = link.type in ("attribute_of", *DATE_RELATIONS)
            return describes and head != tail and (head.field in BACKGROUND or tail.field in BACKGROUND)

        relations = self._without_stray_dates(found.entities, tuple(filterfalse(crosses, found.relations)))
        measured = {link.tail for link in relations if found.entities[link.head].type == "test_result"}
        entities = tuple(self._settled(entity, at in measured) for at, entity in enumerate(found.entities))
        return Extraction(entities, relations, build_frames(entities, relations), found.look_first)

    def _without_stray_dates(self, entities: Sequence[Entity], links: tuple[Relation, ...]) -> tuple[Relation, ...]:
        """A date in an attachment, such as a sample's or a letter's own, dates only what that attachment names."""
        if not self.attachments:
            return links
        first = {link.head: link.tail for link in links if link.type == "same_as"}
        mentions = defaultdict(list)
        for at, entity in enumerate(entities):
            mentions[first.get(at, at)].append(entity.start)

        def is_stray(link: Relation) -> bool:
            homes = (each for each in self.attachments if entities[link.head].start in each)
            places = mentions[first.get(link.tail, link.tail)]
            return link.type in DATE_RELATIONS and any(all(at not in home for at in places) for home in homes)

        kept = tuple(filterfalse(is_stray, links))
        unlinked = {link.head for link in links if is_stray(link)} - {k.head for k in kept if k.type in DATE_RELATIONS}
        return tuple(k for k in kept if k.type != "same_frame" or unlinked.isdisjoint((k.head, k.tail)))

    def _piece_of(self, entity: Entity) -> TextSection:
        return next(piece for piece in reversed(self.pieces) if piece.start <= entity.start)

    def _settled(self, entity: Entity, measured: bool) -> Entity:
        piece = self._piece_of(entity)
        if entity.start < piece.body:
            return replace(entity, start=piece.body, end=max(entity.end, piece.body))
        if piece.field == SENDER and entity.type != PARTICULAR:
            return replace(entity, end=entity.start)
        if piece.field == ABOUT_PARENT:
            return _of_the_parent(entity)
        if piece.field in _ILLNESSES and entity.type == "test_name" and not measured:
            return replace(entity, type="disease", assertion="occurred", score=min(entity.score or 1, _GUESSED))
        if piece.field in BACKGROUND and entity.type == "hospitalisation":
            return replace(entity, value="unrelated")
        settled = BACKGROUND.get(piece.field or "", {}).get(entity.type, {})
        # What a source lists under its own heading is part of the case, whatever the model makes of it.
        listed = piece.field in _LISTS and entity.type in _LISTS[piece.field]
        return replace(entity, **settled, aside=entity.aside and not listed)


def _of_the_parent(entity: Entity) -> Entity:
    """The child was exposed to its parent's drugs, and has nothing else of theirs."""
    if entity.type in _PERSONAL or (entity.fills or "").startswith("patient."):
        return replace(entity, end=entity.start)
    return replace(entity, aside=True) if entity.type in FINDINGS else entity


def _attachments(text: str, narrative: TextSection, version: Case) -> Iterator[range]:
    """Each runs to the next. One whose first words a split or a follow-up left out counts with the one before it."""
    starts, at = [], narrative.body
    for opening in version.attachment_openings:
        if found := re.compile(r"\s+".join(map(re.escape, opening.split()))).search(text, at, narrative.end):
            starts.append(found.start())
            at = found.start() + 1
    return starmap(range, pairwise((*starts, narrative.end)))


def _day_sent(version: Case) -> str | None:
    try:
        day = parsedate_to_datetime(version.notes[SENT]).date()
    except (KeyError, ValueError, OverflowError):
        return None
    # A device whose clock was never set writes 1970.
    return day.isoformat() if day.year > _EPOCH and day.year in YEARS else None


def _sender(versions: Sequence[Case], number: int) -> list[tuple[str, str]]:
    """An e-mail's sender, who may be the reporter. It would shift the offsets in a follow-up of format 0002."""
    sender = versions[number - 1].notes.get(SENDER)
    return [(SENDER, sender)] if sender and all(later.arrival for later in versions[number:]) else []


def _new_sentences(
    words: str, found: list[tuple[str, int, int]], known: Container[str]
) -> tuple[str, list[tuple[str, int, int]]]:
    """The sentences that are not known, as one text, and where each lies in that."""
    new = [(sentence, words[start:end]) for sentence, start, end in found if sentence not in known]
    placed, at = [], 0
    for sentence, written in new:
        placed.append((sentence, at, at + len(written)))
        at += len(written) + 1
    return " ".join(written for _, written in new), placed
