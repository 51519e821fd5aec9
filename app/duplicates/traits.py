"""What a case is recognised by. A value that only says "unknown" or "privacy" is left out, so it matches nothing."""

import re
from functools import lru_cache

from app.assessment import facts
from app.case.dates import earliest
from app.case.model import Case, Drug, Reaction
from inference.text.rule_files import any_word

_MASKED = re.compile(f"(?:patient )?{any_word('masked_value')}")
_LONGEST_PLACEHOLDER = 40


@lru_cache(maxsize=1 << 14)
def normalised_id(value: str | None) -> str | None:
    """An identifier without its punctuation."""
    words = facts.known_words(value)
    return words.replace(" ", "") if words and not _MASKED.fullmatch(words) else None


def is_informative(narrative: str) -> bool:
    return len(narrative.strip()) > _LONGEST_PLACEHOLDER or normalised_id(narrative) is not None


def report_id(value: str | None) -> str | None:
    """Senders also write a programme's name or a row number here, and neither tells one report from another."""
    found = normalised_id(value)
    return found if found and len(found) >= 5 and sum(map(str.isdigit, found)) >= 3 else None


def given_ids(case: Case) -> set[str]:
    """The ids that hold outside the case's own source."""
    return {found for value in (case.report.worldwide_id, case.report.other_id) if (found := report_id(value))}


def all_ids(case: Case) -> set[str]:
    return given_ids(case) | set(filter(None, [report_id(case.id)]))


def reactions(case: Case) -> list[Reaction]:
    return [reaction for reaction in case.reactions if normalised_id(reaction.name)]


def drugs(case: Case) -> list[Drug]:
    """Whatever their role, since reporters differ on which to suspect."""
    return [drug for drug in case.drugs if drug.role not in ("past", "treatment") and normalised_id(drug.name)]


def lots(case: Case) -> set[str]:
    return {lot for drug in case.drugs for dosage in drug.dosages if (lot := normalised_id(dosage.lot))}


def onset(case: Case) -> str | None:
    return earliest(case.report.onset, *(reaction.start for reaction in case.reactions))


def first_dose(case: Case) -> str | None:
    return earliest(*map(facts.first_dose, facts.suspects(case)))
