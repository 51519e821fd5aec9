"""The word processors' files that give only text. Word's `.docx` has a reader of its own."""

from collections.abc import Callable

from app.case.records import Record
from app.intake import doc, empty_fields, hwp, plain_text, rtf
from app.io import limits
from app.io.sources import Source

_READERS: dict[str, Callable[[bytes], str]] = {".doc": doc.text, ".rtf": rtf.text, ".hwp": hwp.text, ".hwpx": hwp.text}
SUFFIXES = tuple(_READERS)


def text(source: Source) -> str:
    content = source.content()
    # Word itself saves Rich Text under the name `.doc`.
    return (rtf.text if content.startswith(rtf.OPENING) else _READERS[source.suffix])(content).replace("\0", "")


def read(source: Source) -> Record:
    limits.check_length(said := text(source))
    return plain_text.record(empty_fields.removed(said), source.name)
