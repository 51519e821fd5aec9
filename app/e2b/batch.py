"""What the cases of one file share, and the id under which each is sent."""

import re
from dataclasses import dataclass
from datetime import datetime

from app.export.contents import Outgoing
from app.settings import Settings


@dataclass(frozen=True)
class Batch:
    number: str
    created: datetime
    settings: Settings
    draft: bool = False
    masked: bool = False  # the EU masking profile


def message_id(outgoing: Outgoing, settings: Settings) -> str:
    """C.1.1: country, organisation and number. It rests on nothing that a review or a follow-up can change."""
    organisation = re.sub(r"\W|_", "", settings.sender_id or settings.organisation or "").upper()[:60]
    return "-".join(filter(None, (settings.country, organisation, f"{outgoing.number:06}")))
