"""Reads and writes files in the JSON format, one document a line."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import msgspec

from app.errors import UserError, system_cause
from app.io.atomic_files import atomic_write
from inference.analyser import LONGEST_TEXT
from resources.translations import formats, tr


def read(path: Path) -> Iterator[dict[str, Any]]:
    found = False
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    found = True
                    yield _document(line, tr("{path}, line {number}", path=path, number=number))
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(tr("{path} cannot be read: {cause}.", path=path, cause=system_cause(error))) from error
    except UnicodeDecodeError as error:
        raise UserError(tr("{path} is not UTF-8 text.", path=path)) from error
    if not found:
        raise UserError(tr("{path} is empty.", path=path))


def write(path: Path, documents: Iterable[dict[str, Any]]) -> None:
    with (
        atomic_write(path) as file,
        gzip.open(file, "wb", 6) if path.suffix.lower() == ".gz" else nullcontext(file) as out,
    ):
        for document in documents:
            out.write(msgspec.json.encode(document) + b"\n")


def _document(line: str, place: str) -> dict[str, Any]:
    try:
        document = msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(tr("{place} is not a JSON object ({cause}).", place=place, cause=error)) from error
    if "id" not in document or not isinstance(document.get("text", 0), str | None):
        raise UserError(tr('{place} needs an "id" and a "text".', place=place))
    if len(document["text"] or "") > LONGEST_TEXT:
        raise UserError(
            tr("{place} has a text of more than {limit} characters.", place=place, limit=formats.number(LONGEST_TEXT))
        )
    return document | {"text": document["text"] or ""}
