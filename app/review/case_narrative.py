"""A case's own narrative: a draft that follows the fields until the reviewer edits it, and that sign-off freezes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from app.case.fields import display_name
from app.case.followup import merged_case, versions_in_force
from app.case.model import Arrival, Case
from app.case.problems import Problem
from app.prose.narrative import as_text, draft
from app.prose.phrases import LANGUAGES, Phrases
from app.review.decisions import decision_at
from app.review.state import Review
from resources.translations import tr

KEY = "narrative"
_E2B = "E2B"
# Any of these shows that someone has begun to review the case.
_REVIEWING = ("span/", "item/", "criterion/", KEY)


class NarrativeDecision(Struct, frozen=True, omit_defaults=True):
    lang: str
    text: str | None = None  # without it, the draft
    # A digest of what the fields said on each topic when the text was last held against them.
    basis: dict[str, str] = {}


@dataclass(frozen=True)
class Narrative:
    text: str
    lang: str
    origin: Literal["drafted", "edited", "imported", "signed"]
    # The topics on which the fields now say something else than the text was written for, and what they say.
    changed: Mapping[str, str] = field(default_factory=dict)


def report_language(review: Review) -> str:
    lang = review.fast_triage.lang if review.fast_triage else None
    return lang if lang and lang in LANGUAGES else "en"


def narrative_of(review: Review) -> Narrative:
    decided = decision_at(review.decisions, KEY, NarrativeDecision)
    lang = decided.lang if decided else report_language(review)
    if signed := review.status.signed:
        return Narrative(signed.own_narrative or signed.narrative, lang, "signed")
    topics = draft(review.case, lang)
    if decided and decided.text:
        return Narrative(decided.text, lang, "edited", _changed(topics, decided.basis))
    if decided or not (received := _senders_narrative(review)):
        return Narrative(as_text(topics), lang, "drafted")
    if any(version.arrival == Arrival("letter") for version in review.versions):
        # The letter itself is not sent on, so what it added is told from the fields.
        update = Phrases(lang).say("source.follow_up")
        return Narrative(f"{received}\n\n{update}\n{as_text(topics)}", lang, "imported")
    return Narrative(received, lang, "imported", _changed(topics, basis_of(draft(review.imported, lang))))


def narrated_case(review: Review) -> Case:
    """The case with its own narrative, as sign-off freezes it."""
    if review.status.signed:
        return review.case
    text = narrative_of(review).text
    return review.case if text == review.case.narrative else replace(review.case, own_narrative=text or None)


def outgoing(review: Review) -> Case:
    """What an export carries. In a draft, a case that nobody has begun keeps its report, as its fields tell little."""
    begun = any(key.startswith(_REVIEWING) for key in review.decisions)
    return narrated_case(review) if begun or not review.imported.narrative.strip() else review.case


def basis_of(topics: Mapping[str, str]) -> dict[str, str]:
    return {name: sha256(text.encode()).hexdigest()[:12] for name, text in topics.items() if text}


def is_edited(review: Review) -> bool:
    return bool(review.decisions.get(KEY, {}).get("text"))


def problems(review: Review) -> Iterator[Problem]:
    if is_edited(review) and (changed := narrative_of(review).changed):
        message = tr(
            "The fields have changed since the narrative was edited: {topics}.",
            topics=", ".join(map(display_name, changed)),
        )
        yield Problem(message, KEY, level="caution")


def _changed(topics: Mapping[str, str], basis: Mapping[str, str]) -> dict[str, str]:
    now = basis_of(topics)
    return {name: text for name, text in topics.items() if now.get(name) != basis.get(name)}


def _senders_narrative(review: Review) -> str:
    """That of an E2B file, without the letters that came after it."""
    if review.imported.source != _E2B:
        return ""
    in_force = versions_in_force(review.versions).values()
    accounts = [replace(each, arrival=None) for each in in_force if each.arrival != Arrival("letter")]
    text = (review.imported if len(accounts) == len(in_force) else merged_case(accounts)).narrative
    return text if text.strip() else ""
