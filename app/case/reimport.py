"""One report, read twice: with other choices, or by another release."""

from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from app.case.fields import FIELDS
from app.case.followup import LIST_SECTIONS, SINGLE_SECTIONS, keyed_blocks, known_values, plain_sentences
from app.case.model import Case, Dosage, Drug, Part
from app.case.scans import unread
from inference.values import read_date

P = TypeVar("P", bound=Part)
Path = tuple[Any, ...]

_DATES = {spec.name for specs in FIELDS.values() for spec in specs if spec.kind == "date"}
# The site gives these, and not the file.
_OURS = ("day_zero", "latest_information")
# Where format 0002 kept an E2B report's further reporters.
_REPORTERS = "C.2.r"
# What one release notes on a block for itself, and another does not.
_MARKERS = ("_unread", "_address", "_authorisation", "_code", "_study", "_email")


def complete_reading(stored: Case, new: Case, dates_only: bool) -> Case:
    """The stored reading, with what only the new one knows. No stored value changes."""
    changes: dict[str, Any] = {
        name: _filled(getattr(stored, name), getattr(new, name), dates_only) for name in SINGLE_SECTIONS
    }
    for name in LIST_SECTIONS:
        known, read = dict(keyed_blocks(getattr(stored, name))), dict(keyed_blocks(getattr(new, name)))
        filled = {key: _filled(part, read.get(key, part), dates_only) for key, part in known.items()}
        added = [part for key, part in read.items() if key not in known and not dates_only]
        changes[name] = (*filled.values(), *added)
    if stored.kept.get(_REPORTERS):  # they would be sent twice
        changes["other_reporters"] = stored.other_reporters
    if not dates_only:
        changes["seriousness"] = (
            new.seriousness | stored.seriousness | {k: True for k, v in new.seriousness.items() if v}
        )
    if (case := replace(stored, **changes)) == stored:
        return stored
    notes = {
        k: text for k, text in stored.notes.items() if k in new.notes or (dates_only and not read_date(text, None))
    }
    return replace(case, notes=notes)


def _filled(stored: P, new: P, dates_only: bool) -> P:
    known = known_values(stored)
    values = {name: value for name, value in known_values(new).items() if name not in known}
    if dates_only:
        values = {name: value for name, value in values.items() if name in _DATES}
    if isinstance(stored, Drug) and isinstance(new, Drug):
        rows = stored.dosages or (Dosage(),) * len(new.dosages)
        filled = [_filled(row, other, dates_only) for row, other in zip(rows, new.dosages, strict=False)]
        values["dosages"] = tuple(row for row in (*filled, *rows[len(filled) :]) if stored.dosages or known_values(row))
    return replace(stored, **values)


def dates_differ(stored: Case, new: Case) -> bool:
    """Whether the two read one of the file's dates differently."""
    known = dict(_values(stored))
    return any(path[-1] in _DATES and known.get(path, value) != value for path, value in _values(new))


def has_more_text(stored: Case, new: Case) -> bool:
    known = {sentence for text in _texts(stored) for sentence, _, _ in plain_sentences(text)}
    changed = (text for text in _texts(new) if text.split() != stored.narrative.split())
    return any(sentence not in known for text in changed for sentence, _, _ in plain_sentences(text))


def _texts(case: Case) -> tuple[str, ...]:
    return case.narrative, *case.sections.values()


def is_same_report(stored: Case, new: Case) -> bool:
    """Whether `new` may be what today's readers make of the report that an earlier release stored without its cells.

    It is, if all that it adds can come from what that release kept as notes. In doubt it is not, which loses nothing.
    """
    if stored.narrative.split() != new.narrative.split() or (
        new.seriousness.get("death") and not stored.seriousness.get("death")
    ):
        return False
    if {page.file for page in unread(stored.scans)} != {page.file for page in unread(new.scans)}:
        return False  # two pictures may differ in what could not be read
    if stored.kept or new.kept:
        return _elements(stored) == _elements(new)
    if has_more_text(stored, new) or any(stored.notes.get(label, text) != text for label, text in new.notes.items()):
        return False
    known, written = dict(_values(stored)), msgspec.json.encode(stored).decode().casefold()
    understood = [text for label, text in stored.notes.items() if label not in new.notes]
    days = {day for text in understood for day in read_date(text, None)}
    figures = {text.split(".")[0] for text in stored.notes.values()}

    def explained(path: Path, value: Any) -> bool:
        if path in known:
            # A role was once assumed, and a dose's words are compared in its place.
            return known[path] == value or (path[-1] == "role" and bool(understood)) or path[-1] == "dose"
        if path[-1] in _DATES:
            return value in days
        if path[-1] == "role" and value == "concomitant":
            return True  # its column was once kept as text, in which the drug's name must stand
        if path[-1] == "name":
            return value.casefold() in written
        return bool(understood) or str(value).casefold() in written or (path[-1] == "age" and _whole(value) in figures)

    return all(explained(path, value) for path, value in _values(new))


def _whole(age: Any) -> str:
    return str(int(age.amount) if age.unit == "a" else 0)


def _values(case: Case) -> Iterator[tuple[Path, Any]]:
    """Each value that the file gave, under the names that lead to it."""
    parts: list[tuple[Path, Part]] = [((name,), getattr(case, name)) for name in SINGLE_SECTIONS]
    parts += [((name, key), part) for name in LIST_SECTIONS for key, part in keyed_blocks(getattr(case, name))]
    parts += [((key, at), row) for key, drug in keyed_blocks(case.drugs) for at, row in enumerate(drug.dosages)]
    for path, part in parts:
        yield from (((*path, k), v) for k, v in known_values(part).items() if k not in ("kept", "dosages", *_OURS))
    yield from ((("seriousness", name), held) for name, held in case.seriousness.items())


def _elements(case: Case) -> list[Any]:
    """An E2B report's own elements. Which of their attributes are kept differs between releases."""

    def bare(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: bare(each) for key, each in value.items() if "@" not in key and key not in _MARKERS}
        return list(map(bare, value)) if isinstance(value, list | tuple) else value

    parts = [case.reporter, *(part for name in LIST_SECTIONS for part in getattr(case, name))]
    blocks: list[Any] = [case.kept | {_REPORTERS: []}, *(part.kept for part in parts), *case.kept.get(_REPORTERS, ())]
    return [bare(block) for block in (*blocks, *(row.kept for drug in case.drugs for row in drug.dosages))]
