"""What a writer is given, and what it reports back."""

from dataclasses import dataclass

from msgspec import Struct

from app.case.model import Case


@dataclass(frozen=True)
class Outgoing:
    """One case to write. It holds only imported values and what a reviewer accepted or entered."""

    case: Case
    number: int  # unique in the workspace, unlike the source's id
    version: int
    status: str  # to_review, signed_off, submitted or closed
    signed_by: str | None = None
    signed_at: str | None = None  # ISO 8601, with its offset
    # C.1.11: "nullification" or "amendment", with its reason.
    change: tuple[str, str] | None = None
    # The id under which it first left in a final E2B file. A receiver would take any other for a new case.
    sent_as: str | None = None


class Gap(Struct, frozen=True, gc=False):
    """A mandatory value that is unknown, or one that the format could not carry as it stands."""

    case_id: str | None  # None for the batch as a whole
    element: str  # such as "C.1.4"
    message: str
    # Where it is put right: a key of fields.FIELDS, "seriousness" or "settings"; which reaction, drug, test, history
    # item or assessment; and the field. Under "dosages", `index` is the drug's and `dosage` the regimen's.
    section: str | None = None
    index: int | None = None
    field: str | None = None
    dosage: int | None = None
    blocking: bool = True  # False where the case may be sent all the same
    subject: str = ""  # the name of the item, with which the message begins
