"""Takes the accents off letters, and leaves Hangul whole."""

import re
import unicodedata

_ACCENTS = re.compile(r"[\u0300-\u036f]")


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def fold(text: str | None) -> str:
    """Without case, accents or differences of spacing, so that "Hémorragie" is found by "hemorragie".

    The search index and the duplicates' keys store its results, so a change to it needs a migration.
    """
    return " ".join(unaccented(text or "").casefold().split())
