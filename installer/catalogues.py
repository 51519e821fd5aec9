"""Brings the translation catalogues up to date with the source: `python -m installer.catalogues`."""

import tomllib
from collections.abc import Iterator
from typing import Any

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from app.intake.columns import TARGETS
from app.intake.listings.layout import ORIGINAL_ONLY
from app.intake.listings.listed_values import label_of
from installer import ROOT
from resources.translations import FOLDER, STORED
from resources.translations.language import ENGLISH, LANGUAGES

_PACKAGES = ("app", "inference", "ui")
_CALLS: dict[str, Any] = {"tr": (1,), "tr_later": (1,), "tr_plural": (1, 2), "tr_context": ((1, "c"), 2)}
# The data files whose values are shown through `tr`, and the keys of those values. None stands for every key.
_DATA: dict[str, tuple[str, ...] | None] = {
    "app/review/actions.toml": None,
    "app/case/codes.toml": None,
    "app/receivers/*.toml": ("label", "say"),
    "app/receivers/rules/*.toml": ("say",),
}
# Most of the fields' labels and of the codes' names are single words, which mean something else on a button.
_FIELDS = ("app/case/fields.py", "ui/dialogs/settings.py", "ui/widgets/field_editor.py")
_CONTEXTS = {"app/case/codes.toml": "code"}


def source_messages() -> Catalog:
    found = Catalog()
    for path in sorted(path for package in _PACKAGES for path in (ROOT / package).rglob("*.py")):
        source, place = path.read_text("utf-8"), [(path.relative_to(ROOT).as_posix(), 0)]
        if "resources.translations" in source:
            for _, message, _, context in extract_from_file("python", path, _CALLS):
                found.add(message, locations=place, context=context)
        if "for_storage(" in source:
            for _, message, _, _ in extract_from_file("python", path, {"for_storage": (1,)}):
                found.add(message, locations=place, context=STORED)
    for name in _FIELDS:
        for _, label, _, _ in extract_from_file("python", ROOT / name, {"Field": (2,)}):
            found.add(label, locations=[(name, 0)], context="field")
    for label in _note_labels():
        found.add(label, locations=[("app/intake", 0)], context=STORED)
    for pattern, keys in _DATA.items():
        for path in sorted(ROOT.glob(pattern)):
            for text in _texts(tomllib.loads(path.read_text("utf-8")), keys):
                found.add(text, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=_CONTEXTS.get(pattern))
    return found


def read(language: str) -> Catalog:
    with (FOLDER / f"{language}.po").open("rb") as file:
        return read_po(file, language)


def write(catalogue: Catalog) -> None:
    with (FOLDER / f"{catalogue.locale}.po").open("wb") as file:
        write_po(file, catalogue, width=0, include_lineno=False, ignore_obsolete=True)


def _note_labels() -> Iterator[str]:
    """What the readers of sheets, forms and listings call a value that they keep."""

    def tables(pattern: str) -> Iterator[dict[str, Any]]:
        return (tomllib.loads(path.read_text("utf-8")) for path in sorted(ROOT.glob(pattern)))

    yield from TARGETS.values()
    for form in tables("app/intake/form_layouts/**/*.toml"):
        yield from (line["label"] for line in form.get("lines", ()))
    for listing in tables("app/intake/listings/layouts/*.toml"):
        yield from listing.get("notes", ())
        yield from (label_of(target) for target in listing["columns"] if target != ORIGINAL_ONLY)
    for composed in tables("installer/composed_labels.toml"):
        yield from (label for labels in composed.values() for label in labels)


def _texts(value: object, keys: tuple[str, ...] | None) -> Iterator[str | tuple[str, str]]:
    if isinstance(value, dict) and value.keys() == {"one", "many"}:
        yield value["one"], value["many"]
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, None if keys is None or key in keys else keys)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, keys)
    elif isinstance(value, str) and value and keys is None:
        yield value


def main() -> None:
    source = source_messages()
    for language in sorted(set(LANGUAGES) - {ENGLISH}):
        catalogue = read(language)
        catalogue.update(source, no_fuzzy_matching=True, update_creation_date=False)
        write(catalogue)
        missing = sum(
            not (all(message.string or [""]) if message.pluralizable else message.string) for message in catalogue
        )
        print(f"{language}: {len(catalogue)} messages, {missing} to translate")


if __name__ == "__main__":
    main()
