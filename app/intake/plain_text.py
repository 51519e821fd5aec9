"""A report that is only text."""

import hashlib

import msgspec
from msgspec.structs import replace

from app.case.model import Case
from app.case.records import Record
from app.errors import UserError
from app.io import decoding, limits
from app.io.sources import Source
from resources.translations import tr

TICKED_BOX, EMPTY_BOX = "☒", "☐"
# The Symbol font's characters that change a dose or a result, and Wingdings' boxes.
SYMBOLS = {
    "F06D": "µ",
    "F0B0": "°",
    "F0B1": "±",
    "F0A3": "≤",
    "F0B3": "≥",
    "F0B4": "×",
    "F0FE": TICKED_BOX,
    "F0FD": TICKED_BOX,
    "F078": TICKED_BOX,
    "F0A8": EMPTY_BOX,
    "F06F": EMPTY_BOX,
    "F071": EMPTY_BOX,
}
SYMBOL_TRANSLATION = {int(code, 16): sign for code, sign in SYMBOLS.items()}


def box_line(label: str, ticked: bool) -> str:
    return f"{TICKED_BOX if ticked else EMPTY_BOX} {label}"


def answer_line(label: str, answer: str) -> str:
    return f"{label}: {answer}"


def normalise_text(text: str) -> str:
    """The same on every system: one kind of line end, and no white space around it."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).strip()


def with_id(case: Case, prefix: str) -> Case:
    """The id comes from the content, so the same report under another file name is the same case."""
    return replace(case, id=f"{prefix}-{hashlib.sha256(msgspec.json.encode(case)).hexdigest()[:10].upper()}")


def record(text: str, origin: str, notes: dict[str, str] | None = None, warnings: tuple[str, ...] = ()) -> Record:
    limits.check_length(text)
    narrative = (
        normalise_text(text.removeprefix("\ufeff")).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )
    if not narrative:
        raise UserError(tr("It has no text."))
    case = with_id(Case("text", "", narrative, notes=notes or {}), "Text")
    return Record(case, origin, warnings=(*warnings, *decoding.decoding_warnings(narrative)))


def read(source: Source, encoding: str | None) -> Record:
    limits.check_size(source.size, limits.DOCUMENT_BYTES)
    return record(decoding.text_of(source, encoding), source.name)
