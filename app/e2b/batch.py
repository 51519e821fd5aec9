"""What the cases of one file share, and the id under which each is sent."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from app.case.outgoing import OutgoingCase
from app.receivers import GENERAL, RECEIVERS, Receiver
from app.settings import Account, Settings
from app.terminology.code_tables import CodeTables


@dataclass(frozen=True)
class Batch:
    number: str
    created: datetime
    settings: Settings
    draft: bool = False
    masked: bool = False  # the EU masking profile, for a receiver that does not always get it
    to: str = GENERAL
    tables: CodeTables = field(default_factory=dict)

    @cached_property
    def receiver(self) -> Receiver:
        return RECEIVERS[self.to]

    @cached_property
    def account(self) -> Account:
        return self.settings.account(self.to)

    @cached_property
    def timestamp(self) -> str:
        return f"{self.created:%Y%m%d%H%M%S%z}"

    @property
    def sender_id(self) -> str | None:
        return self.account.sender_id or self.settings.sender_id


def message_id(outgoing: OutgoingCase, settings: Settings) -> str:
    """C.1.1: country, organisation and number. It rests on nothing that a review or a follow-up can change."""
    if outgoing.sent_as:
        return outgoing.sent_as
    case = outgoing.case
    organisation = re.sub(r"\W|_", "", settings.sender_id or settings.organisation or "").upper()[:40]
    prefix = "-".join(filter(None, (settings.country, organisation)))
    # A report that the site itself once sent, from another system, keeps its id.
    if case.source == "E2B" and (not organisation or case.id.upper().startswith(f"{prefix}-")):
        return case.id
    # The source's id keeps apart the cases that have one number in two workspaces.
    source_id = re.sub(r"[^\w.]+", "-", case.id)[-40:].strip("-")
    return "-".join(filter(None, (prefix, source_id, str(outgoing.number))))
