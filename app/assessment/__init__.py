"""The pharmacovigilance rules, as pure functions of a case. Each proposes and says why; the reviewer decides."""

from app.assessment.clock import PROFILES, Deadline, deadline
from app.assessment.finding import Finding

__all__ = ["PROFILES", "Deadline", "Finding", "deadline"]
