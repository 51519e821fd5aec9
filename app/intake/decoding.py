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
        best = charset_normalizer.from_bytes(_sample(stream), cp_isolation=list(ENCODINGS)).best()
    if best is None:
        raise UserError("It is not text in UTF-8, UTF-16, Windows-1252 or CP949. If it is text, choose its encoding.")
    return best.encoding


def opened(source: Source, encoding: str) -> IO[str]:
    """A byte that the encoding lacks becomes U+FFFD, so that it spoils one character and not the file."""
    try:
        "".encode(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise UserError(f"There is no encoding named {encoding}. Choose one of {', '.join(ENCODINGS)}.") from error
    return io.TextIOWrapper(source.open(), encoding, errors="replace", newline="")


def damage(*texts: str) -> tuple[str, ...]:
    """The warning for text that was not decoded whole, or that looks misread."""
    foreign = set("".join(text for text in texts if not text.isascii()))
    if "\ufffd" in foreign:
        return ("Some characters could not be read and show as \ufffd. Check the file's encoding.",)
    # "µg" and "°F" in Windows-1252 are also CP949, for syllables so rare that EUC-KR must spell them out.
    if rare := [each for each in foreign if "가" <= each <= "힣" and len(each.encode("euc_kr")) > 2]:
        return (f"“{min(rare)}” may be misread. If the text is not Korean, choose the encoding Windows-1252.",)
    return ()


def _sample(stream: IO[bytes]) -> bytes:
    """The first stretch that tells encodings apart. It ends on white space, so that no character is cut in two."""
    while chunk := stream.read(_SAMPLE):
        if not chunk.isascii():
            sample = bytearray(chunk)
            while sample[-1] > 0x20 and len(sample) < 2 * _SAMPLE and (more := stream.read(2)):
                sample += more
            return bytes(sample)
    return b""
