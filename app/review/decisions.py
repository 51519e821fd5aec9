"""What a reviewer has decided about a case: values under keys, stored apart from the suggestions.

| Key | Value |
|---|---|
| `span/ID` | `SpanDecision`. The id is the span's offsets when it was first decided, and survives a moved border. |
| `link/TYPE/HEAD/TAIL` | `accepted` or `rejected` |
| `item/ID` | `added` or `removed`, for a block that stands on no span |
| `field/ID/NAME` | `FieldDecision`, kept under every id of its block. Naranjo's `answers` are one too |
| `criterion/NAME` | `CriterionDecision` |
| `status` | `Status` |
| `comment/NUMBER` | A `Comment` between the signer and the approver. It is never changed |
| `sent_back` | The signer to whom the case was sent back |
| `change` | A nullification or amendment, and its reason |
| `acknowledgement` | Whether the receiver accepted the case, and why not |
| `delivery/RECEIVER`, `excused/RECEIVER` | Where the site has set receivers: a `Delivery`, and that it is not due |
| `late/RECEIVER/NUMBER` | Why that report to that receiver was late |
| `follow_up/NUMBER` | `Significance`, for a follow-up to a case that was sent |
| `not_serious_before` | The version before which an unsent case was confirmed as not serious |
| `narrative` | `NarrativeDecision`: its language, and its text once that is edited |
| `letter/NUMBER` | A follow-up `Letter` |
| `assignee` | The reviewer who is to do the case |
| `linked/NUMBER` | What that case is to this one, such as its `parent` |
| `file/DIGEST`, `send/DIGEST` | `FileEntry`: a file that was attached, and one that goes out in E2B |
| `distinct/NUMBER` | That case is no duplicate of this one |
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeVar

import msgspec

from app.case.model import Case
from app.case.states import FINAL, CaseStatus
from app.errors import UserError
from app.review.actions import Action
from app.terminology.codebook import Codebook
from inference.analysis import Entity

T = TypeVar("T")

Decisions = Mapping[str, Any]
Verdict = Literal["accepted", "rejected"]


class SpanDecision(msgspec.Struct, frozen=True):
    """Holds the whole span, so that no later analysis can change what was decided."""

    verdict: Verdict
    entity: Entity


class FieldDecision(msgspec.Struct, frozen=True, omit_defaults=True):
    value: Any
    # The imported value that this one replaced. If a follow-up brings another, the reviewer is asked again.
    over: Any = None
    # Where the value names a drug or reaction of the case: its ids, so that it follows a change of name.
    refers_to: tuple[str, ...] = ()
    # For a code: the words that it was chosen for. If they change, the reviewer is asked again.
    wording: str | None = None


class CriterionDecision(msgspec.Struct, frozen=True):
    applies: bool
    reactions: tuple[str, ...]
    version: int  # a follow-up asks for a new confirmation
    overrules: bool = False  # it was proposed, and the reviewer said no


class Approval(msgspec.Struct, frozen=True):
    by: str
    at: str
    meaning: str  # of `approval.MEANINGS`


class Status(msgspec.Struct, frozen=True, omit_defaults=True):
    name: CaseStatus = CaseStatus.TO_REVIEW
    by: str | None = None
    at: str | None = None
    # The case as it was signed. This is what is exported, whatever packs and rules change later.
    signed: Case | None = None
    submitted_on: str | None = None
    reference: str | None = None
    closed_as: str | None = None
    # The sure codings that it was signed with, so that it is also shown as it was signed.
    codebook: Codebook | None = None
    # It is of this very signature, so whatever takes the signature back takes it too.
    approval: Approval | None = None

    @property
    def is_final(self) -> bool:
        """Whether the case may leave in a final export."""
        return self.name in FINAL


class Submission(msgspec.Struct, frozen=True):
    """The case as it was last submitted: how many versions it had, its latest information, and why it was serious."""

    versions: int
    latest_information: str | None
    criteria: frozenset[str]

    @classmethod
    def of(cls, signed: Case, versions: int) -> "Submission":
        criteria = frozenset(name for name, holds in signed.seriousness.items() if holds)
        return cls(versions, signed.report.latest_information or signed.report.day_zero, criteria)


class ReasonNeeded(UserError):
    """The change is allowed, but only with a reason for the audit trail."""


@dataclass(frozen=True)
class Change:
    """One command. A value of None takes the decision back."""

    action: Action
    values: Mapping[str, Any]
    # Why this command needs a reason, where it does.
    needs_reason: str | None = None


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def decision_at(decisions: Decisions, key: str, kind: type[T]) -> T | None:
    return msgspec.convert(decisions[key], kind) if key in decisions else None


def decisions_under(decisions: Decisions, prefix: str) -> Iterator[tuple[str, Any]]:
    """The rest of each key that starts with `prefix/`, and its value."""
    for key, value in decisions.items():
        group, _, rest = key.partition("/")
        if group == prefix:
            yield rest, value
