"""A report that is only text."""

import hashlib

import msgspec
from msgspec.structs import replace

from app.case.model import Case
from app.errors import UserError
from app.intake import decoding, limits
from app.intake.records import Record
from app.intake.sources import Source


def tidy(text: str) -> str:
    """The same on every system: one kind of line end, and no white space around it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def with_id(case: Case, prefix: str) -> Case:
    """The id comes from the content, so the same report under another file name is the same case."""
    return replace(case, id=f"{prefix}-{hashlib.sha256(msgspec.json.encode(case)).hexdigest()[:10].upper()}")


def record(text: str, origin: str, notes: dict[str, str] | None = None, warnings: tuple[str, ...] = ()) -> Record:
    limits.check_length(text)
    narrative = tidy(text.removeprefix("\ufeff")).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if not narrative:
        raise UserError("It has no text.")
    case = with_id(Case("text", "", narrative, notes=notes or {}), "Text")
    return Record(case, origin, warnings=(*warnings, *decoding.damage(narrative)))


def read(source: Source, encoding: str | None) -> Record:
    limits.check_size(source.size, limits.DOCUMENT_BYTES)
    with decoding.opened(source, encoding or decoding.encoding_of(source)) as stream:
        text = stream.read()
    if "\0" in text:
        raise UserError("It is not plain text, or is UTF-16 without its mark. Save it again as UTF-8.")
    return record(text, source.name)
