"""Bytes into text."""

import io
from typing import IO

import charset_normalizer

from app.errors import UserError
from app.intake.sources import Source

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Western (Windows-1252)", "cp949": "Korean (CP949)"}
_SAMPLE = 1 << 20


def encoding_of(source: Source) -> str:
    with source.open() as stream:
        best = reading(_sample(stream))
    if best is None:
        raise UserError("It is not text in UTF-8, UTF-16, Windows-1252 or CP949. If it is text, choose its encoding.")
    return best.encoding


def reading(data: bytes) -> charset_normalizer.CharsetMatch | None:
    return min(charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS)), key=_spoils_units, default=None)


def opened(source: Source, encoding: str) -> IO[str]:
    """A byte that the encoding lacks becomes U+FFFD, so that it spoils one character and not the file."""
    try:
        "".encode(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise UserError(f"There is no encoding named {encoding}. Choose one of {', '.join(ENCODINGS)}.") from error
    return io.TextIOWrapper(source.open(), encoding, errors="replace", newline="")


def damage(*texts: str) -> tuple[str, ...]:
    """The warning for text that was not decoded whole."""
    if any("\ufffd" in text for text in texts):
        return ("Some characters could not be read and show as \ufffd. Check the file's encoding.",)
    return ()


def _spoils_units(match: charset_normalizer.CharsetMatch) -> bool:
    """Windows-1252's "µg" and "°F" are also CP949, for syllables so rare that EUC-KR must spell them out."""
    syllables = (each for each in set(str(match)) if "가" <= each <= "힣")
    return match.encoding == "cp949" and {len(each.encode("euc_kr")) > 2 for each in syllables} == {True}


def _sample(stream: IO[bytes]) -> bytes:
    """The first stretch that tells encodings apart. It ends on white space, so that no character is cut in two."""
    while chunk := stream.read(_SAMPLE):
        if not chunk.isascii():
            sample = bytearray(chunk)
            while sample[-1] > 0x20 and len(sample) < 2 * _SAMPLE and (more := stream.read(2)):
                sample += more
            return bytes(sample)
    return b""
