"""Takes the accents off letters, and leaves Hangul whole."""

import re
import unicodedata

_ACCENTS = re.compile(r"[\u0300-\u036f]")


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
