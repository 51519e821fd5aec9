"""How likely two cases are to report the same event."""

from dataclasses import dataclass

from rapidfuzz.fuzz import ratio

from app.case.model import Case


@dataclass(frozen=True)
class Match:
    score: float
    likely: bool
    reasons: tuple[str, ...]


def compare(a: Case, b: Case) -> Match:
    score = ratio(a.narrative[:5000], b.narrative[:5000]) / 100 if a.narrative else 0.0
    return Match(score, score > 0.85, (f"The narratives are {score:.0%} alike.",))
