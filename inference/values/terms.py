"""Routes, sexes and lot numbers."""

from inference.values import rules
from inference.values.spans import Reading, Span, trimmed

ROUTES: tuple[str, ...] = tuple(rule.value for rule in rules.rules("en.route"))


def route(span: Span) -> Reading | None:
    rule = rules.sole("route", span.words)
    return Reading(rule.value, rule.name) if rule else None


def sex(span: Span) -> Reading | None:
    rule = rules.sole("sex", span.words) or rules.first("sex_letter", trimmed(span.words))
    return Reading(rule.value, rule.name) if rule else None


def lot(span: Span) -> Reading | None:
    """Takes words that are `plain` and not folded, because a hyphen is part of the number."""
    for rule, match in rules.matches("lot", span.words.strip(" ,;:.()")):
        if any(character.isdigit() for character in match["lot"]):
            return Reading(match["lot"], rule.name)
    return None
