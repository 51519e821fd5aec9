"""The lists that receivers code by and that may not be bundled: EDQM's terms, and MFDS's products and substances."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from app.errors import UserError
from app.terminology import file_contents, loader
from app.terminology.file_contents import Rows
from inference.text.folding import fold_words
from inference.text.rule_files import merged
from resources.translations import for_storage, tr, tr_stored

ROUTES, FORMS = "edqm_routes", "edqm_forms"
_TITLE_ROWS = 20
# Our word for a route, where EDQM has another.
_ROUTE_WORDS = {"ophthalmic": "ocular"}


class Kind(NamedTuple):
    english_title: str  # which the audit trail keeps
    code: str  # the pattern of its codes
    prefix: str = ""  # that a code of digits alone is given

    @property
    def title(self) -> str:
        return tr_stored(self.english_title)


KINDS = {
    ROUTES: Kind(for_storage("EDQM routes"), r"(ROA-)?20\d{6}", "ROA-"),
    # The basic forms and the patient-friendly terms of the same list name no product's form.
    FORMS: Kind(for_storage("EDQM dose forms"), r"(PDF|CDF|CMT)-\d+|1\d{7}", "PDF-"),
    "mfds_products": Kind(for_storage("MFDS products"), r"\d{5,10}"),
    "mfds_substances": Kind(for_storage("MFDS substances"), r"(?=.*\d)\w{4,10}"),
}


class Entry(Struct, frozen=True, array_like=True, gc=False):
    code: str
    name: str


class CodeTable(Struct, frozen=True):
    version: str
    entries: dict[str, Entry]  # by each wording that means one entry alone

    def find(self, words: str) -> Entry | None:
        key = _key(words)
        return self.entries.get(key) or self.entries.get(_ROUTE_WORDS.get(key) or key.removesuffix("s"))

    def has(self, code: str) -> bool:
        return any(each.code == code for each in self.entries.values())

    @property
    def size(self) -> int:
        return len({each.code for each in self.entries.values()})


CodeTables = Mapping[str, CodeTable]


def read(path: Path, kind: str, version: str | None = None) -> CodeTable:
    """Without a version given or in the sheet, the list is known by the day on which it is loaded."""
    with loader.naming_faults(path):
        for rows in file_contents.sheets(path).values():
            for at, headings in enumerate(rows[:_TITLE_ROWS]):
                if table := _table(kind, headings, rows[at + 1 :], version):
                    return table
        raise UserError(
            tr("It needs a column of names and one of the codes of {title}, with headings.", title=KINDS[kind].title)
        )


def _key(words: str) -> str:
    return fold_words(words).removesuffix(" use").replace(" ", "")


def _columns(headings: list[str], table: str, role: str) -> list[int]:
    pattern = "|".join(merged("terminology")[table][role])
    return [at for at, each in enumerate(headings) if len(each) < 40 and re.search(pattern, fold_words(each))]


def _table(kind: str, headings: list[str], rows: Rows, version: str | None) -> CodeTable | None:
    codes, of_substance = _columns(headings, "headings", "code"), _columns(headings, "product_headings", "substance")
    names = [at for role in ("term", "name", "lowest") for at in _columns(headings, "headings", role)]
    names += _columns(headings, "product_headings", "names")
    aside = {*codes, *_columns(headings, "product_headings", "other"), *_columns(headings, "headings", "version")}
    names = [at for at in names if at not in aside]
    # MFDS's sheet of products also names their substances, and a substance is no product.
    if kind == "mfds_products" or (kind == "mfds_substances" and of_substance):
        wanted = kind == "mfds_substances"
        names = [at for at in names if (at in of_substance) == wanted]
        codes = [at for at in codes if (at in of_substance) == wanted] or codes * (len(names) == len(of_substance))
    fits = re.compile(KINDS[kind].code).fullmatch
    code = next((at for at in codes if any(fits(row[at]) for row in rows)), None)
    if code is None or not names:
        return None
    synonyms, found = _columns(headings, "headings", "synonym"), defaultdict[str, set[Entry]](set)
    reworded = defaultdict[str, set[Entry]](set)
    for row in (row for row in rows if fits(row[code]) and row[names[0]]):
        entry = Entry(KINDS[kind].prefix * row[code].isdecimal() + row[code], row[names[0]])
        for words in (*(row[at] for at in names), *(each for at in synonyms for each in re.split("[|;]", row[at]))):
            found[_key(words)].add(entry)
            # Without what stands in brackets, and "Capsule, hard" as it is spoken.
            for other in (words.partition("(")[0], " ".join(reversed(words.split(", ", 1)))):
                reworded[_key(other)].add(entry)
    entries = {key: min(each, key=str) for key, each in (reworded | found).items() if key and _is_one(each)}
    stated = {row[at] for at in _columns(headings, "headings", "version")[:1] for row in rows} - {""}
    return CodeTable(version or (stated.pop() if len(stated) == 1 else f"{date.today():%Y.%m.%d}"), entries)


def _is_one(entries: set[Entry]) -> bool:
    return len({each.code for each in entries}) == 1
