"""Reads a catalogue."""

from pathlib import Path

# A message's context, its English, and the forms of its translation.
Entry = tuple[str | None, str, list[str]]


def read(path: Path) -> tuple[str, list[Entry]]:
    """The rule for plurals, and the messages that are translated."""
    from babel.messages.pofile import read_po  # not at the top, since English needs no catalogue

    with path.open("rb") as file:
        catalogue = read_po(file)
    entries: list[Entry] = []
    for message in catalogue:
        english = message.id if isinstance(message.id, str) else message.id[0]
        forms = [message.string] if isinstance(message.string, str) else list(message.string or ())
        if english and forms and all(forms):
            entries.append((message.context, english, forms))
    return catalogue.plural_expr, entries
