"""The pharmacovigilance rules, as pure functions of a case. Each proposes and says why; the reviewer decides."""

from app.assessment.bleeding import Bleed, bleeds
from app.assessment.causality import Pair, pairs
from app.assessment.clock import PROFILES, Deadline, deadline
from app.assessment.conclusion import Conclusion
from app.assessment.consistency import contradictions
from app.assessment.follow_up_questions import OpenQuestion, questions
from app.assessment.important_reactions import important_events, unexpected
from app.assessment.naranjo_scale import NARANJO, Question, naranjo
from app.assessment.special_situations import situations
from app.assessment.valid_case import missing_day_zero, validity
from app.assessment.vigigrade import Completeness, completeness
from app.case.model import Case
from app.case.problems import Problem
from app.settings import Settings

__all__ = [
    "NARANJO",
    "PROFILES",
    "Bleed",
    "Completeness",
    "Conclusion",
    "Deadline",
    "OpenQuestion",
    "Pair",
    "Question",
    "bleeds",
    "completeness",
    "contradictions",
    "deadline",
    "findings",
    "naranjo",
    "pairs",
    "questions",
    "situations",
    "validity",
]


def findings(case: Case, settings: Settings) -> list[Problem]:
    """Everything that the reviewer should see, the gravest first."""
    found = [*validity(case), *missing_day_zero(case), *contradictions(case), *situations(case)]
    found += [*important_events(case, settings), *unexpected(case, settings)]
    return sorted(found, key=lambda finding: ("stop", "warn", "note").index(finding.level))
