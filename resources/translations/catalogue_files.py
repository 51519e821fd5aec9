"""Reads a catalogue. Parsing one would hold up every command, so what it holds is cached under its digest."""

import json
import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from resources import cache_folder

# A message's context, its English, and the forms of its translation.
Entry = tuple[str | None, str, list[str]]


def read(path: Path) -> tuple[str, list[Entry]]:
    """The rule for plurals, and the messages that are translated."""
    content, cached = path.read_bytes(), cache_folder() / f"catalogue-{path.stem}.json"
    digest = zlib.crc32(content)
    with suppress(OSError, ValueError):  # also where another process is still writing it
        made_from, plural, entries = json.loads(cached.read_bytes())
        if made_from == digest:
            return plural, entries
    parsed = _parsed(content)
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(json.dumps([digest, *parsed]), "ascii")
    return parsed


def _parsed(content: bytes) -> tuple[str, list[Entry]]:
    from babel.messages.pofile import read_po

    catalogue, entries = read_po(BytesIO(content)), list[Entry]()
    for message in catalogue:
        english = message.id if isinstance(message.id, str) else message.id[0]
        forms = [message.string] if isinstance(message.string, str) else list(message.string or ())
        if english and forms and all(forms):
            entries.append((message.context, english, forms))
    return catalogue.plural_expr, entries
