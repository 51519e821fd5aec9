"""Reads what a form answers: "label: no", ticked and empty boxes, and "fever (-)". See `docs/reference/triage.md`."""

from inference.answers.labels import Answer, Answers

__all__ = ["Answer", "Answers"]
