"""What is wrong or missing in a case, and the field where it is put right."""

from typing import Literal

from msgspec import Struct

from resources.translations import tr


class Problem(Struct, frozen=True, gc=False):
    """Found by an assessment, by the checks before sign-off, or by an export, which calls it a gap."""

    message: str
    # Where it is put right: a key of fields.FIELDS, "seriousness", "follow_up" or "settings"; which item of a list; and
    # the field or criterion. Under "dosages", `index` is the drug's and `dosage` the regimen's.
    section: str | None = None
    index: int | None = None
    field: str | None = None
    # A `stop` prevents the sign-off or final export that found it. A `caution` is shown again at sign-off.
    level: Literal["stop", "caution", "warn", "note"] = "warn"
    dosage: int | None = None
    # In a review: the ids of the item, or the offsets of the words.
    ids: tuple[str, ...] = ()
    span: tuple[int, int] | None = None
    # In an export: the case (None for the batch), the element, such as "C.1.4", and the name that begins the message.
    case_id: str | None = None
    element: str = ""
    subject: str = ""

    @property
    def blocking(self) -> bool:
        return self.level == "stop"


def export_gap(
    case_id: str | None,
    element: str,
    message: str,
    section: str | None = None,
    field: str | None = None,
    *,
    blocking: bool = True,
) -> Problem:
    """A mandatory value that is unknown, or one that the format could not carry as it stands."""
    return Problem(message, section, None, field, "stop" if blocking else "note", case_id=case_id, element=element)


def labelled(name: str, value: str) -> str:
    """French has a space before its colon."""
    return tr("{name}: {value}", name=name, value=value)
