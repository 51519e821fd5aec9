"""Whom E2B files go to. Each receiver is one TOML file here, and its rules are the file of that name in `rules/`."""

from app.receivers.record import (
    GENERAL,
    LISTS,
    RECEIVERS,
    Change,
    Channel,
    CodedAssessment,
    CodeList,
    Element,
    Receiver,
    Rule,
    addressed,
    meaning_of,
    rules_of,
)

__all__ = [
    "GENERAL",
    "LISTS",
    "RECEIVERS",
    "Change",
    "Channel",
    "CodeList",
    "CodedAssessment",
    "Element",
    "Receiver",
    "Rule",
    "addressed",
    "meaning_of",
    "rules_of",
]
