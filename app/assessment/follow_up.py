"""Questions for the reporter about what a case lacks."""

from app.assessment.vigigrade import completeness
from app.case.model import Case


def questions(case: Case) -> list[str]:
    return [f"Could you give the {name}?" for name in completeness(case).missing]
