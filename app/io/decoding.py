"""Bytes into text."""

import io
from collections.abc import Iterable
from functools import partial
from typing import IO

import chardet

from app.errors import UserError
from app.io.sources import Source
from resources.translations import Labels, tr, tr_later

ENCODINGS = Labels(
    {
        "utf_8": "UTF-8",
        "utf_16": "UTF-16",
        "cp1252": tr_later("Western (Windows-1252)"),
        "cp949": tr_later("Korean (CP949)"),
    }
)
_BLOCK, _SAMPLE = 4096, 1 << 20


def encoding_of(source: Source, candidates: Iterable[str] = ENCODINGS) -> str:
    # A table may not fit in memory, and its plain ASCII opening reads the same in every encoding.
    with source.open() as stream:
        blocks = iter(partial(stream.read, _BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii()), b"") + stream.read(_SAMPLE)
    found = chardet.detect(
        sample, max_bytes=_BLOCK + _SAMPLE, include_encodings=("utf-8-sig", *candidates), compat_names=False
    )
    if found["encoding"] is None:
        raise UserError(tr("It is not text in UTF-8, UTF-16, Windows-1252 or CP949. If it is text, save it as UTF-8."))
    return found["encoding"]


def text_of(source: Source, encoding: str | None = None) -> str:
    with open_text(source, encoding or encoding_of(source)) as stream:
        text = stream.read()
    if "\0" in text:
        raise UserError(tr("It is not text, or is UTF-16 without its mark. Save it again as UTF-8."))
    return text


def open_text(source: Source, encoding: str) -> IO[str]:
    """A byte that the encoding lacks becomes U+FFFD, so that it spoils one character and not the file."""
    try:
        "".encode(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise UserError(
            tr(
                "There is no encoding named {encoding}. Choose one of {names}.",
                encoding=encoding,
                names=", ".join(ENCODINGS),
            )
        ) from error
    return io.TextIOWrapper(source.open(), encoding, errors="replace", newline="")


def decoding_warnings(*texts: str) -> tuple[str, ...]:
    """The warning for text that was not decoded whole."""
    if any("\ufffd" in text for text in texts):
        return (tr("Some characters could not be read and show as �. Check the file's encoding."),)
    return ()
