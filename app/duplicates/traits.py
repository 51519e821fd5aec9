"""What a case is recognised by. A value that only says "unknown" is left out, so it matches nothing."""

import re

from app.assessment.facts import fold, names
from app.case.model import Case

# A follow-up adds at the end, so a narrative is known by its beginning.
READ = 3000
_WORDS = re.compile(r"\d+|[가-힣]{1,2}|[^\W\d_가-힣]+")
_PLACEHOLDERS = re.compile(
    r"(?:patient )?(?:unk(?:nown)?|privacy|private|msk|masked|asku|nask|n ?[ai]|none|null|anonym\w*|confidenti\w*"
    r"|not (?:known|available|reported|provided|specified)|inconnue?|non (?:renseigne|precise|communique)e?|nr|[x0 ]*"
    r"|미상|모름|불명|비공개|없음)"
)


def words(case: Case) -> list[str]:
    """Korean is cut into pairs of syllables, which parts most stems from their particles."""
    found = _WORDS.findall(fold(case.narrative[:READ]))
    if len(found) < 4 and not known(" ".join(found)):
        return []
    return [word.lstrip("0") or "0" for word in found]


def known(value: str | None) -> str | None:
    """An identifier without its punctuation."""
    parts = re.findall(r"[^\W_]+", fold(value)) if value else ()
    return None if _PLACEHOLDERS.fullmatch(" ".join(parts)) else "".join(parts)


def report_ids(case: Case) -> set[str]:
    return {found for value in (case.report.worldwide_id, case.report.other_id) if (found := known(value))}


def reactions(case: Case) -> list[set[str]]:
    return [found for reaction in case.reactions if (found := names(reaction)) and known(reaction.name)]


def drugs(case: Case) -> list[set[str]]:
    """Whatever their role, since reporters differ on which to suspect."""
    return [names(drug) for drug in case.drugs if drug.role not in ("past", "treatment") and known(drug.name)]


def lots(case: Case) -> set[str]:
    return {lot for drug in case.drugs for dosage in drug.dosages if (lot := known(dosage.lot))}


def onset(case: Case) -> str | None:
    return min(filter(None, (case.report.onset, *(reaction.start for reaction in case.reactions))), default=None)


def first_dose(case: Case) -> str | None:
    given = (drug for drug in case.drugs if drug.role in ("suspect", "interacting"))
    return min((dosage.start for drug in given for dosage in drug.dosages if dosage.start), default=None)
